package dev.weft.internal.jdk;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LockOwnersTest {
    private static final int TURNS = Integer.getInteger("turns", 5_000);

    private final Object table = new Object();
    private int turn; // under table
    private volatile int handedOver;

    @Test
    void thisJdkHasTheExpectedInternals() {
        assertThat(LockOwners.USABLE).isTrue();
    }

    @Test
    void virtualThreadsAreListedInsideAndOutsideExecutors() {
        var end = new CompletableFuture<String>();
        var pooled = new CompletableFuture<Thread>();
        try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
            Thread lone = Thread.startVirtualThread(end::join);
            pool.execute(() -> {
                pooled.complete(Thread.currentThread());
                end.join();
            });
            Thread inPool = pooled.join();
            List<Thread> listed = AllThreads.virtual().toList();
            end.complete("now");

            assertThat(listed).contains(lone, inPool).allMatch(Thread::isVirtual);
        }
    }

    /** A lost wake-up shows as the test's timeout. */
    @Test
    void readingThreadsThatMountAndUnmountLosesNoWakeUp() {
        var threads = new Thread[2];
        for (int i = 0; i < 2; i++) {
            int me = i;
            threads[i] = Thread.ofVirtual().unstarted(() -> takeTurns(me, threads[1 - me]));
        }
        Stream.of(threads).forEach(Thread::start);
        int read = 0;
        while (threads[0].isAlive() || threads[1].isAlive()) {
            for (Thread thread : threads) read += Monitors.of(thread) == null ? 0 : 1;
        }

        assertThat(read).isPositive();
        assertThat(handedOver).isEqualTo(2 * TURNS);
    }

    private void takeTurns(int me, Thread other) {
        for (int next = me; next < 2 * TURNS; next += 2) {
            synchronized (table) {
                try {
                    while (turn != next) table.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                turn++;
                table.notifyAll();
                while (handedOver != next) LockSupport.park();
            }
            handedOver = next + 1;
            LockSupport.unpark(other);
        }
    }
}
