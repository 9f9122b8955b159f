package dev.weft.support;

import org.jspecify.annotations.Nullable;

/**
 * The end of a context, which knows whether that context is older than a shared call. An older one is a caller's own,
 * so its end must not become the result that all callers share.
 */
public abstract class ContextEnd extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient long contextMadeAt;

    /** Takes the {@link Failures#moment} at which the context was made. */
    protected ContextEnd(String message, @Nullable Throwable cause, long contextMadeAt) {
        super(message, cause);
        this.contextMadeAt = contextMadeAt;
    }

    boolean isOlderThan(long callBegunAt) {
        return contextMadeAt < callBegunAt;
    }
}
