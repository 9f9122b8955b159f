package dev.weft.sync;

import static dev.weft.Weft.go;
import static dev.weft.sync.Actor.outsider;
import static dev.weft.sync.Actor.parked;
import static dev.weft.sync.Actor.together;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.run;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Weft;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Duration;
import java.util.Date;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"}) // Locks stay held on purpose, and no wait is spurious.
class CondTest {
    private static Actor waitingOn(Cond cond, Lock lock) {
        return parked(() -> {
            lock.lock();
            try {
                cond.await();
            } finally {
                lock.unlock();
            }
        });
    }

    @Everywhere
    void aSignalFromTheNextHolderIsNeverMissed(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            int[] turn = {0};
            together(2, player -> () -> {
                for (int i = 0; i < 500; i++) {
                    try (var _ = mutex.hold()) {
                        if (turn[0] % 2 != player) cond.await();
                        assertThat(turn[0]++ % 2).isEqualTo(player);
                        cond.signal();
                    }
                }
            });
        });
    }

    @Everywhere
    void signalWakesOnlyTheOldestAndALaterWaiterCannotTakeIt(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            var oldest = waitingOn(cond, mutex);
            var younger = waitingOn(cond, mutex);
            try (var _ = mutex.hold()) {
                cond.signal();
                assertThat(cond.awaitWithin(ofMillis(1))).isFalse();
            }
            oldest.join();
            younger.assertParked();
            cond.signal();
            younger.join();
        });
    }

    @Everywhere
    void broadcastWakesExactlyThoseWaitingThen(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            var log = new Log();
            var once = waitingOn(cond, mutex);
            var twice = parked(() -> {
                try (var _ = mutex.hold()) {
                    for (int i = 0; i < 2; i++) {
                        cond.await();
                        log.add(i);
                    }
                }
            });
            cond.broadcast();
            once.join();
            log.awaitSize(1);
            twice.assertParked();
            log.assertIs(0);
            cond.broadcast();
            twice.join();
        });
    }

    @Everywhere
    void signalsWithNobodyWaitingAreForgotten(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            cond.signal();
            cond.broadcast();
            try (var _ = mutex.hold()) {
                assertThat(cond.awaitWithin(ofMillis(1))).isFalse();
                assertThat(cond.awaitWithin(Duration.ZERO)).isFalse();
            }
        });
    }

    @Everywhere
    void waitingWithoutTheLockIsMisuseAndSwallowsNoSignal(Stage stage) {
        stage.run(() -> {
            for (Lock lock : List.of(new Mutex(), new RWMutex().readLock(), new ReentrantLock())) {
                var cond = new Cond(lock).named("ready");
                assertThatThrownBy(cond::await)
                        .isInstanceOf(IllegalMonitorStateException.class)
                        .hasMessageContainingAll("Cond \"ready\"", "take the lock first");
                var waiter = waitingOn(cond, lock);
                cond.signal();
                waiter.join();
            }
        });
    }

    @Everywhere
    void aSignalThatReachesAMisusedWaitGoesToTheNextWaiter(Stage stage) {
        stage.run(() -> {
            var duringUnlock = new AtomicReference<Runnable>(() -> {});
            @SuppressWarnings("serial")
            var lock = new ReentrantLock() {
                @Override
                public void unlock() {
                    duringUnlock.getAndSet(() -> {}).run();
                    super.unlock();
                }
            };
            var cond = new Cond(lock);
            var next = new AtomicReference<Actor>();
            duringUnlock.set(() -> {
                next.set(outsider(() -> {
                    lock.lock();
                    cond.await();
                }));
                next.get().spinUntilParked();
                cond.signal();
            });
            assertThatThrownBy(cond::await).isInstanceOf(IllegalMonitorStateException.class);
            next.get().join();
        });
    }

    @Everywhere
    void aCancelledWaitTakesTheLockBackFirstAndUsesNoSignal(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            var log = new Log();
            var quitter = parked(() -> {
                mutex.lock();
                assertThatThrownBy(cond::await).isInstanceOf(CancellationException.class);
                log.add("threw");
            });
            var patient = waitingOn(cond, mutex);
            mutex.lock();
            quitter.cancel();
            quitter.assertParked();
            log.add("unlocking");
            mutex.unlock();
            quitter.join();
            log.assertIs("unlocking", "threw");
            mutex.unlock();
            cond.signal();
            patient.join();
        });
    }

    @OnCarrierBackends
    void aSignalSkipsACancelledWaiterAndBeatsALaterCancel(Backend backend) {
        run(backend, () -> {
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            var cancelled = waitingOn(cond, mutex);
            var signalled = waitingOn(cond, mutex);
            cancelled.cancel();
            cond.signal();
            signalled.cancel();
            cancelled.cancelAndJoin();
            signalled.join();
        });
    }

    @OnEveryBackend
    void aRelockAbortedByShutdownReleasesNobodyElsesHold(Backend backend) {
        var mutex = new Mutex();
        var rw = new RWMutex();
        var log = new Log();
        for (Lock lock : List.of(mutex, rw.writeLock())) {
            Runs.assertAbortsWaits(() -> run(backend, () -> {
                var cond = new Cond(lock);
                awaitParked(go(() -> {
                    lock.lock();
                    try {
                        cond.await();
                    } finally {
                        lock.unlock();
                        log.add("unwound");
                    }
                }));
                lock.lock();
            }));
            assertThat(lock.tryLock()).as("main's hold survives").isFalse();
        }
        log.assertIs("unwound", "unwound");
    }

    @Everywhere
    void everyInterruptibleConditionWaitThrowsWithTheLockHeldAndTheFlagClear(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            Condition condition = mutex.newCondition();
            for (Body<?> wait : List.<Body<?>>of(
                    condition::await,
                    () -> condition.await(1, TimeUnit.DAYS),
                    () -> condition.awaitNanos(Long.MAX_VALUE),
                    () -> condition.awaitUntil(Date.from(Weft.now().plus(ofHours(1)))))) {
                Body<?> interrupted = () -> {
                    try (var _ = mutex.hold()) {
                        assertThatThrownBy(wait::run).isInstanceOf(InterruptedException.class);
                        assertThat(Thread.currentThread().isInterrupted()).isFalse();
                    }
                };
                var waiter = parked(interrupted);
                waiter.cancel();
                waiter.join();
                Thread.currentThread().interrupt();
                interrupted.run();
            }
        });
    }

    @Everywhere
    void anUninterruptibleConditionWaitOutlastsCancellationAndKeepsIt(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            Condition condition = mutex.newCondition();
            var waiter = parked(() -> {
                try (var _ = mutex.hold()) {
                    condition.awaitUninterruptibly();
                    assertThatThrownBy(condition::await).isInstanceOf(InterruptedException.class);
                }
            });
            waiter.cancel();
            waiter.assertParked();
            condition.signalAll();
            waiter.join();
        });
    }

    @Everywhere
    void timedConditionWaitsTellTimeoutFromSignal(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            Condition condition = mutex.newCondition();
            try (var _ = mutex.hold()) {
                assertThat(condition.await(1, TimeUnit.MILLISECONDS)).isFalse();
                assertThat(condition.awaitNanos(1_000_000)).isNotPositive();
                assertThat(condition.awaitNanos(Long.MIN_VALUE)).isNotPositive();
                assertThat(condition.awaitUntil(Date.from(Weft.now().minus(ofHours(1)))))
                        .isFalse();
            }
            long hour = ofHours(1).toNanos();
            var waiter = parked(() -> {
                mutex.lock();
                assertThat(condition.awaitNanos(hour)).isBetween(hour / 2, hour);
            });
            condition.signal();
            waiter.join();
        });
    }

    @Test
    void aCondNeedsALock() {
        assertThatThrownBy(() -> new Cond(null)).hasMessageContaining("needs the lock");
    }
}
