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

import dev.weft.Task;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.scope.Group;
import dev.weft.sync.RateLimiter;
import dev.weft.test.Explorer;
import dev.weft.test.WeftTest;
import dev.weft.test.primitives.Attempt.Ending;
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
