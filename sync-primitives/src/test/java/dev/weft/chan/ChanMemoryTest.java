package dev.weft.chan;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.sync.Actor;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import java.lang.ref.WeakReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a channel lets go of. */
class ChanMemoryTest {
    @Everywhere
    void aSenderThatACloseTurnedAwayKeepsNoHoldOnItsValue(Stage stage) {
        stage.run(() -> {
            var channel = Chan.<Object>unbuffered();
            Actor.start(() -> {
                Actor.yieldUntil(() -> hasSender(channel));
                channel.close();
            });
            WeakReference<Object> value = sendInVain(channel);
            System.gc();
            assertThat(value.refersTo(null)).isTrue();
        });
    }

    private static boolean hasSender(Chan<?> channel) {
        channel.guard.lock();
        try {
            return !channel.senders.isEmpty();
        } finally {
            channel.guard.unlock();
        }
    }

    private static WeakReference<Object> sendInVain(Chan<Object> channel) {
        var value = new Object();
        try {
            channel.send(value);
        } catch (ChannelClosedException _) {
            return new WeakReference<>(value);
        }
        throw new AssertionError("the send went through");
    }

    @Test
    void aKeptCaseHoldsNothingOfItsEarlierSelects() {
        var channel = Chan.<Object>buffered(1);
        Case.Receive<Object> receive = channel.receiving();
        channel.send(new Object());
        Select.select(receive);
        var value = new WeakReference<>(receive.value());

        Select.selectWithin(ofMillis(1), receive);

        System.gc();
        assertThat(value.refersTo(null)).isTrue();
        assertThat(receive.parkedOn).isNullOrEmpty();
    }

    @Test
    void anUnboundedChannelGivesBackTheRoomOfABurstWhenItsReceiverWaits() throws ReflectiveOperationException {
        var channel = Chan.<Integer>unbounded();
        IntStream.range(0, 100_000).forEach(channel::send);
        channel.asBlockingQueue().clear();
        assertThat(slots(channel)).isGreaterThanOrEqualTo(100_000);

        assertThat(channel.receiveWithin(ofNanos(1))).isNull();

        assertThat(slots(channel)).isZero();
        channel.send(7);
        assertThat(channel.receive()).isEqualTo(7);
    }

    private static int slots(Chan<?> channel) throws ReflectiveOperationException {
        var slots = Ring.class.getDeclaredField("slots");
        slots.setAccessible(true);
        return ((Object[]) slots.get(channel)).length;
    }
}
