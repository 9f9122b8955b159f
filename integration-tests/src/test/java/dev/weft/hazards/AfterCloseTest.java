package dev.weft.hazards;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

/** The JDK goes on waking virtual threads whose scheduler has given up on them. It must find someone to run them. */
class AfterCloseTest {
    private static Scheduler start() {
        return Scheduler.builder()
                .backend(Backend.VIRTUAL)
                .shutdownGrace(ofMillis(100))
                .start();
    }

    @Test
    @SuppressWarnings("LockNotBeforeTry") // Nothing stands between the lock and its release.
    void anAbandonedTaskStillPassesOnAJdkLockAndAMonitor() throws InterruptedException {
        var lock = new ReentrantLock();
        var passed = new CopyOnWriteArrayList<String>();
        var thread = new CompletableFuture<Thread>();
        var scheduler = start();
        Runnable takeBoth = () -> {
            thread.complete(Thread.currentThread());
            lock.lock();
            lock.unlock();
            synchronized (passed) {
                passed.add(Thread.currentThread().getName());
            }
        };
        Thread bystander = Thread.ofVirtual().name("bystander").unstarted(takeBoth);
        synchronized (passed) {
            lock.lock();
            try {
                scheduler.go("abandoned", takeBoth::run);
                awaitParked(thread.join());
                assertThatIllegalStateException().isThrownBy(scheduler::close).withMessageContaining("abandoned");
                bystander.start();
                awaitParked(bystander);
            } finally {
                lock.unlock();
            }
            while (bystander.getState() != Thread.State.BLOCKED) Thread.onSpinWait();
        }
        bystander.join();
        await().untilAsserted(() -> assertThat(passed).containsExactlyInAnyOrder("abandoned", "bystander"));
    }

    /** On the other backends an abandoned task is a parked thread, which the JDK keeps. */
    @Test
    void aFutureThatOnlyAnAbandonedTaskAwaitsIsCollected() {
        WeakReference<?> future = abandonAnAwaiter();
        await().until(() -> {
            System.gc();
            return future.refersTo(null);
        });
    }

    private static WeakReference<?> abandonAnAwaiter() {
        var never = new CompletableFuture<String>();
        var gate = new Semaphore(0);
        var scheduler = Scheduler.builder()
                .backend(Backend.CONTINUATION)
                .shutdownGrace(ofMillis(100))
                .start();
        scheduler.go("awaiter", () -> Weft.uncancellable(() -> Weft.await(never)));
        // While this call might still complete the future, the shutdown does not abort the wait.
        scheduler.go("slow", () -> Weft.blocking(() -> gate.acquireUninterruptibly()));
        try {
            await().until(() -> never.getNumberOfDependents() > 0 && gate.hasQueuedThreads());
            assertThatIllegalStateException().isThrownBy(scheduler::close).withMessageContaining("gave up on 2 tasks");
        } finally {
            gate.release();
        }
        return new WeakReference<>(never);
    }

    @OnEveryBackend
    void aPrimitiveOutlivesTheSchedulerWhoseTasksWaitedOnIt(Backend backend) {
        Chan<Integer> chan = Runs.call(backend, () -> {
            var made = Chan.<Integer>buffered(1);
            awaitParked(go(made::receive));
            return made;
        });
        chan.send(1);
        assertThat(chan.receive()).isOne();
    }
}
