package dev.weft.sync;

import static dev.weft.sync.Actor.joinAll;
import static dev.weft.sync.Actor.parked;
import static dev.weft.sync.Actor.start;
import static dev.weft.sync.Actor.yieldUntil;
import static dev.weft.testing.Runs.run;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.spi.CancelScope;
import dev.weft.testing.OnEveryBackend;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;

class SemaphoreTest {
    private static void assertFree(Semaphore semaphore, long permits) {
        assertThat(semaphore.tryAcquire(permits + 1)).isFalse();
        assertThat(semaphore.tryAcquire(permits)).isTrue();
        semaphore.release(permits);
    }

    @Everywhere
    void takesAllOrNothingAndOnlyWithNobodyQueued(Stage stage) {
        stage.run(() -> {
            var semaphore = new Semaphore(3);
            semaphore.acquire(2);
            assertThat(semaphore.acquireWithin(2, ofMillis(1))).isFalse();
            assertThat(semaphore.tryAcquire(0)).isTrue();
            assertFree(semaphore, 1);
            var waiter = parked(() -> semaphore.acquire(2));
            assertThat(semaphore.tryAcquire(1)).isFalse();
            assertThat(semaphore.tryAcquire(0)).isFalse();
            assertThat(semaphore.acquireWithin(1, Duration.ZERO)).isFalse();
            semaphore.release(1);
            waiter.join();
            assertFree(semaphore, 0);
        });
    }

    @Everywhere
    void grantsInArrivalOrderAndStopsAtTheFirstThatDoesNotFit(Stage stage) {
        stage.run(() -> {
            var semaphore = new Semaphore(10);
            start(() -> semaphore.acquire(10)).join();
            var first = parked(() -> semaphore.acquire(2));
            var large = parked(() -> semaphore.acquire(6));
            var small = parked(() -> semaphore.acquire(1));
            semaphore.release(5);
            first.join();
            large.assertParked();
            small.assertParked();
            semaphore.release(4);
            joinAll(large, small);
            assertFree(semaphore, 0);
        });
    }

    @Everywhere
    void aCancelledFirstWaiterLetsThoseBehindItThrough(Stage stage) {
        stage.run(() -> {
            var semaphore = new Semaphore(10);
            semaphore.acquire(5);
            var large = parked(() -> semaphore.acquire(10));
            var small = parked(() -> semaphore.acquire(1));
            large.cancelAndJoin();
            small.join();
            assertFree(semaphore, 4);
        });
    }

    @Everywhere
    void aFirstWaiterThatTimesOutLetsThoseBehindItThrough(Stage stage) {
        stage.run(() -> {
            var semaphore = new Semaphore(10);
            semaphore.acquire(5);
            var timedOut = new AtomicBoolean();
            var large = start(() -> timedOut.set(!semaphore.acquireWithin(10, ofMillis(20))));
            yieldUntil(() -> timedOut.get() || !semaphore.tryAcquire(0));
            semaphore.acquire(1);
            large.join();
            assertFree(semaphore, 4);
        });
    }

    @Everywhere
    void aRequestAboveTheTotalWaitsAndHoldsNobodyUp(Stage stage) {
        stage.run(() -> {
            var semaphore = new Semaphore(2);
            var greedy = parked(() -> semaphore.acquire(Long.MAX_VALUE));
            assertFree(semaphore, 2);
            assertThat(semaphore.acquireWithin(3, ofMillis(1))).isFalse();
            greedy.assertParked();
            greedy.cancelAndJoin();
        });
    }

    @Everywhere
    void aCancelledCallerGetsNoPermitsThoughTheyAreFree(Stage stage) {
        stage.run(() -> {
            var semaphore = new Semaphore(2);
            try (var scope = CancelScope.open()) {
                scope.cancel();
                assertThatThrownBy(() -> semaphore.acquire(1)).isInstanceOf(CancellationException.class);
                assertFree(semaphore, 2);
            }
        });
    }

    @OnEveryBackend
    void aCancelThenAReleaseFailsTheWaiterAndLeavesAllFree(Backend backend) {
        run(backend, () -> {
            var semaphore = new Semaphore(2);
            semaphore.acquire(2);
            var waiter = parked(() -> semaphore.acquire(1));
            waiter.cancel();
            semaphore.release(2);
            assertFree(semaphore, 2);
            waiter.cancelAndJoin();
        });
    }

    @Everywhere
    void aReleaseThenACancelLetsTheWaiterKeepItsPermits(Stage stage) {
        stage.run(() -> {
            var semaphore = new Semaphore(2);
            semaphore.acquire(2);
            var waiter = parked(() -> semaphore.acquire(1));
            semaphore.release(2);
            waiter.cancel();
            waiter.join();
            assertFree(semaphore, 1);
        });
    }

    @Everywhere
    void misuseCreatesNoPermits(Stage stage) {
        stage.run(() -> {
            var semaphore = new Semaphore(3).named("slots");
            semaphore.acquire(1);
            for (long tooMany : new long[] {2, Long.MAX_VALUE}) {
                assertThatThrownBy(() -> semaphore.release(tooMany))
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContainingAll("Semaphore \"slots\"", "only 1");
            }
            for (Body<?> negative : List.<Body<?>>of(
                    () -> new Semaphore(-1),
                    () -> semaphore.acquire(-1),
                    () -> semaphore.tryAcquire(-1),
                    () -> semaphore.acquireWithin(-1, ofHours(1)),
                    () -> semaphore.release(-1))) {
                assertThatThrownBy(negative::run)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("not -1");
            }
            assertFree(semaphore, 2);
        });
    }
}
