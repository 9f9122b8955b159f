package dev.weft.chan;

import static dev.weft.Weft.sleep;
import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.sync.Answer.parkAsking;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.Weft;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Timers on the real clock, where only lower bounds can be asserted. */
class TimerTest {
    private static final Duration SOON = ofMillis(5);

    @Everywhere
    void aTimerNeverFiresEarly(Stage stage) {
        stage.run(() -> {
            List<Consumer<Timer>> forms = List.of(
                    Timer::receive,
                    Timer::receiveOrNull,
                    timer -> timer.receiveWithin(ofHours(1)),
                    timer -> select(timer.receiving()));
            for (var form : forms) {
                long start = Weft.nanoTime();
                form.accept(Timer.after(SOON));
                assertThat(Weft.nanoTime() - start).isGreaterThanOrEqualTo(SOON.toNanos());
            }
        });
    }

    @Everywhere
    void aDelayOfZeroOrLessIsDueAtOnceAndAHugeOneNever(Stage stage) {
        stage.run(() -> {
            for (Duration delay : List.of(Duration.ZERO, ofNanos(-1), ofSeconds(Long.MIN_VALUE))) {
                assertThat(Timer.after(delay).tryReceive()).isNotNull();
            }
            for (Duration delay : List.of(ofSeconds(Long.MAX_VALUE), ofNanos(Long.MAX_VALUE - 1))) {
                var timer = Timer.after(delay);
                assertThat(timer.receiveWithin(ofMillis(1))).isNull();
                assertThat(selectWithin(ofMillis(1), timer.receiving())).isEqualTo(NONE);
                assertThat(timer.stop()).isTrue();
                assertThat(Ticker.every(delay).tryReceive()).isNull();
            }
        });
    }

    @Everywhere
    void aTimerGivesOneReceiverTheTimeThatItWasDue(Stage stage) {
        stage.run(() -> {
            Instant before = Weft.now();
            var timer = Timer.after(SOON);
            Instant after = Weft.now();
            sleep(SOON.multipliedBy(3));
            assertThat(timer.receive()).isBetween(before.plus(SOON), after.plus(SOON));
            assertThat(timer.tryReceive()).isNull();
            parkAsking(timer::receive).cancelAndJoin();
        });
    }

    @Everywhere
    void noStaleValueSurvivesAStopOrAReset(Stage stage) {
        stage.run(() -> {
            var stopped = Timer.after(ofNanos(1));
            var reset = Timer.after(ofNanos(1));
            var stoppedTicker = Ticker.every(ofNanos(1));
            var resetTicker = Ticker.every(ofNanos(1));
            sleep(ofMillis(1));
            assertThat(stopped.stop()).isTrue();
            assertThat(reset.reset(ofHours(1))).isTrue();
            stoppedTicker.stop();
            resetTicker.reset(ofHours(1));
            for (ReceiveChan<Instant> source : List.of(stopped, reset, stoppedTicker, resetTicker)) {
                assertThat(source.tryReceive()).isNull();
                assertThat(selectNow(source.receiving())).isEqualTo(NONE);
            }
        });
    }

    @Everywhere
    void stopAndResetReportTrueUntilTheValueIsReceivedOrStopped(Stage stage) {
        stage.run(() -> {
            var timer = Timer.after(ofHours(1));
            assertThat(timer.stop()).isTrue();
            assertThat(timer.stop()).isFalse();
            assertThat(timer.reset(Duration.ZERO)).isFalse();
            assertThat(timer.reset(Duration.ZERO)).isTrue();
            timer.receive();
            assertThat(timer.stop()).isFalse();
            timer.reset(Duration.ZERO);
            timer.receive();
            assertThat(timer.reset(ofHours(1))).isFalse();
        });
    }

