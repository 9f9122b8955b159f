package dev.weft.net;

import dev.weft.spi.Guard;
import dev.weft.spi.SchedulerWaiter;
import javax.net.ssl.SSLSocket;

/**
 * What a socket must know of an SSLSocket that is layered over it. That one survives only a timeout, and
 * relies on locks that belong to threads.
 */
final class Tls {
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

    /** The frames between a socket's stream and the SSLSocket that reads or writes it, with room to spare. */
    private static final int NEAR = 16;

    private static final int FIRST_RECORD_TYPE = 20;
    private static final int LAST_RECORD_TYPE = 23;
    private static final int MAJOR_VERSION = 3;

    private Tls() {}

    /** Returns whether the caller shares its thread with other tasks, so that the JDK's locks let them all in. */
    static boolean hasNoLocks(SchedulerWaiter caller) {
        return !Thread.currentThread().isVirtual() && caller.carrier() != null;
    }

    /** Returns whether an SSLSocket made the present call. It walks the stack, so it is for rare paths. */
    static boolean isCaller() {
        return STACK.walk(frames -> frames.limit(NEAR)
                .anyMatch(frame -> SSLSocket.class.isAssignableFrom(
                        frame.getDeclaringClass().getNestHost())));
    }

    /** A cheap guess, which is true of every record. */
    static boolean looksLikeRecord(byte[] bytes, int offset, int length) {
        return length > 1
                && bytes[offset] >= FIRST_RECORD_TYPE
                && bytes[offset] <= LAST_RECORD_TYPE
                && bytes[offset + 1] == MAJOR_VERSION;
    }

    /** Two readers inside one SSLSocket would each take a part of a record. */
    static IllegalStateException secondReader(Guard socket) {
        return new IllegalStateException("Two tasks are reading the SSLSocket over " + socket + " at once, and on the"
                + " continuation backend its locks do not keep them apart. A handshake reads too: call startHandshake()"
                + " before another task gets the socket, and read it from one task at a time.");
    }
}
