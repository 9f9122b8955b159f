package dev.weft;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.Runs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A task that waits for a ReentrantLock keeps its turn while that is likely to be brief, and never for good. */
class LockConvoyTest {
    private final ReentrantLock lock = new ReentrantLock();
    private final List<String> order = new ArrayList<>();

    private void logLine(String line) {
        lock.lock();
        try {
            order.add(line);
        } finally {
            lock.unlock();
        }
    }

    /** Returns once another thread holds the lock, which it does until the action ends. */
    private void heldByAThreadWhile(Runnable action) {
        var held = new CompletableFuture<Void>();
        Thread.ofPlatform().daemon().start(() -> {
            lock.lock();
            try {
                held.complete(null);
                action.run();
            } finally {
                lock.unlock();
            }
        });
        held.join();
    }

    private void spinUntilQueued(int threads) {
        while (lock.getQueueLength() < threads) Thread.onSpinWait();
    }

    /** The task's patience is real time, so a busy machine may outlast it. Without the rule, no round keeps its turn. */
    @Test
    void noSiblingRunsWhileABusyOwnerFinishes() {
        int kept = 0;
        for (int round = 0; round < 20; round++) {
            var waiter = new CompletableFuture<Thread>();
            heldByAThreadWhile(() -> {
                while (!waiter.isDone() || waiter.join().getState() != Thread.State.WAITING) Thread.onSpinWait();
            });
            boolean siblingRan = Runs.call(Backend.VIRTUAL, () -> {
                Task sibling = go(() -> {});
                waiter.complete(Thread.currentThread());
                logLine("main");
                return sibling.isDone();
            });
            if (!siblingRan) kept++;
        }
        assertThat(kept).isGreaterThan(10);
    }

    /** If each task waited for as long as the first does, this would take longer than a test may. */
    @Test
    void aSlowOwnerHoldsUpTheOthersOnceHoweverManyQueue() {
        int tasks = 20_000;
        var queued = new AtomicInteger();
        heldByAThreadWhile(() -> {
            while (queued.get() < tasks) Thread.onSpinWait();
        });
        // A thread is first in the queue, so that no task is.
        Thread.ofPlatform().daemon().start(() -> logLine("thread"));
        spinUntilQueued(1);
        Runs.run(Backend.VIRTUAL, () -> {
            List<Task> all = new ArrayList<>();
            for (int i = 0; i < tasks; i++) {
                all.add(go(() -> {
                    queued.incrementAndGet();
                    logLine("task");
                }));
            }
            all.forEach(Task::join);
        });
        assertThat(order).hasSize(tasks + 1);
    }

    /** As above. Such is a lock for each connection, whose owner is in a system call and so looks busy. */
    @Test
    void slowOwnersOfManyLocksHoldUpTheOthersOnceToo() {
        List<ReentrantLock> locks =
                Stream.generate(ReentrantLock::new).limit(3_000).toList();
        var queued = new AtomicInteger();
        var taken = new AtomicInteger();
        heldByAThreadWhile(() -> {
            locks.forEach(ReentrantLock::lock);
            queued.set(1);
            while (queued.get() <= locks.size()) Thread.onSpinWait();
            locks.forEach(ReentrantLock::unlock);
        });
        while (queued.get() == 0) Thread.onSpinWait();
        Runs.run(Backend.VIRTUAL, () -> {
            List<Task> all = new ArrayList<>();
            for (ReentrantLock own : locks) {
                all.add(go(() -> {
                    queued.incrementAndGet();
                    own.lock();
                    try {
                        taken.incrementAndGet();
                    } finally {
                        own.unlock();
                    }
                }));
            }
            all.forEach(Task::join);
        });
        assertThat(taken).hasValue(locks.size());
    }

    /** As above, a wait in each round would take longer than a test may. */
    @Test
    void aLockThatASiblingHoldsIsGivenWayToAtOnce() {
        Runs.run(Backend.VIRTUAL, () -> {
            for (int round = 0; round < 2_000; round++) {
                Task waiter;
                lock.lock();
                try {
                    waiter = go(() -> logLine("waiter"));
                    yieldNow();
                    assertThat(lock.hasQueuedThreads()).isTrue();
                } finally {
                    lock.unlock();
                }
                waiter.join();
            }
        });
        assertThat(order).hasSize(2_000);
    }

    @Test
    void aLockWhoseOwnerWaitsForATaskIsGivenWayToAtOnce() {
        Runs.run(Backend.VIRTUAL, () -> {
            for (int round = 0; round < 1_500; round++) {
                var answer = new CompletableFuture<Void>();
                heldByAThreadWhile(answer::join);
                go(() -> answer.complete(null));
                logLine("main");
            }
        });
        assertThat(order).hasSize(1_500);
    }
}
