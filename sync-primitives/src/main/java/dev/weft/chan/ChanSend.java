package dev.weft.chan;

import dev.weft.spi.Outcome;
import dev.weft.spi.WaitNode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A send, as a select sees it. */
final class ChanSend extends QueuedSelectable {
    private final Chan<?> channel;
    private @Nullable Object offered;

    ChanSend(Chan<?> channel) {
        super(channel.guard, channel.senders, Chan.SEND);
        this.channel = channel;
    }

    void offer(Object value) {
        channel.requireValue(value);
        offered = value;
    }

    @Override
    public boolean mayBeReady() {
        return channel.size < channel.capacity || !channel.receivers.isEmpty() || channel.closed;
    }

    @Override
    public @Nullable Outcome tryNow(WaitNode node) {
        if (channel.closed) return Outcome.CLOSED;
        Object value = Objects.requireNonNull(offered);
        WaitNode receiver = channel.handToReceiver(value);
        if (receiver != null) node.readyLater(receiver);
        else if (channel.size < channel.capacity) channel.push(value);
        else return null;
        return Outcome.WOKEN;
    }

    @Override
    public void enqueue(WaitNode node) {
        channel.queueSender(node, Objects.requireNonNull(offered));
    }
}
