package dev.weft.chan;

import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.sync.Answer.ask;
import static dev.weft.sync.Answer.parkAsking;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.ValueBody;
import dev.weft.spi.WaitQueue;
import dev.weft.sync.Actor;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class SelectTest {
    @Everywhere
    void exactlyOneCaseTakesEffectWhenCounterpartsReachSeveralAtOnce(Stage stage) {
        stage.run(() -> {
            var left = Chan.<Integer>unbuffered();
            var right = Chan.<Integer>unbuffered();
            var fromLeft = ask(() -> ChanTest.drain(left));
            var fromRight = ask(() -> ChanTest.drain(right));
            List<List<Integer>> sent = List.of(new ArrayList<>(), new ArrayList<>());
            for (int i = 0; i < 1000; i++)
                sent.get(select(left.sending(i), right.sending(i))).add(i);
            left.close();
            right.close();
            assertThat(List.of(fromLeft.value(), fromRight.value())).isEqualTo(sent);
        });
    }

    @Everywhere
    void losingCasesSendAndConsumeNothing(Stage stage) {
        stage.run(() -> {
            for (int i = 0; i < 30; i++) {
                var full = Chan.<String>buffered(1);
                var empty = Chan.<String>buffered(1);
                full.send("x");
                int winner = select(full.receiving(), empty.sending("y"));
                assertThat(List.of(full.size(), empty.size())).containsExactly(winner, winner);
            }
        });
    }

    @Everywhere
    void readyCasesAreEquallyLikelyWhereverTheyStand(Stage stage) {
        stage.run(() -> {
            int[] wins = countWins(10_000, idle(), idle(), ready(), ready());
            assertThat(wins[2]).isBetween(4_500, 5_500);
            assertThat(wins[2] + wins[3]).isEqualTo(10_000);
            for (int count : countWins(30_000, ready(), ready(), ready()))
                assertThat(count).isBetween(9_300, 10_700);
            wins = countWins(30_000, ready(), idle(), ready(), ready());
            for (int i : new int[] {0, 2, 3}) assertThat(wins[i]).isBetween(9_300, 10_700);
        });
    }

    @Everywhere
    void theDefaultIsNeverTakenWhileSomeCaseIsAlwaysReady(Stage stage) {
        stage.run(() -> {
            var a = Chan.<Integer>buffered(1);
            var b = Chan.<Integer>buffered(1);
            var turns = Chan.<Boolean>unbuffered();
            var mover = Actor.start(() -> turns.forEach(_ -> {
                b.send(1);
                a.tryReceive();
                turns.send(true);
            }));
            for (int i = 0; i < 500; i++) {
                a.send(1);
                turns.send(true);
                assertThat(selectNow(b.receiving(), a.receiving())).isNotEqualTo(NONE);
                turns.receive();
                b.tryReceive();
            }
            turns.close();
            mover.join();
        });
    }

    @Everywhere
    void withNoCaseThatCanBeReadyItTakesTheDefaultOrParksUntilCancelled(Stage stage) {
        stage.run(() -> {
            var nil = Chan.<String>nil();
            Case off = ready();
            off.enable(false);
            for (Case[] cases :
                    List.of(new Case[0], new Case[] {nil.receiving(), nil.sending("x")}, new Case[] {off})) {
                assertThat(selectNow(cases)).isEqualTo(NONE);
                assertThat(selectWithin(Duration.ZERO, cases)).isEqualTo(NONE);
                assertThat(selectWithin(ofMillis(1), cases)).isEqualTo(NONE);
                parkAsking(() -> select(cases)).cancelAndJoin();
            }
            off.enable(true);
            assertThat(select(nil.receiving(), off)).isOne();
        });
    }

    @Everywhere
    void aReceiveOnAClosedChannelWinsAndSaysSo(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>buffered(1);
            var receive = channel.receiving();
            var parked = parkAsking(() -> select(idle(), receive));
            channel.close();
            assertThat(parked.value()).isOne();
            assertThat(receive.ok()).isFalse();
            assertThat(selectNow(receive)).isZero();
            assertThat(receive.won()).isTrue();
            assertThat(receive.ok()).isFalse();
            assertThatThrownBy(receive::value).isInstanceOf(ChannelClosedException.class);
        });
    }

    @Everywhere
    void aSendOnAClosedChannelIsReadyAndThrowsWhenChosen(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered();
            var send = channel.sending("x");
            var parked = parkAsking(() -> select(idle(), send));
            channel.close();
            assertThat(parked.thrown()).isInstanceOf(ChannelClosedException.class);
            assertThatThrownBy(() -> selectNow(send)).isInstanceOf(ChannelClosedException.class);
            assertThat(send.won()).isFalse();
            Case other = ready();
            long throwing = IntStream.range(0, 400)
                    .filter(_ -> catchThrowable(() -> select(send, other)) != null)
                    .count();
            assertThat(throwing).isBetween(130L, 270L);
        });
    }

    @Everywhere
    void aParkedSelectBelongsToTheFirstCounterpart(Stage stage) {
        stage.run(() -> {
            var a = Chan.<String>unbuffered();
            var b = Chan.<String>unbuffered();
            var c = Chan.<String>unbuffered();
            var fromA = a.receiving();
            var selector = parkAsking(() -> select(fromA, b.receiving(), c.receiving()));
            var behind = parkAsking(b::receive);
            assertThat(a.trySend("first")).isTrue();
            assertThat(b.trySend("second")).isTrue();
            assertThat(c.trySend("third")).isFalse();
            assertThat(selector.value()).isZero();
            assertThat(fromA.value()).isEqualTo("first");
            assertThat(behind.value()).isEqualTo("second");
        });
    }

    @Everywhere
    void aSelectNeverPairsWithItselfButTwoPairWithEachOther(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered();
            assertThat(selectWithin(ofMillis(1), channel.sending("x"), channel.receiving()))
                    .isEqualTo(NONE);
            ValueBody<String, RuntimeException> sendOrReceive = () -> {
                var receive = channel.receiving();
                return select(channel.sending("received"), receive) == 0 ? "sent" : receive.value();
            };
            var first = parkAsking(sendOrReceive);
            assertThat(List.of(sendOrReceive.call(), first.value())).containsExactlyInAnyOrder("sent", "received");
        });
    }

    @Everywhere
    void mirrorImageSelectsAgreeOnEveryRound(Stage stage) {
        stage.run(() -> {
            var a = Chan.<Integer>unbuffered();
            var b = Chan.<Integer>unbuffered();
            var mirror = ask(() -> countWins(1000, b.sending(1), a.receiving(), idle()));
            int[] wins = countWins(1000, idle(), a.sending(1), b.receiving());
            assertThat(mirror.value()).containsExactly(wins[2], wins[1], 0);
        });
    }

    @Everywhere
    void oneChannelMayStandInSeveralCases(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered();
            var first = channel.receiving();
            var second = channel.receiving();
            var selector = parkAsking(() -> select(first, idle(), second));
            var behind = parkAsking(channel::receive);
            channel.send("a");
            assertThat((selector.value() == 0 ? first : second).value()).isEqualTo("a");
            assertThat(first.won()).isNotEqualTo(second.won());
            channel.send("b");
            assertThat(behind.value()).isEqualTo("b");
        });
    }

    @Everywhere
    void howeverASelectEndsItLeavesNothingQueued(Stage stage) {
        stage.run(() -> {
            var bystander = Chan.<String>unbuffered();
            var decider = Chan.<String>unbuffered();
            Case[] cases = {bystander.receiving(), bystander.sending("x"), decider.sending("y")};
            List<Runnable> endings = List.of(
                    () -> assertThat(selectWithin(ofMillis(1), cases)).isEqualTo(NONE),
                    () -> parkAsking(() -> select(cases)).cancelAndJoin(),
                    () -> {
                        var selector = parkAsking(() -> select(cases));
                        decider.receive();
                        assertThat(selector.value()).isEqualTo(2);
                    },
                    () -> {
                        var selector = parkAsking(() -> select(cases));
                        decider.close();
                        assertThat(selector.thrown()).isInstanceOf(ChannelClosedException.class);
                    });
            for (Runnable ending : endings) {
                ending.run();
                assertThat(List.of(bystander.senders, bystander.receivers, decider.senders))
                        .allMatch(WaitQueue::isEmpty);
            }
        });
    }

    @Everywhere
    void tenThousandCasesWork(Stage stage) {
        stage.run(() -> {
            var channels = new ArrayList<>(Stream.generate(() -> Chan.<Integer>buffered(1))
                    .limit(10_000)
                    .toList());
            Collections.reverse(channels);
            Case[] cases = channels.stream().map(Chan::receiving).toArray(Case[]::new);
            for (int index : new int[] {9_999, 0, 1234}) {
                var selector = parkAsking(() -> select(cases));
                channels.get(index).send(1);
                assertThat(selector.value()).isEqualTo(index);
                channels.get(index).send(2);
                assertThat(select(cases)).isEqualTo(index);
            }
            assertThat(selectNow(cases)).isEqualTo(NONE);
        });
    }

    static int[] countWins(int rounds, Case... cases) {
        int[] wins = new int[cases.length];
        for (int i = 0; i < rounds; i++) wins[select(cases)]++;
        return wins;
    }

    static Case idle() {
        return Chan.unbuffered().receiving();
    }

    static Case ready() {
        var channel = Chan.unbuffered();
        channel.close();
        return channel.receiving();
    }
}
