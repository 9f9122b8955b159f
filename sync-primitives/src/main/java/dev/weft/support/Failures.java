package dev.weft.support;

import dev.weft.spi.CancelScope;
import java.util.concurrent.CancellationException;

/** Tells cancellation from failure, and passes exceptions on. */
public final class Failures {
    private Failures() {}

    /** Returns whether the caller is cancelled and {@code thrown} is the result of that. */
    public static boolean isCancellation(Throwable thrown) {
        if (CancelScope.failureIn(thrown) == thrown) return false;
        // Shutdown's abort, which also reaches code that is shielded from cancellation.
        if (thrown instanceof Error && thrown.getCause() == null) return true;
        if (Thread.currentThread().isInterrupted() || clearedTheInterrupt(thrown)) return true;
        try (CancelScope probe = CancelScope.open()) {
            return probe.isCancelledFromOutside();
        }
    }

    // An ordinary thread has no cancel bit, so this exception is the only sign that it was interrupted.
    private static boolean clearedTheInterrupt(Throwable thrown) {
        return thrown instanceof InterruptedException || thrown.getCause() instanceof InterruptedException;
    }

    /** Turns a cancellation into what the JDK's interfaces throw, and clears the interrupt flag as they do. */
    public static InterruptedException interruption(CancellationException cancellation) {
        Thread.interrupted();
        var interruption = new InterruptedException(cancellation.getMessage());
        interruption.initCause(cancellation);
        return interruption;
    }

    /** Throws another caller's exception unchanged, checked or not. */
    @SuppressWarnings("unchecked") // The cast is erased, which is the purpose.
    public static <X extends Throwable> RuntimeException rethrow(Throwable failure) throws X {
        throw (X) failure;
    }
}
