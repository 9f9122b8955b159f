package dev.weft.bench.programs;

import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import dev.weft.test.Explorer;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.BooleanSupplier;

/** Weft's test kit, on the backend that {@code -Dweft.backend} names. A batch is one whole search, with a new seed. */
final class KitPrograms implements Programs {
    private static final int VALUES = 10;
    private static final int WARM_UP_SHARE = 100;

    @Override
    public void serve(Cell cell, Session session) {
        for (long seed = 1; session.nextBatch(); seed++) {
            var options = Explorer.options().preemptive().seed(seed);
            session.report(
                    switch (cell.workload()) {
                        case TWO_LOCKS -> search(options, cell.operations(), KitPrograms::twoLocks);
                        case RACES ->
                            search(options.jdkThreads().races(), cell.operations(), PlainLocks::losesNoUpdate);
                        case FORTY_OPS -> search(options, cell.operations(), KitPrograms::fortyOperations);
                        case VIRTUAL_SLEEP -> sleepers(options, cell.tasks(), cell.operations());
                        default -> throw new IllegalArgumentException("There is no program of the kit for " + cell);
                    });
        }
    }

    /** Returns the bytes of live heap that one search gains between its first hundredth and its last run. */
    static long heapGainedBySearch(Cell cell) {
        int runs = cell.operations();
        int[] run = {0};
        long[] gained = {0};
        Probe.liveHeap(); // The first reading loads the classes that make it.
        cell.check(search(Explorer.options().preemptive(), runs, () -> {
            if (++run[0] == runs / WARM_UP_SHARE) gained[0] -= Probe.liveHeap();
            else if (run[0] == runs) gained[0] += Probe.liveHeap();
            return fortyOperations();
        }));
        return gained[0];
    }

    private static int search(Explorer.Options options, int runs, BooleanSupplier program) {
        int[] right = {0};
        options.runs(runs).explore(() -> {
            if (program.getAsBoolean()) right[0]++;
        });
        return right[0];
    }

    private static boolean twoLocks() {
        var outer = new Mutex();
        var inner = new Mutex();
        var done = new WaitGroup();
        int[] count = {0};
        for (int k = 0; k < 3; k++) {
            done.go(() -> {
                for (int i = 0; i < 3; i++) {
                    try (var _ = outer.hold();
                            var _ = inner.hold()) {
                        count[0]++;
                    }
                }
            });
        }
        done.await();
        return count[0] == 9;
    }

    private static boolean fortyOperations() {
        Chan<Integer> numbers = Chan.unbuffered();
        Chan<Integer> doubled = Chan.buffered(2);
        Weft.go(() -> {
            for (int i = 0; i < VALUES; i++) numbers.send(i);
        });
        Weft.go(() -> {
            for (int i = 0; i < VALUES; i++) doubled.send(2 * numbers.receive());
        });
        int sum = 0;
        for (int i = 0; i < VALUES; i++) sum += doubled.receive();
        return sum == VALUES * (VALUES - 1);
    }

    private static int sleepers(Explorer.Options options, int tasks, int n) {
        int[] naps = new int[tasks];
        options.runs(1).stepLimit(Long.MAX_VALUE).explore(() -> {
            for (int k = 0; k < tasks; k++) {
                int slot = k;
                var nap = Duration.ofMillis(slot + 1L);
                Weft.go(() -> {
                    for (int i = 0; i < n / tasks; i++) {
                        Weft.sleep(nap);
                        naps[slot]++;
                    }
                });
            }
        });
        return Arrays.stream(naps).sum();
    }
}
