package dev.weft.bench.programs;

import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.Lincheck;

/**
 * The two-locks program on threads, under Lincheck's model checker. Each search first instruments classes for seconds,
 * so one search runs on, and a batch is the wait for its next schedules.
 */
final class LincheckPrograms implements Programs {
    @Override
    public void serve(Cell cell, Session session) throws InterruptedException {
        var right = new AtomicInteger();
        Thread search = Thread.ofPlatform()
                .daemon()
                .start(() -> Lincheck.runConcurrentTest(Integer.MAX_VALUE, () -> {
                    if (!twoLocks()) {
                        throw new IllegalStateException("An update was lost");
                    }
                    right.incrementAndGet();
                }));
        while (session.nextBatch()) {
            int before = right.get();
            while (right.get() - before < cell.operations() && search.isAlive()) {
                Thread.sleep(1);
            }
            session.report(Math.min(right.get() - before, cell.operations()));
        }
    }

    private static boolean twoLocks() {
        // Monitors, because Lincheck explores them faster than it does ReentrantLock.
        Object outer = new Object();
        Object inner = new Object();
        int[] count = {0};
        var threads = new ArrayList<Thread>();
        for (int k = 0; k < 3; k++) {
            var thread = new Thread(() -> {
                for (int i = 0; i < 3; i++) {
                    synchronized (outer) {
                        synchronized (inner) {
                            count[0]++;
                        }
                    }
                }
            });
            thread.start();
            threads.add(thread);
        }
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return count[0] == 9;
    }
}