    @Everywhere
    void stopLeavesReceiversParkedAndALaterResetWakesOne(Stage stage) {
        stage.run(() -> {
            var timer = Timer.after(ofHours(1));
            List<ValueBody<Object, RuntimeException>> forms = List.of(timer::receive, () -> select(timer.receiving()));
            for (var form : forms) {
                timer.reset(ofHours(1));
                var receiver = parkAsking(form);
                timer.stop();
                receiver.assertParked();
                long start = Weft.nanoTime();
                timer.reset(SOON);
                receiver.join();
                assertThat(Weft.nanoTime() - start).isGreaterThanOrEqualTo(SOON.toNanos());
                assertThat(timer.stop()).isFalse();
            }
        });
    }

    @Everywhere
    void aTimerThatNobodyWaitedOnIsReadyAfterItsDeadline(Stage stage) {
        stage.run(() -> {
            var polled = Timer.after(ofMillis(1));
            var selected = Ticker.every(ofMillis(1)).receiving();
            sleep(ofMillis(1));
            assertThat(polled.tryReceive()).isNotNull();
            assertThat(selectNow(selected)).isZero();
            assertThat(selected.value()).isNotNull();
        });
    }

    @Everywhere
    void aTickerKeepsItsPhase(Stage stage) {
        stage.run(() -> {
            var ticks = Ticker.every(ofMillis(2)).iterator();
            Instant first = ticks.next();
            sleep(SOON);
            Instant oldestMissed = ticks.next();
            long gap = Duration.between(first, ticks.next()).toNanos();
            assertThat(oldestMissed).isAfter(first);
            assertThat(gap).isGreaterThanOrEqualTo(6_000_000);
            assertThat(gap % 2_000_000).isZero();
        });
    }

    @Test
    void badPeriodsAndNullsAreRefusedAndChangeNothing() {
        var ticker = Ticker.every(ofMillis(1));
        for (Duration period : List.of(Duration.ZERO, ofNanos(-1))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Ticker.every(period))
                    .withMessageContaining("positive");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ticker.reset(period))
                    .withMessageContaining("stop()");
        }
        var timer = Timer.after(Duration.ZERO);
        assertThatNullPointerException().isThrownBy(() -> ticker.reset(null)).withMessageContaining("period");
        assertThatNullPointerException().isThrownBy(() -> timer.reset(null)).withMessageContaining("delay");
        assertThatNullPointerException()
                .isThrownBy(() -> Timer.afterFunc(SOON, null))
                .withMessageContaining("action");
        assertThat(ticker.receive()).isNotNull();
        assertThat(timer.tryReceive()).isNotNull();
    }

    @Test
    void afterFuncNeedsATask() {
        assertThatIllegalStateException()
                .isThrownBy(() -> Timer.afterFunc(SOON, () -> {}))
                .withMessageContaining("task");
    }

    @OnEveryBackend
    void afterFuncRunsInANewTaskThatMayBlockWithoutDelayingOthers(Backend backend) {
        Runs.run(backend, () -> {
            var runners = Chan.<Task>unbuffered();
            var second = new Signal();
            var timer = Timer.afterFunc(Duration.ZERO, () -> {
                second.await();
                runners.send(Task.current());
            });
            Timer.afterFunc(SOON, second::fire);
            assertThat(runners.receive().id()).isNotEqualTo(Task.current().id());
            assertThat(timer.tryReceive()).isNull();
        });
    }

    @OnEveryBackend
    void afterFuncReportsWhetherItWasForestalledAndMayOverlapItself(Backend backend) {
        Runs.run(backend, () -> {
            var started = Chan.<Task>unbounded();
            var release = new Signal();
            var timer = Timer.afterFunc(ofHours(1), () -> {
                started.send(Task.current());
                release.await();
            });
            assertThat(timer.stop()).isTrue();
            assertThat(timer.stop()).isFalse();
            assertThat(timer.reset(ofHours(1))).isFalse();
            assertThat(timer.reset(Duration.ZERO)).isTrue();
            Task first = started.receive();
            assertThat(timer.stop()).isFalse();
            assertThat(timer.reset(Duration.ZERO)).isFalse();
            Task second = started.receive();
            assertThat(first.isDone()).isFalse();
            release.fire();
            first.join();
            second.join();
            assertThat(started.size()).isZero();
        });
    }
}
