package dev.weft.chan;

import java.time.Duration;

/**
 * The sending side of a channel: Go's {@code chan<- T}. A send that fails, times out or is cancelled delivers nothing.
 * Every form of send throws {@link NullPointerException} for null and {@link ChannelClosedException} on a closed
 * channel, also one that is closed while the sender waits.
 *
 * @param <T> the type of the values
 */
public sealed interface SendChan<T> permits Chan {
    /** Waits until a receiver has the value or the buffer has room for it. May switch. */
    void send(T value);

    /** Sends, or returns false if {@link #send} would have parked. Never switches, and works in a cancelled task. */
    boolean trySend(T value);

    /** Sends, or returns false after the timeout. May switch. */
    boolean sendWithin(T value, Duration timeout);

    /** Returns a new select case that sends to this channel, once it has been given a value or disabled. */
    Case.Send<T> sending();

    /** Returns a new select case that sends {@code value} to this channel. */
    Case.Send<T> sending(T value);

    /**
     * Ends the stream. Buffered values can still be received; parked senders throw. Never switches, and works in a
     * cancelled task.
     *
     * @throws ChannelClosedException if the channel is closed already
     * @throws IllegalStateException if it is a nil channel
     */
    void close();

    /**
     * Like {@link #close()}, for a producer that has failed. Receivers get the buffered values, and then each gets a
     * {@link ChannelFailedException} with this cause.
     *
     * @throws ChannelClosedException with this cause, if the channel is closed already
     */
    default void close(Throwable cause) {
        // Chan is the only implementation. An abstract method would count as a break of the released interface.
        ((Chan<T>) this).close(cause);
    }
}
