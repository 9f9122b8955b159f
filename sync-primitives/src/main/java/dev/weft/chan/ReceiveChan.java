package dev.weft.chan;

import java.time.Duration;
import java.util.Iterator;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of a channel: Go's {@code <-chan T}. A receive that times out or is cancelled consumes nothing.
 * What a sender did before a send or a close happens-before the return of the receive that sees it.
 *
 * <p>If the channel was {@linkplain SendChan#close(Throwable) closed with a failure}, then once it is drained every way
 * of receiving throws {@link ChannelFailedException} in place of reporting the end.
 *
 * @param <T> the type of the values, which are never null
 */
public sealed interface ReceiveChan<T> extends Iterable<T> permits Chan, Timer, Ticker {
    /**
     * Waits for the next value. May switch.
     *
     * @throws ChannelClosedException if the channel is closed and drained
     */
    T receive();

    /** Waits for the next value, or returns null if the channel is closed and drained. May switch. */
    @Nullable
    T receiveOrNull();

    /**
     * Returns the next value, or null if {@link #receive} would have parked. Never switches, and works in a cancelled
     * task.
     *
     * @throws ChannelClosedException if the channel is closed and drained
     */
    @Nullable
    T tryReceive();

    /**
     * Waits for the next value, or returns null after the timeout. May switch.
     *
     * @throws ChannelClosedException if the channel is closed and drained
     */
    @Nullable
    T receiveWithin(Duration timeout);

    /** Returns a new select case that receives from this channel. It is also chosen once that is closed and drained. */
    Case.Receive<T> receiving();

    /**
     * Returns an iterator that receives until the channel is closed and drained. Its {@code hasNext} may switch, and
     * takes the value that {@code next} then returns.
     */
    @Override
    default Iterator<T> iterator() {
        return new ReceivingIterator<>(this);
    }

    /**
     * Returns a stream that receives until the channel is closed and drained. It receives each value only when it needs
     * that one, so {@code limit} and {@code findFirst} leave the rest in the channel. Its terminal operation may switch.
     * Closing the stream leaves the channel open.
     */
    default Stream<T> stream() {
        return StreamSupport.stream(new ReceivingSpliterator<>(this), false);
    }
}
