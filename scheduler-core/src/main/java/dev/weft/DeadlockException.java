package dev.weft;

import dev.weft.diagnostics.Snapshot;

/**
 * Every task waits with no time limit and nothing else in the JVM can wake any, or one task keeps the carrier in a wait
 * that cannot end. After {@link Scheduler.Builder#failOnSuspicion} it is also thrown for a deadlock that is only
 * suspected. The message says who waits for whom, and where.
 */
public final class DeadlockException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Snapshot snapshot;

    /** Makes one with a report as its message. */
    public DeadlockException(String report, Snapshot snapshot) {
        super(report);
        this.snapshot = snapshot;
    }

    /**
     * Returns the tasks as they stood before any was unwound.
     *
     * @throws IllegalStateException if this exception was deserialized, which keeps only the message
     */
    public Snapshot snapshot() {
        if (snapshot == null) throw new IllegalStateException("A snapshot is not serialized. Send its toJson().");
        return snapshot;
    }
}
