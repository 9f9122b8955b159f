package dev.weft.bench.programs;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** What the JDK's queues and Jox share: the JDK's threads and locks. Nothing here is ever interrupted on purpose. */
abstract class ThreadPrograms<C> extends BlockingPrograms<C> {
    private final ThreadFactory threads;

    ThreadPrograms(ThreadFactory threads) {
        this.threads = threads;
    }

    @Override
    final void runMain(Job main) throws InterruptedException, ExecutionException {
        var outcome = new FutureTask<>(main, true);
        threads.newThread(outcome).start();
        outcome.get();
    }

    @Override
    final void go(Job job) {
        threads.newThread(job).start();
    }

    @Override
    final Sockets sockets() {
        return Sockets.OF_JDK;
    }

    @Override
    final Lock lock() {
        return new ReentrantLock();
    }

    @Override
    final Latch latch(int count) {
        var latch = new CountDownLatch(count);
        return new Latch() {
            @Override
            public void countDown() {
                latch.countDown();
            }

            @Override
            public void await() {
                try {
                    latch.await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
            }
        };
    }

    @Override
    final void sleep(Duration duration) {
        try {
            Thread.sleep(duration);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // The yield is what is measured.
    final void yieldNow() {
        Thread.yield();
    }
}
