package dev.weft.chan;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.testing.OnCarrierBackends;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Timers on a clock that the test moves, where times are exact. */
class TimerClockTest {
    @OnCarrierBackends
    void timersFireInDeadlineOrderAlsoAfterAReset(Backend backend) {
        try (var time = new GameTime(backend)) {
            var fired = Chan.<String>unbounded();
            time.run(() -> {
                for (String name : List.of("30", "10", "20 a", "20 b", "90")) {
                    var timer = Timer.after(ofMillis(Long.parseLong(name.substring(0, 2))));
                    Task receiver = go(() -> {
                        timer.receive();
                        fired.send(name);
                    });
                    awaitParked(receiver);
                    if (name.equals("90")) timer.reset(ofMillis(5));
                }
            });
            time.advanceTo(100);
            assertThat(fired.asBlockingQueue()).containsExactly("90", "10", "20 a", "20 b", "30");
        }
    }

    @OnCarrierBackends
    void actionsRunInDeadlineOrderAndThenInTheOrderSet(Backend backend) {
        try (var time = new GameTime(backend)) {
            var fired = Chan.<String>unbounded();
            time.run(() -> {
                Timer.afterFunc(ofMillis(20), () -> fired.send("b"));
                Timer.afterFunc(ofMillis(20), () -> fired.send("c"));
                Timer.afterFunc(ofMillis(90), () -> fired.send("a")).reset(ofMillis(10));
            });
            time.advanceTo(9);
            assertThat(fired.size()).isZero();
            time.advanceTo(100);
            assertThat(fired.asBlockingQueue()).containsExactly("a", "b", "c");
        }
    }

    @OnCarrierBackends
    void aParkedSelectGoesToTheEarliestDeadlineHoweverLateItWakes(Backend backend) {
        try (var time = new GameTime(backend)) {
            var byTimer = new ArrayList<CompletableFuture<Integer>>();
            for (int i = 0; i < 20; i++) {
                byTimer.add(time.start(() -> selectWithin(
                        ofMillis(30),
                        Timer.after(ofMillis(20)).receiving(),
                        Timer.after(ofMillis(10)).receiving())));
            }
            var byTimeout = time.start(
                    () -> selectWithin(ofMillis(5), Timer.after(ofMillis(10)).receiving()));
            time.advanceTo(100);
            assertThat(byTimer).allSatisfy(winner -> assertThat(winner).isCompletedWithValue(1));
            assertThat(byTimeout).isCompletedWithValue(NONE);
        }
    }

    @OnCarrierBackends
    void ofTwoParkedReceiversOneGetsTheValueAndTheOtherTheNext(Backend backend) {
        try (var time = new GameTime(backend)) {
            Timer timer = time.call(() -> Timer.after(ofMillis(10)));
            var first = time.start(timer::receive);
            var second = time.start(timer::receive);
            time.advanceTo(50);
            assertThat(first).isCompletedWithValue(GameTime.at(10));
            assertThat(second).isNotDone();
            timer.reset(ofMillis(10));
            time.advanceTo(59);
            assertThat(second).isNotDone();
            time.advanceTo(60);
            assertThat(second).isCompletedWithValue(GameTime.at(60));
        }
    }

    @OnCarrierBackends
    void resetsDoNotExtendAReceiversOwnTimeout(Backend backend) {
        try (var time = new GameTime(backend)) {
            Timer timer = time.call(() -> Timer.after(ofMillis(20)));
            var receiver = time.start(() -> timer.receiveWithin(ofMillis(25)));
            var selector = time.start(() -> selectWithin(ofMillis(25), timer.receiving()));
            time.advanceTo(10);
            time.run(() -> timer.reset(ofMillis(20)));
            time.advanceTo(25);
            assertThat(receiver).isCompletedWithValue(null);
            assertThat(selector).isCompletedWithValue(NONE);
        }
    }

    @OnCarrierBackends
    void aTickerDropsMissedTicksExceptTheOldest(Backend backend) {
        try (var time = new GameTime(backend)) {
            Ticker ticker = time.call(() -> Ticker.every(ofMillis(100)));
            time.advanceTo(350);
            assertThat(time.call(ticker::receive)).isEqualTo(GameTime.at(100));
            var next = time.start(ticker::receive);
            time.advanceTo(399);
            assertThat(next).isNotDone();
            time.advanceTo(400);
            assertThat(next).isCompletedWithValue(GameTime.at(400));
        }
    }

    @OnCarrierBackends
    void aResetStartsTheNewPeriodFromNowWhetherStoppedOrNot(Backend backend) {
        try (var time = new GameTime(backend)) {
            Ticker ticker = time.call(() -> Ticker.every(ofMillis(100)));
            var ticks = time.start(() -> List.of(ticker.receive(), ticker.receive(), ticker.receive()));
            time.advanceTo(30);
            time.run(() -> ticker.reset(ofMillis(7)));
            time.advanceTo(37);
            time.run(ticker::stop);
            time.advanceTo(500);
            time.run(() -> ticker.reset(ofMillis(11)));
            time.advanceTo(511);
            time.advanceTo(522);
            assertThat(ticks).isCompletedWithValue(List.of(GameTime.at(37), GameTime.at(511), GameTime.at(522)));
        }
    }

    @OnCarrierBackends
    void aTimerStaysOnItsCreatorsClockForAnOrdinaryThread(Backend backend) {
        try (var time = new GameTime(backend)) {
            Timer timer = time.call(() -> Timer.after(ofMillis(1)));
            assertThat(timer.receiveWithin(ofMillis(5))).isNull();
            assertThat(selectWithin(ofMillis(5), timer.receiving())).isEqualTo(NONE);
            time.advanceTo(1);
            assertThat(timer.receive()).isEqualTo(GameTime.at(1));
        }
    }
}
