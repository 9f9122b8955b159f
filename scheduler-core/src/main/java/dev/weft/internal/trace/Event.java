package dev.weft.internal.trace;

import dev.weft.spi.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happened. Its subject is a label: a small value whose {@code toString} is called only when the trace
 * is written.
 *
 * @param kind what happened, which also says what the subject is
 * @param time nanoseconds on the trace's clock
 * @param task to whom it happened; null only for {@link Kind#STOPPED}
 * @param subject an operation with what it was on, or whoever caused the event
 * @param outcome how a wait ended
 */
public record Event(
        Kind kind,
        long time,
        @Nullable TaskLabel task,
        @Nullable Object subject,
        @Nullable Outcome outcome) {
    /** The time of an event that did not read the clock. It gets that of the next event that did. */
    public static final long UNTIMED = Long.MIN_VALUE;

    /** What can happen. */
    public enum Kind {
        /** The subject spawned the task. */
        SPAWNED,
        /** The task runs: for the first time, after a yield, or after a JDK wait. */
        RESUMED,
        /** The task began an operation. */
        OPERATED,
        /** The task began to wait in an operation. */
        PARKED,
        /** The subject, or with none the scheduler, ended the task's wait. In a race this precedes PARKED. */
        WOKEN,
        /** The task runs again after its wait. The subject, if there is one, repeats what the wait was for. */
        UNPARKED,
        /** The task left the carrier and can still run. */
        YIELDED,
        /** The task left the carrier to wait in the JDK. */
        ENTERED_JDK,
        /** The task's wait in the JDK is over. */
        LEFT_JDK,
        /** The task's body ended; with a failure if there is a subject. Its failure handler may still run. */
        ENDED,
        /** The scheduler is about to cancel all its tasks. */
        STOPPED
    }

    Event at(long otherTime) {
        return new Event(kind, otherTime, task, subject, outcome);
    }
}
