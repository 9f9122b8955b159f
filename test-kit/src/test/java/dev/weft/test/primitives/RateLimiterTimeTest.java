package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.Weft.nanoTime;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.Explorer.settle;
import static dev.weft.test.primitives.Races.TICK;
import static dev.weft.test.primitives.Races.endingsOf;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Task;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.scope.Group;
import dev.weft.sync.RateLimiter;
import dev.weft.test.Explorer;
import dev.weft.test.WeftTest;
import dev.weft.test.primitives.Attempt.Ending;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RateLimiterTimeTest {
    private static long millisSince(long start) {
        return ofNanos(nanoTime() - start).toMillis();
    }

    @WeftTest
    void theBurstComesAtOnceAndTheRestAtTheRate() {
        long start = nanoTime();
        var limiter = RateLimiter.perSecond(10, 2);
        var times = new ArrayList<Long>();
        for (int i = 0; i < 4; i++) {
            limiter.acquire();
            times.add(millisSince(start));
        }
        assertThat(times).containsExactly(0L, 0L, 100L, 200L);
        sleep(ofHours(1));
        assertThat(limiter.tokens()).isEqualTo(2);
        limiter.setBurst(1);
        assertThat(List.of(limiter.tryAcquire(), limiter.tryAcquire())).containsExactly(true, false);
    }

    @WeftTest
    void aTimeoutThatIsTooShortIsRefusedAtOnceAndTakesNothing() {
        long start = nanoTime();
        var limiter = RateLimiter.every(ofMillis(100), 2);
        limiter.acquire(2);
        assertThat(limiter.acquireWithin(2, ofMillis(199))).isFalse();
        assertThat(limiter.delayFor(2)).isEqualTo(ofMillis(200));
        assertThat(limiter.acquireWithin(2, ofMillis(200))).isTrue();
        assertThat(millisSince(start)).isEqualTo(200);
    }

    @WeftTest
    void waitersKeepTheirOrderAndMoveUpWhenOneLeaves() {
        long start = nanoTime();
        var limiter = RateLimiter.every(ofMillis(100), 3);
        limiter.acquire(3);
        var served = new ArrayList<String>();
        var tasks = new ArrayList<Task>();
        for (int count : List.of(3, 2, 1, 1)) {
            tasks.add(go(() -> {
                limiter.acquire(count);
                served.add(count + " at " + millisSince(start));
            }));
            settle();
        }
        sleep(ofMillis(150));
        assertThat(limiter.tryAcquire()).isFalse();
        tasks.get(1).cancel();
        tasks.forEach(Task::join);
        assertThat(served).containsExactly("3 at 300", "1 at 400", "1 at 500");
    }

    @WeftTest
    void aDeadlineThatCannotBeMetIsRefusedAtOnce() {
        long start = nanoTime();
        var limiter = RateLimiter.every(ofMillis(100), 2);
        assertThat(limiter.acquireWithin(2, Context.background())).isTrue();
        try (var request = Context.background().withTimeout(ofMillis(150))) {
            assertThat(limiter.acquireWithin(2, request)).isFalse();
            assertThat(millisSince(start)).isZero();
            assertThat(limiter.acquireWithin(1, request)).isTrue();
            assertThat(millisSince(start)).isEqualTo(100);
            request.cancel();
            assertThatThrownBy(() -> limiter.acquireWithin(0, request)).isInstanceOf(ContextException.class);
        }
    }

    @WeftTest
    void aReservationTakesItsTokensNowAndCountsDownItsDelay() {
        var limiter = RateLimiter.every(ofMillis(100), 2);
        assertThat(limiter.reserve(2).delay()).isZero();
        var later = limiter.reserve(2);
        assertThat(limiter.tokens()).isEqualTo(-2);
        sleep(ofMillis(50));
        assertThat(later.delay()).isEqualTo(ofMillis(150));
        sleep(ofMillis(200));
        assertThat(later.delay()).isZero();
        later.cancel();
        assertThat(limiter.tokens()).as("its time has passed").isEqualTo(0.5);
        assertThatThrownBy(() -> limiter.reserve(3)).hasMessageContaining("its burst is 2");
    }

    @WeftTest
    void aCancelledReservationGivesItsTokensBackOnceAndWaitersMoveUp() {
        long start = nanoTime();
        var limiter = RateLimiter.every(ofMillis(100), 2);
        limiter.acquire(2);
        var first = limiter.reserve(2);
        Task behind = go(limiter::acquire);
        settle();
        first.cancel();
        assertThat(limiter.reserve(2).delay()).isEqualTo(ofMillis(300));
        first.cancel();
        assertThat(limiter.tokens()).isEqualTo(-3);
        behind.join();
        assertThat(millisSince(start)).isEqualTo(100);
    }

    @WeftTest
    void nobodyIsGivenTheTimeOfAReservationThatStands() {
        long start = nanoTime();
        var limiter = RateLimiter.every(ofMillis(100), 1);
        limiter.acquire();
        var times = new ArrayList<Long>();
        var tasks = new ArrayList<Task>();
        for (int i = 0; i < 4; i++) {
            tasks.add(go(() -> {
                limiter.acquire();
                times.add(millisSince(start));
            }));
            settle();
        }
        tasks.get(1).cancel();
        settle();
        var cancelled = limiter.reserve(1);
        assertThat(limiter.reserve(1).delay()).isEqualTo(ofMillis(500));
        cancelled.cancel();
        assertThat(limiter.delayFor(1)).isEqualTo(ofMillis(600));
        sleep(ofMillis(250));
        tasks.get(3).cancel();
        tasks.forEach(Task::join);
        assertThat(times).containsExactly(100L, 200L);
        assertThat(limiter.delayFor(1)).isEqualTo(ofMillis(350));
    }

    @WeftTest
    void aReservationKeepsItsTimeWhateverTheRateBecomes() {
        var limiter = RateLimiter.perSecond(0, 1);
        limiter.acquire();
        var never = limiter.reserve(1);
        limiter.setRate(10);
        assertThat(never.delay()).isEqualTo(ofNanos(Long.MAX_VALUE));
        never.cancel();
        assertThat(limiter.delayFor(1)).isEqualTo(ofMillis(100));
        limiter.setRate(Double.POSITIVE_INFINITY);
        assertThat(limiter.reserve(9).delay()).isEqualTo(Duration.ZERO);
    }

    /** If a caller that timed out left its debt behind, the wait would soon be longer than anyone's timeout. */
    @Test
    void underOverloadWithDeadlinesItStillServesAtItsRate() {
        Explorer.options().runs(3).explore(() -> {
            var limiter = RateLimiter.every(ofMillis(10), 1);
            var served = new AtomicInteger();
            Group.<RuntimeException>run(group -> {
                for (int i = 0; i < 1000; i++) {
                    group.go(() -> {
                        try (var request = Context.background().withTimeout(ofMillis(50))) {
                            request.run(limiter::acquire);
                            served.incrementAndGet();
                        } catch (ContextException e) {
                            assertThat(e.timedOut()).isTrue();
                        }
                    });
                    sleep(ofMillis(1));
                }
            });
            assertThat(served.get()).isEqualTo(105);
        });
    }

    @Test
    void aWaiterThatGivesUpTakesNoTokenAndStrandsNobody() {
        var endings = endingsOf(() -> {
            long start = nanoTime();
            var limiter = RateLimiter.every(TICK, 1);
            limiter.acquire();
            var attempt = new Attempt(() -> limiter.acquireWithin(TICK));
            yieldNow();
            limiter.acquire();
            int taken = attempt.succeeded() ? 3 : 2;
            double left = limiter.tokens();
            assertThat(left).isBetween(0.0, 1.0);
            assertThat(taken + left).isLessThanOrEqualTo(1 + (double) (nanoTime() - start) / TICK.toNanos());
            return attempt.ending();
        });
        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }
}
