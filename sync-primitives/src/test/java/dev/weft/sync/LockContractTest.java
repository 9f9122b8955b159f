package dev.weft.sync;

import static dev.weft.Weft.go;
import static dev.weft.sync.Actor.parked;
import static dev.weft.sync.Actor.start;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Weft;
import dev.weft.testing.OnCarrierBackends;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** What a Mutex and both sides of an RWMutex promise alike, the JDK's Lock contract included. */
@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"}) // Locks stay held on purpose, and no wait is spurious.
class LockContractTest {
    /** {@code blocker} is a hold that keeps {@code lock} from being taken. */
    private record Subject(Lock lock, Lock blocker) {}

    private static void forEachLock(Stage stage, Scenario scenario) {
        stage.run(() -> {
            var mutex = new Mutex();
            var rw = new RWMutex();
            for (Subject subject : List.of(
                    new Subject(mutex, mutex),
                    new Subject(rw.writeLock(), rw.writeLock()),
                    new Subject(rw.writeLock(), rw.readLock()),
                    new Subject(rw.readLock(), rw.writeLock()))) {
                scenario.play(subject.lock, subject.blocker);
                assertThat(mutex.tryLock() && rw.writeLock().tryLock())
                        .as("free afterwards")
                        .isTrue();
                mutex.unlock();
                rw.writeLock().unlock();
            }
        });
    }

    private interface Scenario {
        void play(Lock lock, Lock blocker) throws Exception;
    }

    @Everywhere
    void aFailedTryDoesNotQueue(Stage stage) {
        forEachLock(stage, (lock, blocker) -> {
            blocker.lock();
            assertThat(lock.tryLock()).isFalse();
            assertThat(lock.tryLock(0, TimeUnit.SECONDS)).isFalse();
            assertThat(lock.tryLock(Long.MIN_VALUE, TimeUnit.DAYS)).isFalse();
            blocker.unlock();
        });
    }

    @Everywhere
    void anyoneMayUnlockAndAnEndedHolderLeavesItLocked(Stage stage) {
        forEachLock(stage, (lock, blocker) -> {
            start(blocker::lock).join();
            assertThat(lock.tryLock()).isFalse();
            blocker.unlock();
        });
    }

    @Everywhere
    void aHolderThatLocksAgainWaitsForSomeoneElsesUnlock(Stage stage) {
        forEachLock(stage, (lock, blocker) -> {
            var holder = parked(() -> {
                blocker.lock();
                assertThat(lock.tryLock()).isFalse();
                lock.lock();
            });
            blocker.unlock();
            holder.join();
            lock.unlock();
        });
    }

    @Everywhere
    void unlockingWhatIsFreeIsMisuse(Stage stage) {
        forEachLock(
                stage,
                (lock, _) -> assertThatThrownBy(lock::unlock)
                        .isInstanceOf(IllegalMonitorStateException.class)
                        .hasMessageContainingAll(lock.toString(), "not locked"));
    }

    @Everywhere
    void plainLockIgnoresCancellationAndTheNextWaitSeesIt(Stage stage) {
        forEachLock(stage, (lock, blocker) -> {
            var log = new Log();
            blocker.lock();
            var waiter = parked(() -> {
                lock.lock();
                log.add("locked");
                lock.unlock();
                log.add(lock.tryLock());
                lock.unlock();
                new WaitGroup().await();
            });
            waiter.cancel();
            waiter.assertParked();
            log.assertIs();
            blocker.unlock();
            assertThat(waiter.thrown()).isInstanceOf(CancellationException.class);
            log.assertIs("locked", true);
        });
    }

