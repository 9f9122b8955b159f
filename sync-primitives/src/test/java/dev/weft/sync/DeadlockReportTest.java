package dev.weft.sync;

import static dev.weft.Weft.go;
import static dev.weft.sync.Actor.outsider;
import static dev.weft.sync.Actor.yieldUntil;
import static dev.weft.testing.Handshakes.awaitJudged;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Task;
import dev.weft.futex.ParkingSpot;
import dev.weft.testing.OnEveryBackend;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;

/** What the primitives tell the deadlock detector: when a wait is hopeless, and why. */
@SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"}) // Locks stay held on purpose, and no wait is spurious.
class DeadlockReportTest {
    private static String report(Backend backend, Body<?> main) {
        Throwable thrown = catchThrowable(() -> run(backend, main));
        assertThat(thrown).isInstanceOf(DeadlockException.class);
        return thrown.getMessage();
    }

    @OnEveryBackend
    void aMutexMadeOutsideTheRunGoesByItsHolder(Backend backend) {
        var mutex = new Mutex().named("static");
        assertThat(report(backend, () -> {
                    mutex.lock();
                    mutex.lock();
                }))
                .contains("Mutex \"static\"", "held by \"main\"", "not reentrant");
    }

    @OnEveryBackend
    void aHolderThatHasEndedIsNamed(Backend backend) {
        assertThat(report(backend, () -> {
                    var mutex = new Mutex();
                    go("forgetful", mutex::lock).join();
                    mutex.lock();
                }))
                .contains("held by \"forgetful\"", "ended");
    }

    @OnEveryBackend
    void aLockHeldByAnOutsiderIsNoDeadlock(Backend backend) {
        var mutex = new Mutex();
        var rw = new RWMutex();
        for (Lock[] pair : new Lock[][] {{mutex, mutex}, {rw.readLock(), rw.writeLock()}}) {
            pair[0].lock();
            try (var _ = new WaitingRun(backend, pair[1]::lock)) {
                pair[0].unlock();
            }
        }
    }

    @OnEveryBackend
    void aConditionOfASharedMutexIsNoDeadlock(Backend backend) {
        var condition = new AtomicReference<Condition>();
        try (var _ = new WaitingRun(backend, () -> {
            var mutex = new Mutex().shared();
            condition.set(mutex.newCondition());
            mutex.lock();
            condition.get().await();
        })) {
            condition.get().signal();
        }
    }

    @OnEveryBackend
    void aReaderReleasedBySomeoneElseIsNotBlamed(Backend backend) {
        var rw = new RWMutex();
        rw.readLock().lock();
        try (var _ = new WaitingRun(backend, () -> {
            go(rw.readLock()::lock).join();
            rw.readLock().unlock();
            rw.writeLock().lock();
        })) {
            rw.readLock().unlock();
        }
    }

    @OnEveryBackend
    void aNestedReadBehindAWriterShowsBothWaits(Backend backend) {
        var rw = new RWMutex().named("config");
        assertThat(report(backend, () -> {
                    rw.readLock().lock();
                    go("passer-by", () -> rw.holdRead().close()).join();
                    awaitParked(go("updater", rw.writeLock()::lock));
                    rw.readLock().lock();
                }))
                .contains("held for reading by \"main\"", "writer \"updater\"", "do not nest read locks")
                .doesNotContain("passer-by");
    }

    @OnEveryBackend
    void everyReaderAndTheWriterAreNamed(Backend backend) {
        assertThat(report(backend, () -> {
                    var rw = new RWMutex();
                    for (String name : List.of("ana", "ben", "cy"))
                        go(name, rw.readLock()::lock).join();
                    rw.writeLock().lock();
                }))
                .contains("\"ana\"", "\"ben\"", "\"cy\"");
        assertThat(report(backend, () -> {
                    var rw = new RWMutex();
                    rw.writeLock().lock();
                    rw.readLock().lock();
                }))
                .contains("held for writing by \"main\"", "not reentrant");
    }

    @OnEveryBackend
    void anUpgradeIsExplained(Backend backend) {
        assertThat(report(backend, () -> {
                    var rw = new RWMutex();
                    rw.readLock().lock();
                    rw.writeLock().lock();
                }))
                .contains("cannot be upgraded");
    }

    @OnEveryBackend
    void aWaitGroupGivesItsCount(Backend backend) {
        assertThat(report(backend, () -> {
                    var group = new WaitGroup().named("jobs");
                    group.add(2);
                    group.await();
                }))
                .contains("WaitGroup \"jobs\"", "count 2", "forgotten done");
    }

    @OnEveryBackend
    void aLostSignalIsExplained(Backend backend) {
        assertThat(report(backend, () -> {
                    var mutex = new Mutex();
                    var cond = new Cond(mutex).named("ready");
                    cond.signal();
                    try (var _ = mutex.hold()) {
                        cond.await();
                    }
                }))
                .contains("Cond \"ready\"", "was lost");
    }

    @OnEveryBackend
    void aBodyThatCallsItsOwnOnceOrKeyWaitsForItself(Backend backend) {
        var log = new Log();
        var once = new Once().named("init");
        assertThat(report(backend, () -> once.run(() -> once.run(() -> log.add("ran twice")))))
                .contains("Once \"init\"", "being run by \"main\"", "inside its own body");
        log.assertIs();

        var value = new AtomicReference<Supplier<String>>();
        value.set(Once.value(() -> value.get().get()));
        assertThat(report(backend, () -> log.add(value.get().get()))).contains("inside its own body");

        var flights = new SingleFlight<String, String>().named("users");
        assertThat(report(backend, () -> flights.call("key", () -> flights.call("key", () -> "x"))))
                .contains("SingleFlight \"users\"", "being run by \"main\"");
    }

    @OnEveryBackend
    void aSemaphoreGivesItsPermitsAndExplainsAnOversizedRequest(Backend backend) {
        assertThat(report(backend, () -> {
                    var semaphore = new Semaphore(3);
                    semaphore.acquire(2);
                    semaphore.acquire(2);
                }))
                .contains("1 of 3 free", "forgotten release");
        var madeOutside = new Semaphore(3);
        assertThat(report(backend, () -> madeOutside.acquire(4))).contains("no more than its total of 3");
    }

    @OnEveryBackend
    void aParkingSpotGivesTheAddress(Backend backend) {
        var memory = MemorySegment.ofArray(new long[16]);
        assertThat(report(backend, () -> ParkingSpot.over(memory).named("heap").wait32(64, 0)))
                .contains("ParkingSpot \"heap\"", "address 0x40");
    }

    /**
     * A run whose main task is parked by the time this is made, and which must return normally by the time this is
     * closed. The maker existed before the run, so only the wait itself can hold off a verdict.
     */
    private static final class WaitingRun implements AutoCloseable {
        private final Actor runner;

        WaitingRun(Backend backend, Body<?> wait) {
            var last = new AtomicReference<Task>();
            runner = outsider(() -> run(backend, () -> {
                Task waiter = go(wait);
                awaitParked(waiter);
                last.set(Task.current());
                waiter.join();
            }));
            yieldUntil(() -> last.get() != null);
            awaitJudged(last.get());
        }

        @Override
        public void close() {
            runner.join();
        }
    }
}
