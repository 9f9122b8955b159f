package dev.weft.tracing;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.DeadlockException;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A program with names that are easy to confuse, a sleep, a timeout, and a deadlock that unwinding resolves. */
final class Settlement {
    private Settlement() {}

    static void trace(Backend backend, Path file) {
        var scheduler = Programs.traced(backend, file).failOnSuspicion().suspicionThreshold(ofMillis(100));
        assertThatThrownBy(() -> scheduler.run(Settlement::run)).isInstanceOf(DeadlockException.class);
    }

    private static void run() {
        List<Chan<Integer>> inboxes =
                IntStream.range(0, 11).mapToObj(_ -> Chan.<Integer>unbuffered()).toList();
        for (int i = 0; i < inboxes.size(); i++) {
            Task worker = go("payment-settlement-worker-" + i, inboxes.get(i)::receive);
            awaitParked(worker);
            inboxes.get(i).send(i);
            worker.join();
        }
        String differInTheMiddle = "com.example.payments.settlement.%s.nightly-reconciliation-of-all-accounts";
        for (String name : List.of(differInTheMiddle.formatted("europe"), differInTheMiddle.formatted("asia"))) {
            go(name, () -> {}).join();
        }
        for (String name : List.of("twin", "twin", "twin-\ud83d"))
            go(name, () -> {}).join();
        sleep(ofMillis(30));
        Chan.unbuffered().named("late").receiveWithin(ofMillis(30));
        deadlock();
    }

    /** Only the writer can be cancelled. It then lets go of its lock, which wakes the reader. */
    private static void deadlock() {
        var ledger = new Mutex().named("ledger");
        var stock = new Mutex().named("stock");
        var bothHold = new WaitGroup().named("both hold");
        bothHold.add(2);
        go("reader", () -> {
            try (var _ = ledger.hold()) {
                bothHold.done();
                bothHold.await();
                stock.hold().close();
            }
        });
        go("writer", () -> {
            try (var _ = stock.hold()) {
                bothHold.done();
                bothHold.await();
                ledger.lockInterruptibly();
            }
        });
        new Signal().named("settled").await();
    }
}
