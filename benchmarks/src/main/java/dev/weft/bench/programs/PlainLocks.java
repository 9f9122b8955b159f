package dev.weft.bench.programs;

import java.util.ArrayList;

/** The program of {@code races}, which Weft and Lincheck both search. It is plain Java, with no call of either. */
final class PlainLocks {
    private PlainLocks() {}

    static boolean losesNoUpdate() {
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
