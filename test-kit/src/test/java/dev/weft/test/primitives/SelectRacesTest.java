package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.test.primitives.Races.TICK;
import static dev.weft.test.primitives.Races.endingsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.chan.Chan;
import dev.weft.chan.ChannelClosedException;
import dev.weft.chan.Signal;
import dev.weft.chan.Timer;
import dev.weft.scope.Context;
import dev.weft.test.primitives.Attempt.Ending;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SelectRacesTest {
    @Test
    void aSelectTakesOneOfTwoOffersOrNoneIfItGivesUp() {
        var endings = endingsOf(() -> {
            var left = Chan.<String>unbuffered();
            var right = Chan.<String>buffered(1);
            var fromLeft = left.receiving();
            var fromRight = right.receiving();
            var selector = new Attempt(() -> selectWithin(TICK, fromLeft, fromRight) != NONE);
            go("left sender", () -> left.send("left"));
            right.send("right");
            Ending ending = selector.ending();

            assertThat(fromLeft.won() ? fromLeft.value() : left.receive()).isEqualTo("left");
            assertThat(fromRight.won() ? fromRight.value() : right.receive()).isEqualTo("right");
            assertThat(right.size()).isZero();
            return ending + (fromLeft.won() ? " left" : "") + (fromRight.won() ? " right" : "");
        });

        assertThat(endings).containsExactlyInAnyOrder("SUCCEEDED left", "SUCCEEDED right", "TIMED_OUT", "CANCELLED");
    }

    @Test
    void onlyTheSendCaseThatWonDelivers() {
        var endings = endingsOf(() -> {
            var left = Chan.<String>unbuffered();
            var right = Chan.<String>unbuffered();
            var selector = new Attempt(() -> selectWithin(TICK, left.sending("left"), right.sending("right")) != NONE);
            var received = Stream.of(left.tryReceive(), right.receiveWithin(TICK))
                    .filter(Objects::nonNull)
                    .toList();
            return selector.ending() + " " + received;
        });

        assertThat(endings)
                .containsExactlyInAnyOrder("SUCCEEDED [left]", "SUCCEEDED [right]", "TIMED_OUT []", "CANCELLED []");
    }

    @Test
    void mirrorImageSelectsAgreeOnOneChannel() {
        var endings = endingsOf(() -> {
            var east = Chan.<String>unbuffered();
            var west = Chan.<String>unbuffered();
            var theirs = new AtomicInteger();
            var other = go(() -> theirs.set(select(east.receiving(), west.sending("w"))));
            int ours = select(east.sending("e"), west.receiving());
            other.join();
            return List.of(ours, theirs.get());
        });

        assertThat(endings).containsExactlyInAnyOrder(List.of(0, 0), List.of(1, 1));
    }

    @Test
    void aSelectOnBothEndsOfAChannelPairsWithAnotherAndNeverWithItself() {
        var endings = endingsOf(() -> {
            var chan = Chan.<String>unbuffered();
            var theirs = chan.receiving();
            var ours = chan.receiving();
            var other = new Attempt(() -> selectWithin(TICK, chan.sending("theirs"), theirs) != NONE);
            selectWithin(TICK, chan.sending("ours"), ours);
            return other.ending()
                    + (ours.won() ? ", we got " + ours.value() : "")
                    + (theirs.won() ? ", they got " + theirs.value() : "");
        });

        assertThat(endings)
                .containsExactlyInAnyOrder(
                        "SUCCEEDED, we got theirs", "SUCCEEDED, they got ours", "TIMED_OUT", "CANCELLED");
    }

    @Test
    void aValueStaysInItsChannelWhenATimerASignalOrAContextWins() {
        var winners = endingsOf(() -> {
            var chan = Chan.<String>buffered(1);
            var signal = new Signal();
            var context = Context.background().withTimeout(TICK);
            var sender = go("sender", () -> chan.send("a"));
            go("firer", signal::fire);
            int winner = select(chan.receiving(), Timer.after(TICK).receiving(), signal.awaiting(), context.awaiting());
            sender.join();

            assertThat(chan.size()).isEqualTo(winner == 0 ? 0 : 1);
            return winner;
        });

        assertThat(winners).containsExactlyInAnyOrder(0, 1, 2, 3);
    }

    @Test
    void aSendCaseThatMeetsACloseTakesNothingFromTheOtherCase() {
        var endings = endingsOf(() -> {
            var closing = Chan.<String>unbuffered();
            var other = Chan.<String>unbuffered();
            var received = other.receiving();
            go("closer", closing::close);
            go("sender", () -> other.send("a"));
            try {
                select(closing.sending("never"), received);
                return "selected " + received.value();
            } catch (ChannelClosedException _) {
                return "threw, and left " + other.receive();
            }
        });

        assertThat(endings).containsExactlyInAnyOrder("selected a", "threw, and left a");
    }
}
