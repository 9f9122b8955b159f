package dev.weft.sync;

import static dev.weft.sync.Actor.parked;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Ticker;
import dev.weft.futex.ParkingSpot;
import dev.weft.futex.WaitResult;
import dev.weft.scope.Group;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** A waiter that is woken and cannot run, because it is abandoned or between pumps, strands nobody. */
@SuppressWarnings("LockNotBeforeTry") // These tests leave locks held, or have others release them.
class StrandedWaitersTest {
    /** A scheduler whose carrier one task keeps, so that the tasks that are woken meanwhile are abandoned. */
    private static final class Doomed {
        private final Scheduler scheduler;
        private final AtomicBoolean released = new AtomicBoolean();

        Doomed(Backend backend) {
            scheduler = Scheduler.builder()
                    .backend(backend)
                    .shutdownGrace(ofMillis(1))
                    .start();
        }

        Task park(Body<?> body) {
            Task task = scheduler.go(body);
            awaitParked(task);
            return task;
        }

        void abandonAfter(Runnable wake) {
            var hogging = new CompletableFuture<Boolean>();
            scheduler.go(() -> {
                hogging.complete(true);
                while (!released.get()) Thread.onSpinWait();
            });
            hogging.join();
            wake.run();
            try {
                assertThatThrownBy(scheduler::close).hasMessageContaining("gave up on");
            } finally {
                released.set(true);
            }
        }
    }

    /** Something that one caller has at a time. */
    private record Turn(Runnable take, Runnable give) {
        static Turn of(Lock lock) {
            return new Turn(lock::lock, lock::unlock);
        }

        void pass() {
            take.run();
            give.run();
        }
    }

    /** Three users of one primitive. The first keeps the second out, and the second the third. */
    private record Line(Turn holder, Turn stuck, Turn behind) {
        Line(Turn turn) {
            this(turn, turn, turn);
        }
    }

    private static List<Line> lines() {
        var permits = new Semaphore(2);
        var one = new RWMutex();
        var two = new RWMutex();
        return List.of(
                new Line(Turn.of(new Mutex())),
                new Line(new Turn(() -> permits.acquire(2), () -> permits.release(2))),
                new Line(Turn.of(new RWMutex().writeLock())),
                new Line(Turn.of(one.readLock()), Turn.of(one.writeLock()), Turn.of(one.readLock())),
                new Line(Turn.of(two.writeLock()), Turn.of(two.readLock()), Turn.of(two.writeLock())));
    }

    private static Scheduler hosted(Backend backend) {
        return Scheduler.builder().backend(backend).hosted();
    }

    private static void settle(Scheduler hosted) {
        while (hosted.pump(ofSeconds(1))) {}
    }

    /** Has a task lose races for the mutex, which the caller holds, until the next unlock will hand it over. */
    private static void starve(Mutex mutex) {
        for (int i = 0; i < Mutex.RACES_BEFORE_HAND_OFF; i++) {
            mutex.unlock();
            assertThat(mutex.tryLock()).isTrue();
            Weft.yieldNow();
        }
    }

    /** Starts a thread that runs the body's call until it is cancelled. */
    private static Actor runner(Consumer<Body<RuntimeException>> call) {
        return parked(() -> call.accept(Chan.unbuffered()::receive));
    }

    @OnCarrierBackends
    void whatAnAbandonedWaiterWasWokenToTakeGoesToTheNext(Backend backend) {
        for (Line line : lines()) {
            var doomed = new Doomed(backend);
            line.holder.take.run();
            doomed.park(line.stuck::pass);
            doomed.park(line.stuck::pass);
            var behind = parked(line.behind::pass);
            doomed.abandonAfter(line.holder.give);
            behind.join();
            line.holder.pass();
        }
    }

    @OnCarrierBackends
    void thoseWhoComeAfterAnAbandonmentAreServed(Backend backend) {
        for (Line line : lines()) {
            var doomed = new Doomed(backend);
            line.holder.take.run();
            doomed.park(line.stuck::pass);
            doomed.abandonAfter(line.holder.give);
            line.holder.take.run();
            var later = parked(line.stuck::pass);
            line.holder.give.run();
            later.join();
        }
    }

