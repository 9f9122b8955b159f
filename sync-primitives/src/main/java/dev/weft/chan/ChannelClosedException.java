package dev.weft.chan;

import dev.weft.spi.Guard;
import org.jspecify.annotations.Nullable;

/** Thrown by a send or a close on a closed channel, and by a receive on one that is closed and drained. */
public final class ChannelClosedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private ChannelClosedException(String message) {
        super(message);
    }

    static ChannelClosedException onSend(Guard channel) {
        return new ChannelClosedException("send on closed " + channel
                + ": the value was not delivered; close a channel only after its last sender is done");
    }

    static ChannelClosedException onReceive(Guard channel) {
        return new ChannelClosedException("receive on closed and drained " + channel
                + ": to end quietly, iterate over it, use receiveOrNull(), or ask a select case's ok() first");
    }

    static ChannelClosedException onClose(Guard channel, @Nullable Throwable cause) {
        var refusal = new ChannelClosedException("close of closed " + channel
                + ": let one task close it, or use a Signal, which may be fired many times");
        if (cause != null) refusal.initCause(cause);
        return refusal;
    }
}
