package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.test.primitives.Attempt.Ending.CANCELLED;
import static dev.weft.test.primitives.Attempt.Ending.SUCCEEDED;
import static dev.weft.test.primitives.Races.TICK;
import static dev.weft.test.primitives.Races.endingsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.chan.Chan;
import dev.weft.chan.ChannelClosedException;
import dev.weft.test.primitives.Attempt.Ending;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChanRacesTest {
    enum Kind {
        UNBUFFERED,
        BUFFERED,
        UNBOUNDED;

        Chan<String> make() {
            return switch (this) {
                case UNBUFFERED -> Chan.unbuffered();
                case BUFFERED -> Chan.buffered(1);
                case UNBOUNDED -> Chan.unbounded();
            };
        }
    }

    @ParameterizedTest
    @EnumSource
    void aReceiverThatGivesUpLeavesTheValueToTheNext(Kind kind) {
        var endings = endingsOf(() -> {
            var chan = kind.make();
            var received = new ArrayList<String>();
            var receiver = new Attempt(() -> {
                String value = chan.receiveWithin(TICK);
                return value != null && received.add(value);
            });
            go("sender", () -> {
                chan.send("a");
                chan.send("b");
            });
            received.add(chan.receive());
            if (!receiver.succeeded()) received.add(chan.receive());

            assertThat(received.stream().sorted().toList()).isEqualTo(List.of("a", "b"));
            assertThat(chan.size()).isZero();
            return receiver.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @ParameterizedTest
    @EnumSource
    void aValueIsDeliveredExactlyIfItsSendSucceeded(Kind kind) {
        var endings = endingsOf(() -> {
            var chan = kind.make();
            var sender = new Attempt(() -> chan.sendWithin("a", TICK));
            go("patient sender", () -> chan.send("b"));
            var received = new TreeSet<>(Set.of(chan.receive()));
            if (sender.succeeded()) received.add(chan.receive());

            assertThat(received).isEqualTo(sender.succeeded() ? Set.of("a", "b") : Set.of("b"));
            assertThat(chan.tryReceive()).isNull();
            return sender.ending();
        });

        assertThat(endings).isEqualTo(kind == Kind.UNBOUNDED ? Set.of(SUCCEEDED, CANCELLED) : Set.of(Ending.values()));
    }

    @ParameterizedTest
    @EnumSource
    void eachSendersValuesArriveOnceAndInOrder(Kind kind) {
        var orders = endingsOf(() -> {
            var chan = kind.make();
            go(() -> List.of("a", "b").forEach(chan::send));
            go(() -> List.of("1", "2").forEach(chan::send));
            return chan.receive() + chan.receive() + chan.receive() + chan.receive();
        });

        assertThat(orders).containsExactlyInAnyOrder("ab12", "a1b2", "a12b", "1ab2", "1a2b", "12ab");
    }

    @Test
    void aSendThatRacesWithTheReceiversCloseAlwaysThrows() {
        var endings = endingsOf(() -> {
            var chan = Chan.<String>unbuffered();
            go("receiver", () -> {
                chan.receive();
                chan.close();
            });
            return List.of(sendUnlessClosed(chan, "first"), sendUnlessClosed(chan, "second"));
        });

        assertThat(endings).containsExactly(List.of(true, false));
    }

    @ParameterizedTest
    @EnumSource
    void aCloseKeepsWhatWasSentAndDropsWhatWasRefused(Kind kind) {
        var deliveries = endingsOf(() -> {
            var chan = kind.make();
            var sent = new ArrayList<String>();
            var sender = go("sender", () -> {
                for (String value : List.of("a", "b")) if (sendUnlessClosed(chan, value)) sent.add(value);
            });
            go("closer", chan::close);
            var received = new ArrayList<String>();
            chan.forEach(received::add);
            sender.join();

            assertThat(received).isEqualTo(sent);
            return String.join("", received);
        });

        assertThat(deliveries).containsExactlyInAnyOrder("", "a", "ab");
    }

    @Test
    void aCloseWakesAReceiverBehindOneThatGivesUp() {
        var endings = endingsOf(() -> {
            var chan = Chan.<String>unbuffered();
            var receiver = new Attempt(() -> {
                try {
                    assertThat(chan.receiveWithin(TICK)).isNull();
                    return false;
                } catch (ChannelClosedException _) {
                    return true;
                }
            });
            go("closer", chan::close);

            assertThat(chan.receiveOrNull()).isNull();
            return receiver.ending();
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    private static boolean sendUnlessClosed(Chan<String> chan, String value) {
        try {
            chan.send(value);
            return true;
        } catch (ChannelClosedException _) {
            return false;
        }
    }
}