    @OnCarrierBackends
    void aMutexThatWasRetakenAheadOfAnAbandonedWaiterStaysHeldAndThenServesTheNext(Backend backend) {
        var mutex = new Mutex();
        var doomed = new Doomed(backend);
        mutex.lock();
        doomed.park(mutex::lock);
        var behind = parked(Turn.of(mutex)::pass);
        doomed.abandonAfter(() -> {
            mutex.unlock();
            mutex.lock();
        });
        assertThat(mutex.tryLock()).isFalse();
        mutex.unlock();
        behind.join();
    }

    @OnCarrierBackends
    void aMutexThatWasHandedToAnAbandonedWaiterIsFree(Backend backend) {
        var mutex = new Mutex();
        var doomed = new Doomed(backend);
        mutex.lock();
        doomed.park(mutex::lock);
        doomed.scheduler.submit(() -> starveAndSay(mutex)).join();
        doomed.abandonAfter(() -> {
            mutex.unlock();
            assertThat(mutex.tryLock()).as("handed over").isFalse();
        });
        assertThat(mutex.tryLock()).isTrue();
    }

    private static boolean starveAndSay(Mutex mutex) {
        starve(mutex);
        return true;
    }

    @OnEveryBackend
    void anAbandonedWaiterThatWasNeverWokenHoldsNobodyBack(Backend backend) {
        var permits = new Semaphore(2);
        var lock = new RWMutex();
        var doomed = new Doomed(backend);
        permits.acquire(1);
        lock.readLock().lock();
        doomed.park(() -> Weft.uncancellable(() -> permits.acquire(2)));
        doomed.park(lock.writeLock()::lock);
        var small = parked(() -> permits.acquire(1));
        var reader = parked(lock.readLock()::lock);
        doomed.abandonAfter(() -> {});
        Actor.joinAll(small, reader);
        assertThat(permits.tryAcquire(1)).isFalse();
    }

    @OnEveryBackend
    void whatAnAbandonedTaskHadBegunToUseIsNotTakenFromIt(Backend backend) throws InterruptedException {
        var permits = new Semaphore(1);
        var doomed = new Doomed(backend);
        var inside = new CountDownLatch(1);
        permits.acquire(1);
        doomed.park(() -> {
            permits.acquire(1);
            inside.countDown();
            Weft.uncancellable(Chan.unbuffered().shared()::receive);
        });
        permits.release(1);
        inside.await();
        doomed.abandonAfter(() -> {});
        assertThat(permits.tryAcquire(1)).isFalse();
    }

    @OnCarrierBackends
    void theNextCallerRunsAOnceWhoseHeirWasAbandoned(Backend backend) {
        var once = new Once();
        var log = new Log();
        var doomed = new Doomed(backend);
        var first = runner(once::run);
        doomed.park(() -> once.run(() -> log.add("heir")));
        var behind = parked(() -> once.run(() -> log.add("behind")));
        doomed.abandonAfter(first::cancelAndJoin);
        behind.join();
        log.assertIs("behind");
    }

    @OnCarrierBackends
    void aLaterCallerRunsAFlightWhoseHeirWasAbandoned(Backend backend) {
        var flight = new SingleFlight<String, Object>();
        var doomed = new Doomed(backend);
        var first = parked(() -> flight.call("key", Chan.unbuffered()::receive));
        doomed.park(() -> flight.call("key", () -> "heir"));
        doomed.abandonAfter(first::cancelAndJoin);
        assertThat(flight.call("key", () -> "later")).isEqualTo("later");
    }

    private static Body<RuntimeException> awaiting(Mutex mutex, Cond cond) {
        return () -> {
            try (var _ = mutex.hold()) {
                cond.await();
            }
        };
    }

    @OnCarrierBackends
    void aSignalThatAnAbandonedWaiterTookWakesTheNext(Backend backend) {
        var mutex = new Mutex();
        var cond = new Cond(mutex);
        var doomed = new Doomed(backend);
        doomed.park(awaiting(mutex, cond));
        var behind = parked(awaiting(mutex, cond));
        doomed.abandonAfter(cond::signal);
        behind.join();
    }

