package dev.weft.chan;

import dev.weft.spi.Outcome;
import dev.weft.spi.WaitNode;
import org.jspecify.annotations.Nullable;

/** A receive, as a select sees it. */
final class ChanReceive extends QueuedSelectable {
    final Chan<?> channel;

    ChanReceive(Chan<?> channel) {
        super(channel.guard, channel.receivers, Chan.RECEIVE);
        this.channel = channel;
    }

    @Override
    public boolean mayBeReady() {
        return channel.size > 0 || !channel.senders.isEmpty() || channel.closed;
    }

    @Override
    public @Nullable Outcome tryNow(WaitNode node) {
        WaitNode sender = channel.senders.claimFirst(Outcome.WOKEN);
        Object value = channel.nextValue(sender);
        if (value == null) return channel.closed ? Outcome.CLOSED : null;
        node.value(value);
        if (sender != null) node.readyLater(sender);
        return Outcome.WOKEN;
    }

    @Override
    public void enqueue(WaitNode node) {
        channel.queueReceiver(node);
    }
}
