package dev.weft.chan;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.sync.Answer.ask;
import static dev.weft.sync.Answer.parkAsking;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.sync.Actor;
import dev.weft.sync.Answer;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ChanTest {
    @Everywhere
    void anUnbufferedSendCompletesOnlyWhenItsValueIsTaken(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered();
            var sender = Actor.parked(() -> channel.send("sender first"));
            assertThat(channel.size()).isZero();
            assertThat(channel.capacity()).isZero();
            assertThat(channel.receive()).isEqualTo("sender first");
            sender.join();

            var receiver = parkAsking(channel::receive);
            channel.send("receiver first");
            assertThat(receiver.value()).isEqualTo("receiver first");
        });
    }

    @Everywhere
    void aBufferTakesExactlyItsCapacityAndThenParksTheSender(Stage stage) {
        stage.run(() -> {
            for (int capacity : new int[] {0, 1, 3, 256, 257, 1000}) {
                var channel = Chan.<Integer>buffered(capacity);
                for (int i = 0; i < capacity; i++) channel.send(i);
                var sender = Actor.parked(() -> channel.send(capacity));
                assertThat(channel.size()).isEqualTo(capacity);
                assertThat(channel.capacity()).isEqualTo(capacity);
                for (int i = 0; i <= capacity; i++)
                    assertThat(channel.receive()).isEqualTo(i);
                sender.join();
            }
        });
    }

    @Test
    void aNegativeCapacityIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Chan.buffered(-1))
                .withMessageContainingAll("-1", "Chan.unbounded()");
    }

    @Everywhere
    void hugeAndUnboundedBuffersGrowAsNeededAndKeepTheOrder(Stage stage) {
        stage.run(() -> {
            for (var channel : List.of(Chan.<Integer>unbounded(), Chan.<Integer>buffered(Integer.MAX_VALUE - 1))) {
                var received = new ArrayList<Integer>();
                for (int i = 0; i < 100_000; i++) {
                    channel.send(i);
                    if (i % 7 == 0) received.add(channel.receive());
                }
                while (channel.size() > 0) received.add(channel.receive());
                assertThat(received)
                        .isEqualTo(IntStream.range(0, 100_000).boxed().toList());

                var receiver = parkAsking(() -> List.of(channel.receive(), channel.receive()));
                channel.send(1);
                channel.send(2);
                assertThat(receiver.value()).containsExactly(1, 2);
            }
            assertThat(Chan.unbounded().capacity()).isEqualTo(Integer.MAX_VALUE);
        });
    }

    @Everywhere
    void eachValueIsReceivedOnceAndInItsSendersOrder(Stage stage) {
        int each = 300;
        stage.run(() -> {
            for (int capacity : new int[] {0, 1, 16}) {
                var channel = Chan.<Integer>buffered(capacity);
                var senders = IntStream.range(0, 3)
                        .mapToObj(id ->
                                Actor.start(() -> IntStream.range(0, each).forEach(i -> channel.send(id * each + i))))
                        .toList();
                var receivers = IntStream.range(0, 3)
                        .mapToObj(_ -> ask(() -> drain(channel)))
                        .toList();
                senders.forEach(Actor::join);
                channel.close();
                var all = new ArrayList<Integer>();
                for (var receiver : receivers) {
                    List<Integer> seen = receiver.value();
                    for (int id : new int[] {0, 1, 2}) {
                        assertThat(seen.stream()
                                        .filter(value -> value / each == id)
                                        .toList())
                                .isSorted();
                    }
                    all.addAll(seen);
                }
                Collections.sort(all);
                assertThat(all).isEqualTo(IntStream.range(0, 3 * each).boxed().toList());
            }
        });
    }

    @Everywhere
    void parkedReceiversAreServedInOrderAndOwnTheValueAtOnce(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<Integer>buffered(4);
            var receivers = IntStream.range(0, 3)
                    .mapToObj(_ -> parkAsking(channel::receive))
                    .toList();
            for (int i = 0; i < 3; i++) {
                channel.send(i);
                assertThat(channel.size()).isZero();
                assertThat(channel.tryReceive()).isNull();
            }
            assertThat(receivers.stream().map(Answer::value)).containsExactly(0, 1, 2);
        });
    }

    @Everywhere
    void aReceiveFromAFullBufferAdmitsTheFirstParkedSenderInTheSameStep(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>buffered(2);
            channel.send("a");
            channel.send("b");
            var first = Actor.parked(() -> channel.send("c"));
            var second = Actor.parked(() -> channel.send("d"));
            assertThat(channel.receive()).isEqualTo("a");
            assertThat(channel.size()).isEqualTo(2);
            assertThat(channel.trySend("x")).isFalse();
            first.join();
            assertThat(List.of(channel.receive(), channel.receive(), channel.receive()))
                    .containsExactly("b", "c", "d");
            second.join();
        });
    }

    @Everywhere
    void aTrySucceedsExactlyWhenTheBlockingFormWouldNotPark(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered();
            assertThat(channel.trySend("alone")).isFalse();
            assertThat(channel.tryReceive()).isNull();
            var receiver = parkAsking(channel::receive);
            assertThat(channel.trySend("a")).isTrue();
            assertThat(receiver.value()).isEqualTo("a");
            var sender = Actor.parked(() -> channel.send("b"));
            assertThat(channel.tryReceive()).isEqualTo("b");
            sender.join();

            var buffered = Chan.<String>buffered(1);
            assertThat(buffered.trySend("c")).isTrue();
            assertThat(buffered.trySend("d")).isFalse();
            assertThat(buffered.tryReceive()).isEqualTo("c");
            assertThat(buffered.tryReceive()).isNull();
        });
    }

    @Everywhere
    void twoSidesThatOnlyTryNeverMeet(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<Integer>unbuffered();
            var sender = ask(() -> IntStream.range(0, 20_000).anyMatch(channel::trySend));
            assertThat(IntStream.range(0, 20_000).anyMatch(_ -> channel.tryReceive() != null))
                    .isFalse();
            assertThat(sender.value()).isFalse();
        });
    }

    @Everywhere
    void aNilChannelIsNeverReady(Stage stage) {
        stage.run(() -> {
            var nil = Chan.<String>nil();
            var sender = Actor.parked(() -> nil.send("a"));
            var receiver = parkAsking(nil::receive);
            assertThat(nil.trySend("b")).isFalse();
            assertThat(nil.tryReceive()).isNull();
            assertThat(nil.sendWithin("c", ofMillis(1))).isFalse();
            assertThat(nil.receiveWithin(ofMillis(1))).isNull();
            assertThatIllegalStateException().isThrownBy(nil::close).withMessageContaining("nil");
            assertThat(nil.size()).isZero();
            assertThat(nil.capacity()).isZero();
            sender.cancelAndJoin();
            receiver.cancelAndJoin();
        });
    }

    @Everywhere
    void nullIsRefusedByEveryFormOfSendAndDisturbsNoReceiver(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered().named("jobs");
            var receiver = parkAsking(channel::receive);
            List<Runnable> sends = List.of(
                    () -> channel.send(null),
                    () -> channel.trySend(null),
                    () -> channel.sendWithin(null, ofHours(1)),
                    () -> channel.sending(null),
                    () -> channel.sending().set(null));
            for (Runnable send : sends) {
                assertThatNullPointerException().isThrownBy(send::run).withMessageContaining("Chan \"jobs\"");
            }
            assertThatNullPointerException()
                    .isThrownBy(() -> channel.sendWithin("x", null))
                    .withMessageContaining("timeout");
            channel.send("a");
            assertThat(receiver.value()).isEqualTo("a");
        });
    }

    @Everywhere
    void sendersThatGiveUpDeliverNothingAndTheOthersKeepTheirOrder(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<Integer>unbuffered();
            var senders = IntStream.range(0, 5)
                    .mapToObj(i -> Actor.parked(() -> channel.send(i)))
                    .toList();
            assertThat(channel.sendWithin(9, ofMillis(2))).isFalse();
            for (int i : new int[] {2, 0, 4}) senders.get(i).cancelAndJoin();
            assertThat(List.of(channel.receive(), channel.receive())).containsExactly(1, 3);
            assertThat(channel.tryReceive()).isNull();
        });
    }

    @Everywhere
    void receiversThatGiveUpConsumeNothingAndTheOthersKeepTheirOrder(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>buffered(1);
            var receivers = IntStream.range(0, 5)
                    .mapToObj(_ -> parkAsking(channel::receive))
                    .toList();
            assertThat(channel.receiveWithin(ofMillis(2))).isNull();
            for (int i : new int[] {2, 0, 4}) receivers.get(i).cancelAndJoin();
            List.of("a", "b", "c").forEach(channel::send);
            assertThat(receivers.get(1).value()).isEqualTo("a");
            assertThat(receivers.get(3).value()).isEqualTo("b");
            assertThat(channel.receive()).isEqualTo("c");
        });
    }

    @Everywhere
    void aTimeoutOfZeroOrLessIsATry(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>buffered(1);
            for (Duration timeout : List.of(Duration.ZERO, ofNanos(-1), ofSeconds(Long.MIN_VALUE))) {
                assertThat(channel.receiveWithin(timeout)).isNull();
                assertThat(channel.sendWithin("a", timeout)).isTrue();
                assertThat(channel.sendWithin("b", timeout)).isFalse();
                assertThat(channel.receiveWithin(timeout)).isEqualTo("a");
            }
        });
    }

    @Everywhere
    void theLongestTimeoutsDoNotWrapIntoThePast(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered();
            for (Duration timeout : List.of(ofSeconds(Long.MAX_VALUE, 999_999_999), ofNanos(Long.MAX_VALUE - 1))) {
                var receiver = parkAsking(() -> channel.receiveWithin(timeout));
                channel.send("a");
                assertThat(receiver.value()).isEqualTo("a");
                var sender = parkAsking(() -> channel.sendWithin("b", timeout));
                assertThat(channel.receive()).isEqualTo("b");
                assertThat(sender.value()).isTrue();
            }
        });
    }

    @Everywhere
    void aHandOffThatWonSurvivesALaterCancel(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<String>unbuffered();
            var receiver = parkAsking(channel::receive);
            channel.send("kept");
            receiver.cancel();
            assertThat(receiver.value()).isEqualTo("kept");
        });
    }

    @OnEveryBackend
    void aCancelledTaskCanStillTryAndCloseButNotBlock(Backend backend) {
        Runs.run(backend, () -> {
            var channel = Chan.<String>buffered(2);
            go(() -> {
                        Task.current().cancel();
                        assertThat(channel.trySend("a")).isTrue();
                        assertThatThrownBy(() -> channel.send("b")).isInstanceOf(CancellationException.class);
                        assertThatThrownBy(channel::receive).isInstanceOf(CancellationException.class);
                        assertThat(channel.tryReceive()).isEqualTo("a");
                        channel.close();
                    })
                    .join();
            assertThat(channel.receiveOrNull()).isNull();
        });
    }

    @OnEveryBackend
    void aLoopThatNeverNeedsToParkStillLetsASleeperCancelIt(Backend backend) {
        Runs.run(backend, () -> {
            var channel = Chan.<Integer>buffered(1);
            var ended = new AtomicReference<Throwable>();
            Task busy = go(() -> ended.set(catchThrowable(() -> {
                for (int i = 0; ; i = channel.receive()) channel.send(i);
            })));
            sleep(ofMillis(10));
            busy.cancel();
            busy.join();
            assertThat(ended.get()).isInstanceOf(CancellationException.class);
        });
    }

    @OnEveryBackend
    void tasksAndAnOrdinaryThreadExchangeValues(Backend backend) {
        Runs.run(backend, () -> {
            var requests = Chan.<Integer>unbuffered();
            var replies = Chan.<Integer>unbuffered();
            Thread.ofPlatform().daemon().start(() -> requests.forEach(value -> replies.send(2 * value)));
            for (int i = 0; i < 200; i++) {
                requests.send(i);
                assertThat(replies.receive()).isEqualTo(2 * i);
            }
            requests.close();
        });
    }

    static <T> List<T> drain(ReceiveChan<T> channel) {
        var values = new ArrayList<T>();
        channel.forEach(values::add);
        return values;
    }
}
