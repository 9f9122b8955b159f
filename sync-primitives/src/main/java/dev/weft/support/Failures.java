package dev.weft.support;

import dev.weft.spi.CancelScope;
import java.util.concurrent.atomic.AtomicLong;

/** Tells cancellation from failure, and passes exceptions on. */
public final class Failures {
    private static final int LONGEST_CAUSE_CHAIN = 100; // causes can form a loop
    private static final AtomicLong SHARED_CALLS_BEGUN = new AtomicLong();

    private Failures() {}

    /** Returns a number that orders what happens now among the beginnings of shared calls. */
    public static long moment() {
        return SHARED_CALLS_BEGUN.get();
    }

    /** Returns the moment at which the body of a Once or a SingleFlight begins. */
    public static long beginSharedCall() {
        return SHARED_CALLS_BEGUN.incrementAndGet();
    }

    /** Returns whether what a shared call's body threw may be the doing of its caller's cancellation or context. */
    public static boolean isCallersOwn(Throwable thrown, long callBegunAt) {
        // Shutdown's abort, which also reaches code that is shielded from cancellation.
        if (thrown instanceof Error) return CancelScope.failureIn(thrown) != thrown;
        Throwable link = thrown;
        for (int depth = 0; link != null && depth < LONGEST_CAUSE_CHAIN; depth++, link = link.getCause()) {
            if (link instanceof ContextEnd end && end.isOlderThan(callBegunAt)) return true;
            // An ordinary thread has no cancel bit, so this exception is the only sign that it was interrupted.
            if (link instanceof InterruptedException) return true;
        }
        // Whatever it is: a library may report an interrupted wait in words of its own.
        try (CancelScope probe = CancelScope.open()) {
            return probe.isCancelledFromOutside() || Thread.currentThread().isInterrupted();
        }
    }

    /** Throws another caller's exception unchanged, checked or not. */
    @SuppressWarnings("unchecked") // The cast is erased, which is the purpose.
    public static <X extends Throwable> RuntimeException rethrow(Throwable failure) throws X {
        throw (X) failure;
    }
}
