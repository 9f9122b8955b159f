package dev.weft.sync;

import static dev.weft.Weft.go;
import static dev.weft.Weft.nanoTime;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What holds in real time. The test kit's RateLimiterTimeTest has the exact times. */
class RateLimiterTest {
    @Everywhere
    void tokensNeverComeEarly(Stage stage) {
        stage.run(() -> {
            long start = nanoTime();
            var limiter = RateLimiter.every(ofMillis(2), 2);
            for (int i = 0; i < 5; i++) limiter.acquire();
            assertThat(ofNanos(nanoTime() - start)).isGreaterThanOrEqualTo(ofMillis(6));
        });
    }

    @OnEveryBackend
    void aCancelledWaiterTakesNothingAndAHigherRateServesTheRest(Backend backend) {
        Runs.run(backend, () -> {
            var limiter = RateLimiter.perSecond(0, 1);
            limiter.acquire();
            Task cancelled = go(limiter::acquire);
            Task[] patient = {go(limiter::acquire), go(limiter::acquire)};
            awaitParked(cancelled, patient[0], patient[1]);
            cancelled.cancel();
            cancelled.join();
            assertThat(limiter.tokens()).isEqualTo(-2);
            limiter.setRate(1000);
            for (Task each : patient) each.join();
        });
    }

    @OnCarrierBackends
    void aWaitAtARateOfZeroIsADeadlock(Backend backend) {
        String report = Runs.deadlockReport(backend, () -> {
            var limiter = RateLimiter.perSecond(0, 1).named("api");
            limiter.acquire();
            limiter.acquire();
        });
        assertThat(report).contains("RateLimiter \"api\"", "setRate");
    }

    @Test
    void moreThanTheBurstIsRefusedUnlessThereIsNoLimit() {
        var limiter = RateLimiter.perSecond(1, 2);
        assertThat(limiter.tryAcquire(3)).isFalse();
        assertThat(limiter.delayFor(3)).isEqualTo(ofNanos(Long.MAX_VALUE));
        assertThatThrownBy(() -> limiter.acquire(3)).hasMessageContaining("its burst is 2");
        assertThat(limiter.tokens()).isEqualTo(2);
        for (var unlimited :
                List.of(RateLimiter.perSecond(Double.POSITIVE_INFINITY, 0), RateLimiter.every(Duration.ZERO, 0))) {
            unlimited.acquire(Integer.MAX_VALUE);
            assertThat(unlimited.tryAcquire(5)).isTrue();
        }
    }

    @Test
    void badNumbersAreRefused() {
        var limiter = RateLimiter.perSecond(1, 1);
        List<Body<?>> misuses = List.of(
                () -> RateLimiter.perSecond(-1, 1),
                () -> RateLimiter.perSecond(Double.NaN, 1),
                () -> RateLimiter.perSecond(1, -1),
                () -> limiter.setRate(-1),
                () -> limiter.setBurst(-1),
                () -> limiter.tryAcquire(-1));
        for (Body<?> misuse : misuses) {
            assertThatThrownBy(misuse::run)
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("0 or more");
        }
    }
}
