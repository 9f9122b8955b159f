package dev.weft.scope;

import dev.weft.spi.TaskOwner;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** How a context and its descendants ended. Most are closed with nobody asking why, so the exception is made lazily. */
final class Ending {
    private final boolean timedOut;
    private final @Nullable Throwable cause;
    private final long contextMadeAt;
    private final AtomicReference<@Nullable ContextException> error = new AtomicReference<>();

    private Ending(boolean timedOut, @Nullable Throwable cause, Lifetime ended) {
        this.contextMadeAt = ended.madeAt;
        this.timedOut = timedOut;
        this.cause = cause;
    }

    static Ending timeout(Lifetime ended) {
        return new Ending(true, null, ended);
    }

    static Ending cancellation(@Nullable Throwable cause, Lifetime ended) {
        return new Ending(false, cause, ended);
    }

    /** Returns the same exception every time. Call it with no guard held. */
    ContextException error() {
        ContextException known = error.get();
        if (known != null) return known;
        var made = new ContextException(timedOut, cause, contextMadeAt);
        TaskOwner.markShared(made);
        if (cause != null) TaskOwner.markShared(cause);
        known = error.compareAndExchange(null, made);
        return known == null ? made : known;
    }
}
