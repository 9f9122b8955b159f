package dev.weft.test;

import static dev.weft.Weft.go;
import static dev.weft.Weft.nanoTime;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.Explorer.options;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.chan.Chan;
import dev.weft.chan.Ticker;
import dev.weft.chan.Timer;
import dev.weft.testing.OnCarrierBackends;
import java.util.ArrayList;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class LeaksAndLimitsTest {
    private static void startTicking() {
        go("ticker", () -> Ticker.every(ofMillis(500)).forEach(_ -> {}));
    }

    @OnCarrierBackends
    void aTaskThatIsStuckAfterTheBodyIsALeak(Backend backend) {
        var failure = failureOf(
                options().backend(backend),
                () -> go("sender", () -> Chan.unbuffered().named("results").send(1)));
        assertThat(failure.getCause())
                .isInstanceOf(TaskLeakException.class)
                .hasMessageContainingAll(
                        "\"sender\" (started at LeaksAndLimitsTest.java:", "Chan \"results\"", "allowLeftovers()");
    }

    @OnCarrierBackends
    void aTaskThatStillLoopsAtEitherLimitIsALeak(Backend backend) {
        assertThat(failureOf(options().backend(backend).stepLimit(200), LeaksAndLimitsTest::startTicking)
                        .getCause())
                .isInstanceOf(TaskLeakException.class)
                .hasMessageContainingAll("still alive after 200 steps", "\"ticker\"");
        assertThat(failureOf(options().backend(backend).timeLimit(ofSeconds(9)), LeaksAndLimitsTest::startTicking)
                        .getCause())
                .isInstanceOf(TaskLeakException.class)
                .hasMessageContainingAll("still alive after 9 s of virtual time", "\"ticker\"");
    }

    @OnCarrierBackends
    void allowedLeftoversAreCancelledAtOnce(Backend backend) {
        var cancelledAt = new ArrayList<Long>();
        options()
                .backend(backend)
                .allowLeftovers()
                .runs(10)
                .explore(() -> go(() -> {
                    try {
                        sleep(ofHours(1));
                    } catch (CancellationException _) {
                        cancelledAt.add(nanoTime());
                    }
                }));
        assertThat(cancelledAt).hasSize(10).containsOnly(0L);
    }

    @Test
    void aFailureAfterTheBodyHasReturnedStillCounts() {
        var failure = failureOf(
                options(),
                () -> go(() -> {
                    sleep(ofHours(1));
                    throw new ArithmeticException("late");
                }));
        assertThat(failure.getCause()).hasMessage("late");
    }

    @OnCarrierBackends
    void everyWaitIsClosedEvenOnASharedChannelFromOutside(Backend backend) {
        var outside = Chan.unbuffered().shared();
        assertThat(failureOf(options().backend(backend), outside::receive)).hasCauseInstanceOf(DeadlockException.class);
    }

    @Test
    void aTickerDoesNotKeepADeadTestAliveAndBothTasksAreNamed() {
        var failure = failureOf(options(), () -> {
            startTicking();
            Chan.unbuffered().named("dead").receive();
        });
        assertThat(failure.getCause())
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll(
                        "after 100,000 steps",
                        "Busy at the end: task \"ticker\"",
                        "\"main\"",
                        "Chan \"dead\"",
                        "stepLimit");
        assertThat(failure.getMessage().lines()).hasSizeLessThan(40).anyMatch(line -> line.endsWith("more turns"));
    }

    @Test
    void aBusyLoopThatStopsTheClockIsToldAboutEagerTimers() {
        Body<?> body = () -> {
            var busy = go("busy", () -> {
                while (true) yieldNow();
            });
            sleep(ofMillis(100));
            busy.cancel();
        };
        assertThat(failureOf(options().stepLimit(5_000), body))
                .hasMessageContainingAll("task \"busy\"", "eagerTimers()");
        assertThat(options()
                        .stepLimit(5_000)
                        .eagerTimers()
                        .runs(20)
                        .explore(body)
                        .runs())
                .isEqualTo(20);
    }

    @Test
    void aLimitIsReachedOnlyByGoingBeyondIt() {
        Body<?> threeStepsAndAnHour = () -> {
            sleep(ZERO);
            sleep(ZERO);
            sleep(ofHours(1));
        };
        options().runs(1).stepLimit(3).timeLimit(ofHours(1)).explore(threeStepsAndAnHour);
        assertThat(failureOf(options().stepLimit(2), threeStepsAndAnHour)).hasMessageContaining("raise stepLimit");
        assertThat(failureOf(options().timeLimit(ofHours(1).minusNanos(1)), threeStepsAndAnHour))
                .hasMessageContaining("raise timeLimit");
    }

    @OnCarrierBackends
    void aTaskThatSwallowsItsCancellationCannotHoldUpTheFailure(Backend backend) {
        var failure = failureOf(options().backend(backend).stepLimit(100), () -> {
            while (true) {
                try {
                    sleep(ofSeconds(1));
                } catch (CancellationException _) {
                    // The fault under test.
                }
            }
        });
        assertThat(failure).hasMessageContaining("after 100 steps");
    }

    @Test
    void aLeftoverThatIgnoresItsCancellationIsNotAdvisedToBeCancelled() {
        var failure = failureOf(
                options().allowLeftovers().stepLimit(200),
                () -> go(
                        "stubborn",
                        () -> uncancellable(() -> Ticker.every(ofMillis(500)).forEach(_ -> {}))));
        assertThat(failure.getCause())
                .isInstanceOf(TaskLeakException.class)
                .hasMessageContainingAll("\"stubborn\"", "they were cancelled")
                .hasMessageNotContaining("allowLeftovers()");
    }

    @Test
    void aTimerThatOutlastsTheTimeLimitIsNamedAsTheLeak() {
        var failure = failureOf(options().timeLimit(ofSeconds(9)), () -> Timer.afterFunc(ofHours(1), () -> {}));
        assertThat(failure.getCause()).isInstanceOf(TaskLeakException.class).hasMessageContaining("Timer.afterFunc");
    }
}
