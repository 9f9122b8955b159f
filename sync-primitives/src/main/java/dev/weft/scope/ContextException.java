package dev.weft.scope;

import dev.weft.support.ContextEnd;
import org.jspecify.annotations.Nullable;

/**
 * Why a {@link Context} ended. Its cause is the one given to {@link Context.Cancellable#cancel(Throwable)}, if any. It is
 * no {@link java.util.concurrent.CancellationException}, so a task that lets it escape has failed.
 */
public final class ContextException extends ContextEnd {
    private static final long serialVersionUID = 1L;

    private final boolean timedOut;

    ContextException(boolean timedOut, @Nullable Throwable cause, long contextMadeAt) {
        super(
                timedOut ? "context deadline exceeded" : "context cancelled" + (cause == null ? "" : ": " + cause),
                cause,
                contextMadeAt);
        this.timedOut = timedOut;
    }

    /** Returns true if the context reached its deadline, and false if it was cancelled. */
    public boolean timedOut() {
        return timedOut;
    }
}
