package dev.weft.sync;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static dev.weft.sync.Actor.joinAll;
import static dev.weft.sync.Actor.outsider;
import static dev.weft.sync.Actor.parked;
import static dev.weft.sync.Actor.start;
import static dev.weft.sync.Actor.together;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.run;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.internal.task.TaskState;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("LockNotBeforeTry") // These tests leave locks held, or have others release them.
class MutexTest {
    private static Body<RuntimeException> lockAndLog(Mutex mutex, Log log, String name) {
        return () -> {
            try (var _ = mutex.hold()) {
                log.add(name);
            }
        };
    }

    /** On a carrier: wakes the first waiter, takes the mutex ahead of it, and lets it find that out. */
    private static void overtake(Mutex mutex, int times) {
        for (int i = 0; i < times; i++) {
            mutex.unlock();
            assertThat(mutex.tryLock()).as("overtaking %d", i).isTrue();
            yieldNow();
        }
    }

    @Everywhere
    void excludesAcrossYields(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            int[] count = {0};
            together(4, _ -> () -> {
                for (int i = 0; i < 200; i++) {
                    try (var _ = mutex.hold()) {
                        int seen = count[0];
                        yieldNow();
                        count[0] = seen + 1;
                    }
                }
            });
            assertThat(count[0]).isEqualTo(800);
        });
    }

    @OnEveryBackend
    void excludesBetweenTasksAndOutsideThreads(Backend backend) {
        run(backend, () -> {
            var mutex = new Mutex();
            int[] count = {0};
            Body<?> increments = () -> {
                for (int i = 0; i < 20_000; i++) {
                    try (var _ = mutex.hold()) {
                        count[0]++;
                    }
                }
            };
            joinAll(start(increments), outsider(increments), start(increments), outsider(increments));
            assertThat(count[0]).isEqualTo(80_000);
        });
    }

    @Everywhere
    void waitersEnterInArrivalOrder(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            var log = new Log();
            mutex.lock();
            Actor[] waiters = Stream.of("a", "b", "c")
                    .map(name -> parked(lockAndLog(mutex, log, name)))
                    .toArray(Actor[]::new);
            mutex.unlock();
            joinAll(waiters);
            log.assertIs("a", "b", "c");
        });
    }

    @OnCarrierBackends
    void aWaiterThatIsOvertakenGoesBackToTheFront(Backend backend) {
        run(backend, () -> {
            var mutex = new Mutex();
            var log = new Log();
            mutex.lock();
            var first = parked(lockAndLog(mutex, log, "first"));
            var second = parked(lockAndLog(mutex, log, "second"));
            overtake(mutex, 3);
            log.assertIs();
            mutex.unlock();
            joinAll(first, second);
            log.assertIs("first", "second");
        });
    }

    @OnCarrierBackends
    void noSecondWaiterIsWokenWhileTheFirstIsOnItsWay(Backend backend) {
        run(backend, () -> {
            var mutex = new Mutex();
            mutex.lock();
            Task first = go(() -> mutex.hold().close());
            awaitParked(first);
            // These two run after the next unlock, and before the waiter that it wakes.
            Task second = go(() -> mutex.hold().close());
            go(() -> {
                mutex.unlock();
                assertThat(TaskState.of(second).isParked()).isTrue();
            });
            mutex.unlock();
            mutex.lock();
            first.join();
            second.join();
        });
    }

    @OnCarrierBackends
    void aWaiterThatLostTooOftenIsHandedTheMutex(Backend backend) {
        run(backend, () -> {
            var mutex = new Mutex();
            var log = new Log();
            mutex.lock();
            var starved = parked(lockAndLog(mutex, log, "starved"));
            overtake(mutex, Mutex.RACES_BEFORE_HAND_OFF);
            mutex.unlock();
            log.assertIs();
            assertThat(mutex.tryLock()).isFalse();
            lockAndLog(mutex, log, "newcomer").run();
            starved.join();
            log.assertIs("starved", "newcomer");
        });
    }

    @OnCarrierBackends
    void handOffStopsAtTheLastWaiter(Backend backend) {
        run(backend, () -> {
            var mutex = new Mutex();
            mutex.lock();
            var starved = parked(mutex::lock);
            overtake(mutex, Mutex.RACES_BEFORE_HAND_OFF);
            mutex.unlock();
            starved.join();
            var next = parked(mutex::lock);
            overtake(mutex, 1);
            mutex.unlock();
            next.join();
        });
    }

    @OnCarrierBackends
    void handOffStopsAtAWaiterThatWasNotStarving(Backend backend) {
        run(backend, () -> {
            var mutex = new Mutex();
            mutex.lock();
            var starved = parked(mutex::lock);
            var second = parked(mutex::lock);
            var third = parked(mutex::lock);
            overtake(mutex, Mutex.RACES_BEFORE_HAND_OFF);
            for (Actor recipient : List.of(starved, second)) {
                mutex.unlock();
                assertThat(mutex.tryLock()).isFalse();
                recipient.join();
            }
            overtake(mutex, 1);
            mutex.unlock();
            third.join();
        });
    }

    @OnCarrierBackends
    void aHandOffBeatsALaterCancelAndSkipsAnEarlierOne(Backend backend) {
        for (boolean cancelFirst : new boolean[] {true, false}) {
            run(backend, () -> {
                var mutex = new Mutex();
                mutex.lock();
                var starved = parked(mutex::lockInterruptibly);
                overtake(mutex, Mutex.RACES_BEFORE_HAND_OFF);
                if (cancelFirst) starved.cancel();
                mutex.unlock();
                starved.cancel();
                assertThat(starved.thrown() instanceof InterruptedException).isEqualTo(cancelFirst);
                assertThat(mutex.tryLock()).isEqualTo(cancelFirst);
            });
        }
    }

    @OnCarrierBackends
    void aWokenWaiterThatIsOvertakenAndCancelledStrandsNobody(Backend backend) {
        run(backend, () -> {
            var mutex = new Mutex();
            mutex.lock();
            var quitter = parked(mutex::lockInterruptibly);
            var patient = parked(mutex::lock);
            mutex.unlock();
            assertThat(mutex.tryLock()).isTrue();
            quitter.cancel();
            assertThat(quitter.thrown()).isInstanceOf(InterruptedException.class);
            mutex.unlock();
            patient.join();
        });
    }

    @Everywhere
    void aGreedyHolderStarvesNobody(Stage stage) {
        stage.run(() -> {
            var mutex = new Mutex();
            var served = new AtomicBoolean();
            mutex.lock();
            var waiter = parked(() -> {
                mutex.lock();
                served.set(true);
                mutex.unlock();
            });
            while (!served.get()) {
                mutex.unlock();
                mutex.lock();
                yieldNow();
            }
            waiter.join();
        });
    }

    @OnEveryBackend
    void aWaiterThatShutdownAbandonedTakesNobodysWakeUp(Backend backend) {
        var mutex = new Mutex().shared();
        mutex.lock();
        var impatient = Scheduler.builder().backend(backend).shutdownGrace(ofMillis(20));
        assertThatThrownBy(() -> impatient.run(() -> awaitParked(go(mutex::lock))))
                .hasMessageContaining("gave up on");
        var next = parked(mutex::lock);
        mutex.unlock();
        next.join();
    }

    @Test
    void holdReturnsOneObjectAndNamesAreShown() {
        var mutex = new Mutex().named("savings").shared();
        Held first = mutex.hold();
        first.close();
        try (Held second = mutex.hold()) {
            assertThat(second).isSameAs(first);
        }
        assertThatThrownBy(first::close).hasMessageContaining("Mutex \"savings\"");
    }
}
