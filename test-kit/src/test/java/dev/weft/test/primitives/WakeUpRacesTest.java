package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.test.primitives.Races.TICK;
import static dev.weft.test.primitives.Races.endingsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.futex.ParkingSpot;
import dev.weft.futex.WaitResult;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import dev.weft.test.primitives.Attempt.Ending;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** WaitGroup, Cond and ParkingSpot. A lost wake-up shows as a deadlock, since main always waits without a limit. */
class WakeUpRacesTest {
    @Test
    void aWaitGroupReleasesItsWaitersAtZeroAndNotBefore() {
        var endings = endingsOf(() -> {
            var group = new WaitGroup();
            var finished = new AtomicBoolean();
            group.add(2);
            go("worker", () -> {
                group.done();
                group.done();
                finished.set(true);
            });
            var waiter = new Attempt(() -> {
                boolean released = group.awaitWithin(TICK);
                if (released) assertThat(finished).isTrue();
                return released;
            });
            group.await();

            assertThat(finished).isTrue();
            return waiter.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aCancelledMemberOfAWaitGroupIsUncountedOnce() {
        var endings = endingsOf(() -> {
            var group = new WaitGroup();
            var slept = new AtomicBoolean();
            var member = group.go(() -> {
                sleep(TICK);
                slept.set(true);
            });
            go("canceller", member::cancel);
            group.await();
            group.add(1);

            assertThat(group.awaitWithin(TICK)).isFalse();
            return slept.get();
        });

        assertThat(endings).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void aCondWaiterThatGivesUpUsesNoSignal() {
        var endings = endingsOf(() -> {
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            var waiter = new Attempt(() -> {
                try (var _ = mutex.hold()) {
                    boolean signalled = cond.awaitWithin(TICK);
                    if (signalled) cond.signal(); // main waits for that one signal too
                    return signalled;
                }
            });
            try (var _ = mutex.hold()) {
                go("signaller", () -> {
                    mutex.hold().close(); // so main is waiting by now
                    cond.signal();
                });
                cond.await();
            }
            return waiter.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void everyWayOutOfACondWaitHoldsTheLockAndABroadcastReachesTheRest() {
        var endings = endingsOf(() -> {
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            mutex.lock();
            var waiter = new Attempt(() -> {
                try {
                    return cond.awaitWithin(TICK); // releases the hold that main took
                } finally {
                    assertThat(mutex.tryLock()).as("free after the wait").isFalse();
                    mutex.unlock();
                }
            });
            try (var _ = mutex.hold()) {
                cond.broadcast();
            }
            return waiter.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aStoreFollowedByAWakeIsNeverMissed() {
        var endings = endingsOf(() -> {
            var word = new int[1];
            var spot = ParkingSpot.over(MemorySegment.ofArray(word));
            go("waker", () -> {
                word[0] = 1;
                spot.wake(0, 1);
            });
            return spot.wait32(0, 0);
        });

        assertThat(endings).containsExactlyInAnyOrder(WaitResult.WOKEN, WaitResult.MISMATCH);
    }

    @Test
    void aWakeCountsExactlyTheWaitsThatEndAsWoken() {
        var endings = endingsOf(() -> {
            var spot = ParkingSpot.over(MemorySegment.ofArray(new long[1]));
            var woken = new AtomicInteger();
            var waiter = new Attempt(() -> spot.wait64Within(0, 0, TICK) == WaitResult.WOKEN);
            var waker = go("waker", () -> woken.set(spot.wake(0, 1)));
            boolean mainWoken = spot.wait32Within(0, 0, TICK) == WaitResult.WOKEN;
            waker.join();

            assertThat((mainWoken ? 1 : 0) + (waiter.succeeded() ? 1 : 0)).isEqualTo(woken.get());
            return waiter.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aWakePassesOverAWaiterThatHasGivenUp() {
        var endings = endingsOf(() -> {
            var word = new int[1];
            var spot = ParkingSpot.over(MemorySegment.ofArray(word));
            var waiter = new Attempt(() -> {
                WaitResult result = spot.wait32Within(0, 0, TICK);
                if (result == WaitResult.WOKEN) spot.wake(0, 1); // main waits for that one wake too
                return result != WaitResult.TIMED_OUT;
            });
            go("waker", () -> {
                word[0] = 1;
                spot.wake(0, 1);
            });
            spot.wait32(0, 0);
            return waiter.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }
}