    @Everywhere
    void cancellingAnInterruptibleLockThrowsInterruptedExceptionAndClearsTheFlag(Stage stage) {
        forEachLock(stage, (lock, blocker) -> {
            blocker.lock();
            for (Body<?> wait : List.<Body<?>>of(lock::lockInterruptibly, () -> lock.tryLock(1, TimeUnit.DAYS))) {
                var waiter = parked(() -> {
                    assertThatThrownBy(wait::run).isInstanceOf(InterruptedException.class);
                    assertThat(Thread.currentThread().isInterrupted()).isFalse();
                    if (stage != Stage.NO_SCHEDULER) {
                        assertThatThrownBy(new WaitGroup()::await).isInstanceOf(CancellationException.class);
                    }
                });
                waiter.cancel();
                waiter.join();
            }
            blocker.unlock();
        });
    }

    @Everywhere
    void anInterruptBeforeTheCallIsThrownEvenIfTheLockIsFree(Stage stage) {
        forEachLock(stage, (lock, _) -> {
            Thread.currentThread().interrupt();
            assertThatThrownBy(lock::lockInterruptibly).isInstanceOf(InterruptedException.class);
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> lock.tryLock(0, TimeUnit.SECONDS)).isInstanceOf(InterruptedException.class);
            lock.lockInterruptibly();
            lock.unlock();
        });
    }

    @Everywhere
    void aTimedLockWaitsItsFullTimeAndThenLeavesTheQueue(Stage stage) {
        forEachLock(stage, (lock, blocker) -> {
            blocker.lock();
            long before = Weft.nanoTime();
            assertThat(lock.tryLock(2, TimeUnit.MILLISECONDS)).isFalse();
            assertThat(Weft.nanoTime() - before).isGreaterThanOrEqualTo(2_000_000);
            blocker.unlock();
        });
    }

    @Everywhere
    void aTimedLockTakesALockThatComesFreeInTime(Stage stage) {
        forEachLock(stage, (lock, blocker) -> {
            blocker.lock();
            var waiter = parked(() -> assertThat(lock.tryLock(Long.MAX_VALUE - 1, TimeUnit.NANOSECONDS))
                    .isTrue());
            blocker.unlock();
            waiter.join();
            lock.unlock();
        });
    }

    @Everywhere
    void aWaiterThatGivesUpAroundTheUnlockStrandsNobody(Stage stage) {
        for (boolean cancelFirst : new boolean[] {true, false}) {
            forEachLock(stage, (lock, blocker) -> {
                blocker.lock();
                var quitter = parked(() -> {
                    lock.lockInterruptibly();
                    lock.unlock();
                });
                var patient = parked(() -> {
                    lock.lock();
                    lock.unlock();
                });
                if (cancelFirst) quitter.cancel();
                blocker.unlock();
                quitter.cancel();
                patient.join();
                Throwable thrown = quitter.thrown();
                if (!cancelFirst) assertThat(thrown).isNull();
            });
        }
    }

    @Everywhere
    void aNullTimeUnitIsRefused(Stage stage) {
        forEachLock(
                stage,
                (lock, _) -> assertThatThrownBy(() -> lock.tryLock(1, null))
                        .isInstanceOf(NullPointerException.class)
                        .hasMessageContaining("time unit"));
    }

    @Everywhere
    void aConditionWaitReleasesTheLockAndTakesItBack(Stage stage) {
        forEachLock(stage, (lock, blocker) -> {
            Condition condition = lock.newCondition();
            var waiter = parked(() -> {
                lock.lock();
                condition.await();
            });
            assertThat(blocker.tryLock()).isTrue();
            condition.signal();
            blocker.unlock();
            waiter.join();
            assertThat(blocker.tryLock()).isFalse();
            lock.unlock();
        });
    }

    @OnCarrierBackends
    void triesAndUnlocksNeverSwitchButTimedTriesDo(Backend backend) {
        forEachLock(Stage.valueOf(backend.name()), (lock, _) -> {
            var other = go(() -> {});
            for (int i = 0; i < 10_000; i++) {
                assertThat(lock.tryLock()).isTrue();
                lock.unlock();
            }
            assertThat(other.isDone()).isFalse();
            while (!other.isDone()) {
                assertThat(lock.tryLock(0, TimeUnit.SECONDS)).isTrue();
                lock.unlock();
            }
        });
    }
}
