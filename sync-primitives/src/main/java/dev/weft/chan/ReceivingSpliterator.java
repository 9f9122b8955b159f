package dev.weft.chan;

import java.util.Spliterator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Receives one value per step. It never splits, since a split would take values that the stream may not use. */
final class ReceivingSpliterator<T> implements Spliterator<T> {
    private final ReceiveChan<T> channel;

    ReceivingSpliterator(ReceiveChan<T> channel) {
        this.channel = channel;
    }

    @Override
    public boolean tryAdvance(Consumer<? super T> action) {
        T value = channel.receiveOrNull();
        if (value == null) return false;
        action.accept(value);
        return true;
    }

    @Override
    public @Nullable Spliterator<T> trySplit() {
        return null;
    }

    @Override
    public long estimateSize() {
        return Long.MAX_VALUE;
    }

    @Override
    public int characteristics() {
        return ORDERED | NONNULL | CONCURRENT;
    }
}
