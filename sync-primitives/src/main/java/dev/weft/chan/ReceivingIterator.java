package dev.weft.chan;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** Go's {@code range} over a channel. */
final class ReceivingIterator<T> implements Iterator<T> {
    private final ReceiveChan<T> channel;
    private @Nullable T received;

    ReceivingIterator(ReceiveChan<T> channel) {
        this.channel = channel;
    }

    @Override
    public boolean hasNext() {
        if (received == null) received = channel.receiveOrNull();
        return received != null;
    }

    @Override
    public T next() {
        T value = received == null ? channel.receiveOrNull() : received;
        if (value == null) throw new NoSuchElementException(channel + " is closed and drained: ask hasNext() first");
        received = null;
        return value;
    }
}