    @OnEveryBackend
    void aSignalWhoseWaiterIsAbandonedWhileRetakingTheLockWakesTheNext(Backend backend) {
        var mutex = new Mutex().shared();
        var cond = new Cond(mutex);
        var doomed = new Doomed(backend);
        Task signalled = doomed.park(awaiting(mutex, cond));
        var behind = parked(awaiting(mutex, cond));
        mutex.lock();
        cond.signal();
        awaitParked(signalled);
        doomed.abandonAfter(() -> {});
        mutex.unlock();
        behind.join();
    }

    @OnCarrierBackends
    void aBroadcastThatAnAbandonedWaiterTookWakesNobodyWhoCameLater(Backend backend) {
        var mutex = new Mutex();
        var cond = new Cond(mutex);
        var doomed = new Doomed(backend);
        var later = new ArrayList<Actor>();
        doomed.park(awaiting(mutex, cond));
        doomed.abandonAfter(() -> {
            cond.broadcast();
            later.add(parked(awaiting(mutex, cond)));
        });
        later.getFirst().cancelAndJoin();
    }

    @OnCarrierBackends
    void aWakeThatAnAbandonedWaiterTookGoesToTheNextThatItFits(Backend backend) {
        var spot = ParkingSpot.over(MemorySegment.ofArray(new int[4]));
        var doomed = new Doomed(backend);
        doomed.park(() -> spot.wait32(8, 0));
        var unfit = parked(() -> spot.wait32(8, 0, 0b01));
        var fit = parked(() -> assertThat(spot.wait32(8, 0, 0b10)).isEqualTo(WaitResult.WOKEN));
        doomed.abandonAfter(() -> assertThat(spot.wake(8, 1, 0b10)).isOne());
        fit.join();
        unfit.cancelAndJoin();
    }

    @OnCarrierBackends
    void aPlaceInAGroupThatAnAbandonedSpawnerWasGivenIsFreed(Backend backend) {
        var doomed = new Doomed(backend);
        try (var owner = Scheduler.builder().backend(backend).start()) {
            var opened = new CompletableFuture<Group<RuntimeException>>();
            var member = new CompletableFuture<Task>();
            Task running = owner.go(() -> Group.<RuntimeException>run(group -> {
                group.limit(1);
                member.complete(group.go(Chan.unbuffered().shared()::receive));
                opened.complete(group);
            }));
            doomed.park(() -> opened.join().go(() -> {}));
            doomed.abandonAfter(() -> {
                member.join().cancel();
                member.join().join();
            });
            running.join();
            assertThat(running.isCancelled()).isFalse();
        }
    }

    @OnCarrierBackends
    void aTaskBetweenPumpsYieldsItsTurnToAnOutsiderAndIsServedLater(Backend backend) {
        List<Line> lines = lines();
        try (var scheduler = hosted(backend)) {
            var tasks = new ArrayList<Task>();
            for (Line line : lines) {
                line.holder.take.run();
                tasks.add(scheduler.go(line.stuck::pass));
                tasks.add(scheduler.go(line.stuck::pass));
            }
            settle(scheduler);
            List<Actor> outsiders =
                    lines.stream().map(line -> parked(line.behind::pass)).toList();
            lines.forEach(line -> line.holder.give.run());
            outsiders.forEach(Actor::join);

            lines.forEach(line -> line.holder.take.run());
            settle(scheduler);
            assertThat(tasks).noneMatch(Task::isDone);
            lines.forEach(line -> line.holder.give.run());
            settle(scheduler);
            assertThat(tasks).allMatch(Task::isDone);
            lines.forEach(line -> line.holder.pass());
        }
    }

    @OnCarrierBackends
    void aSignalOrAWakeThatATaskBetweenPumpsTookAlsoWakesAnOutsider(Backend backend) {
        var mutex = new Mutex();
        var cond = new Cond(mutex);
        var spot = ParkingSpot.over(MemorySegment.ofArray(new int[1]));
        Body<RuntimeException> waitAtSpot = () -> assertThat(spot.wait32(0, 0)).isEqualTo(WaitResult.WOKEN);
        try (var scheduler = hosted(backend)) {
            List<Task> tasks = List.of(scheduler.go(awaiting(mutex, cond)), scheduler.go(waitAtSpot));
            settle(scheduler);
            List<Actor> outsiders = List.of(parked(awaiting(mutex, cond)), parked(waitAtSpot));
            cond.signal();
            spot.wake(0, 1);
            outsiders.forEach(Actor::join);
            settle(scheduler);
            assertThat(tasks).allMatch(Task::isDone);
        }
    }

