package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.Weft.now;
import static dev.weft.Weft.sleep;
import static dev.weft.test.Explorer.settle;
import static dev.weft.test.primitives.Races.TICK;
import static dev.weft.test.primitives.Races.endingsOf;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.chan.Signal;
import dev.weft.chan.Ticker;
import dev.weft.chan.Timer;
import dev.weft.test.primitives.Attempt.Ending;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class SignalAndTimerRacesTest {
    @Test
    void aSignalWakesAWaiterBehindOneThatGivesUp() {
        var endings = endingsOf(() -> {
            var signal = new Signal();
            var waiter = new Attempt(() -> signal.awaitWithin(TICK));
            go("firer", signal::fire);
            signal.await();
            return waiter.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void exactlyOneOfTwoRacingFiresIsTheFirst() {
        var endings = endingsOf(() -> {
            var signal = new Signal();
            var theirs = new AtomicBoolean();
            var other = go(() -> theirs.set(signal.fire()));
            boolean ours = signal.fire();
            other.join();
            return List.of(ours, theirs.get());
        });

        assertThat(endings).containsExactlyInAnyOrder(List.of(true, false), List.of(false, true));
    }

    @Test
    void aTimersValueIsEitherReceivedOrForestalledByStop() {
        var endings = endingsOf(() -> {
            var timer = Timer.after(TICK);
            var receiver = new Attempt(() -> timer.receiveWithin(TICK) != null);
            boolean forestalled = timer.stop();

            assertThat(receiver.succeeded()).isNotEqualTo(forestalled);
            assertThat(timer.tryReceive()).isNull();
            return receiver.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aReceiverThatGivesUpLeavesATimersValueToTheNext() {
        var endings = endingsOf(() -> {
            var timer = Timer.after(TICK.multipliedBy(2));
            var receiver = new Attempt(() -> {
                if (timer.receiveWithin(TICK) == null) return false;
                assertThat(timer.reset(TICK)).as("had a second value").isFalse();
                return true;
            });
            timer.receive();
            return receiver.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void noValueOfTheOldSettingIsReceivedAfterAReset() {
        var endings = endingsOf(() -> {
            Instant start = now();
            var timer = Timer.after(TICK);
            var forestalled = new AtomicBoolean();
            var resetter = go("resetter", () -> forestalled.set(timer.reset(ofSeconds(10))));
            boolean old = timer.receive().isBefore(start.plusSeconds(10));
            resetter.join();

            assertThat(old).isNotEqualTo(forestalled.get());
            return old;
        });

        assertThat(endings).containsExactlyInAnyOrder(true, false);
    }

    @Test
    void anActionRunsExactlyIfStopCameTooLate() {
        var endings = endingsOf(() -> {
            var runs = new AtomicInteger();
            boolean forestalled = Timer.afterFunc(TICK, runs::incrementAndGet).stop();
            sleep(TICK);
            settle();
            return List.of(forestalled, runs.get());
        });

        assertThat(endings).containsExactlyInAnyOrder(List.of(true, 0), List.of(false, 1));
    }

    @Test
    void noTickGoesToTwoReceivers() {
        var endings = endingsOf(() -> {
            var ticker = Ticker.every(TICK.multipliedBy(2));
            var theirs = new AtomicReference<Instant>();
            var receiver = new Attempt(() -> {
                theirs.set(ticker.receiveWithin(TICK));
                return theirs.get() != null;
            });
            Instant ours = ticker.receive();
            Ending ending = receiver.ending();

            assertThat(ours).isNotEqualTo(theirs.get());
            return ending;
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }
}
