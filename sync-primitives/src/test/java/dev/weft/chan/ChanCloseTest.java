package dev.weft.chan;

import static dev.weft.sync.Answer.parkAsking;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.sync.Actor;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ChanCloseTest {
    @Everywhere
    void bufferedValuesOutlastTheCloseAndThenEveryReceiveSaysClosed(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>buffered(5).named("jobs");
            List.of("a", "b", "c", "d", "e").forEach(channel::send);
            channel.close();
            assertThat(channel.receive()).isEqualTo("a");
            assertThat(channel.tryReceive()).isEqualTo("b");
            assertThat(channel.receiveWithin(ofHours(1))).isEqualTo("c");
            assertThat(ChanTest.drain(channel)).containsExactly("d", "e");
            assertClosed(channel::receive);
            assertClosed(channel::tryReceive);
            assertClosed(() -> channel.receiveWithin(ofHours(1)));
            assertClosed(() -> channel.receiveWithin(Duration.ZERO));
            assertThat(channel.receiveOrNull()).isNull();
        });
    }

    @Test
    void anIteratorTakesOneValueHoweverOftenItIsAsked() {
        var channel = Chan.<String>buffered(2);
        channel.send("a");
        channel.send("b");
        channel.close();
        Iterator<String> values = channel.iterator();
        assertThat(values.hasNext()).isTrue();
        assertThat(values.hasNext()).isTrue();
        assertThat(channel.size()).isOne();
        assertThat(List.of(values.next(), values.next())).containsExactly("a", "b");
        assertThat(values.hasNext()).isFalse();
        assertThatThrownBy(values::next).isInstanceOf(NoSuchElementException.class);
    }

    @Everywhere
    void aTryReceiveRacingWithCloseAndReceiveNeverFindsTheChannelEmpty(Stage stage) {
        stage.run(() -> {
            var rounds = Chan.<Chan<String>>unbuffered();
            var rival = Actor.start(() -> rounds.forEach(channel -> {
                channel.close();
                channel.receiveOrNull();
            }));
            for (int i = 0; i < 500; i++) {
                var channel = Chan.<String>buffered(1);
                channel.send("x");
                rounds.send(channel);
                try {
                    assertThat(channel.tryReceive()).isEqualTo("x");
                } catch (ChannelClosedException _) {
                    assertThat(channel.size()).isZero();
                }
            }
            rounds.close();
            rival.join();
        });
    }

    @Everywhere
    void closeWakesEveryReceiverButOneThatWasHandedAValueKeepsIt(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered();
            var served = parkAsking(channel::receive);
            var plain = parkAsking(channel::receive);
            var timed = parkAsking(() -> channel.receiveWithin(ofHours(1)));
            var quiet = parkAsking(channel::receiveOrNull);
            channel.send("last");
            channel.close();
            assertThat(served.value()).isEqualTo("last");
            assertThat(plain.thrown()).isInstanceOf(ChannelClosedException.class);
            assertThat(timed.thrown()).isInstanceOf(ChannelClosedException.class);
            assertThat(quiet.value()).isNull();
        });
    }

    @Everywhere
    void closeMakesParkedSendersThrowAndDropsTheirValues(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>buffered(1);
            channel.send("x");
            var plain = Actor.parked(() -> channel.send("y"));
            var timed = parkAsking(() -> channel.sendWithin("z", ofHours(1)));
            channel.close();
            assertThat(ChanTest.drain(channel)).containsExactly("x");
            assertThat(plain.thrown()).isInstanceOf(ChannelClosedException.class);
            assertThat(timed.thrown()).isInstanceOf(ChannelClosedException.class);
        });
    }

    @Everywhere
    void aRefusedValueDoesNotResurfaceInTheSendersNextWait(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered().named("jobs");
            var sender = parkAsking(() -> {
                assertClosed(() -> channel.send("refused"));
                return Chan.unbuffered().receiveWithin(ofMillis(1));
            });
            channel.close();
            assertThat(sender.value()).isNull();
        });
    }

    @Everywhere
    void sendingOrClosingAfterCloseThrowsAndKeepsTheBuffer(Stage stage) {
        stage.run(() -> {
            for (int capacity : new int[] {1, 2}) {
                var channel = Chan.<String>buffered(capacity).named("jobs");
                channel.send("kept");
                channel.close();
                assertClosed(() -> channel.send("x"));
                assertClosed(() -> channel.trySend("x"));
                assertClosed(() -> channel.sendWithin("x", ofHours(1)));
                assertClosed(() -> channel.sendWithin("x", Duration.ZERO));
                assertClosed(channel::close);
                assertThat(ChanTest.drain(channel)).containsExactly("kept");
            }
        });
    }

    @Everywhere
    void aSendThatRacesWithCloseAlwaysThrows(Stage stage) {
        stage.run(() -> raceSendWithClose(Actor::start));
    }

    @OnEveryBackend
    void anOrdinaryThreadsSendThatRacesWithATasksCloseAlwaysThrows(Backend backend) {
        Runs.run(backend, () -> raceSendWithClose(Actor::outsider));
    }

    private static void raceSendWithClose(Function<Body<?>, Actor> starter) {
        var rounds = Chan.<Chan<Integer>>unbuffered();
        var sender = starter.apply(() -> rounds.forEach(channel -> {
            channel.send(1);
            assertClosed(() -> channel.send(2));
        }));
        for (int i = 0; i < 200; i++) {
            var channel = Chan.<Integer>unbuffered().named("jobs");
            rounds.send(channel);
            assertThat(channel.receive()).isOne();
            channel.close();
        }
        rounds.close();
        sender.join();
    }

    private static void assertClosed(Runnable operation) {
        assertThatExceptionOfType(ChannelClosedException.class)
                .isThrownBy(operation::run)
                .withMessageContaining("Chan \"jobs\"");
    }
}