    @OnCarrierBackends
    void aContenderThatComesBetweenPumpsGetsTheMutex(Backend backend) {
        var mutex = new Mutex();
        try (var scheduler = hosted(backend)) {
            mutex.lock();
            Task task = scheduler.go(Turn.of(mutex)::pass);
            settle(scheduler);
            mutex.unlock();
            mutex.lock();
            var contender = parked(Turn.of(mutex)::pass);
            mutex.unlock();
            contender.join();
            settle(scheduler);
            assertThat(task.isDone()).isTrue();
        }
    }

    @OnCarrierBackends
    void aHostGetsTheMutexThatItHandedToItsOwnTask(Backend backend) {
        var mutex = new Mutex();
        try (var scheduler = hosted(backend)) {
            mutex.lock();
            Task task = scheduler.go(Turn.of(mutex)::pass);
            scheduler.go(() -> starve(mutex));
            settle(scheduler);
            mutex.unlock();
            assertThat(mutex.tryLock()).as("handed over").isFalse();
            mutex.lock();
            settle(scheduler);
            assertThat(task.isDone()).isFalse();
            mutex.unlock();
        }
    }

    @OnCarrierBackends
    void aTaskCancelledBetweenPumpsHoldsNobodyBack(Backend backend) {
        var permits = new Semaphore(2);
        var lock = new RWMutex();
        try (var scheduler = hosted(backend)) {
            permits.acquire(1);
            lock.readLock().lock();
            var tasks =
                    List.of(scheduler.go(() -> permits.acquire(2)), scheduler.go(lock.writeLock()::lockInterruptibly));
            settle(scheduler);
            tasks.forEach(Task::cancel);
            permits.acquire(1);
            lock.readLock().lock();
            settle(scheduler);
            assertThat(tasks).allMatch(Task::isDone);
            assertThat(permits.tryAcquire(1)).isFalse();
        }
    }

    @OnCarrierBackends
    void aOnceWhoseHeirIsBetweenPumpsIsRunByAnOutsiderAndOnlyOnce(Backend backend) {
        var once = new Once();
        var log = new Log();
        try (var scheduler = hosted(backend)) {
            var first = runner(once::run);
            Task heir = scheduler.go(() -> once.run(() -> log.add("heir")));
            settle(scheduler);
            first.cancelAndJoin();
            once.run(() -> log.add("host"));
            settle(scheduler);
            assertThat(heir.isDone()).isTrue();
            log.assertIs("host");
        }
    }

    @OnCarrierBackends
    void tasksBetweenPumpsKeepWhatNoOutsiderWaitsForAndTheirOrder(Backend backend) {
        var unwanted = new Semaphore(1);
        var wanted = new Semaphore(1);
        var order = new ArrayList<Integer>();
        try (var scheduler = hosted(backend)) {
            unwanted.acquire(1);
            wanted.acquire(1);
            scheduler.go(() -> unwanted.acquire(1));
            IntStream.range(0, 5_000)
                    .forEach(i -> scheduler.go(() -> {
                        wanted.acquire(1);
                        order.add(i);
                        wanted.release(1);
                    }));
            settle(scheduler);
            unwanted.release(1);
            wanted.release(1);
            wanted.acquire(1);
            assertThat(unwanted.tryAcquire(1)).isFalse();
            wanted.release(1);
            settle(scheduler);
            assertThat(order).hasSize(5_000).isSorted();
        }
    }

    @OnCarrierBackends
    void aTaskBetweenPumpsKeepsNoTickFromAnOutsider(Backend backend) {
        var ticker = Ticker.every(ofSeconds(1000));
        try (var scheduler = hosted(backend)) {
            Task task = scheduler.go(ticker::receive);
            settle(scheduler);
            var outsider = parked(ticker::receive);
            ticker.reset(ofMillis(1));
            outsider.join();
            assertThat(task.isDone()).isFalse();
        }
    }
}
