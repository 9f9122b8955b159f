package dev.weft.chan;

import dev.weft.spi.Guard;

/**
 * Thrown by every receive on a drained channel that was {@linkplain SendChan#close(Throwable) closed with a failure},
 * which is its cause. It is no {@link ChannelClosedException}, so code that takes that for the end cannot swallow it.
 */
public final class ChannelFailedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ChannelFailedException(Guard channel, Throwable cause) {
        super("the producer of " + channel + " failed: " + cause, cause);
    }
}
