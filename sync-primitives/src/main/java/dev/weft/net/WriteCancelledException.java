package dev.weft.net;

import java.util.concurrent.CancellationException;

/** The cancellation of a write to a socket, which may have sent the first part of its bytes. */
public final class WriteCancelledException extends CancellationException {
    private static final long serialVersionUID = 1;

    /** How many bytes went out. */
    private final int bytesWritten;

    WriteCancelledException(CancellationException cancellation, int bytesWritten, int length) {
        super(cancellation.getMessage() + ", after " + bytesWritten + " of " + length + " bytes");
        this.bytesWritten = bytesWritten;
    }

    /** Returns how many of the write's bytes went out. The socket is still open, and the rest may follow. */
    public int bytesWritten() {
        return bytesWritten;
    }
}
