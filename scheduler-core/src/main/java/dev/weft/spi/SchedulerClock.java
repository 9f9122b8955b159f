package dev.weft.spi;

import dev.weft.internal.time.TimeSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/**
 * The time that a waiter lives by: real, a host's, or a simulation's. A deadline is a reading of {@link #nanoTime}.
 * Readings are never negative, so deadlines compare with {@code <}. Any thread may read any clock, also under a guard.
 */
public abstract sealed class SchedulerClock permits TimeSource {
    /** The deadline that never comes. */
    public static final long NEVER = Long.MAX_VALUE;

    /** The deadline that has passed on every clock. */
    public static final long PAST = 0;

    /** For the scheduler's own subclass. */
    protected SchedulerClock() {}

    /** Returns the reading in nanoseconds, which never goes back. */
    public abstract long nanoTime();

    /**
     * Returns whether a deadline has come. A primitive that polls its deadline asks here instead of comparing readings,
     * so that a simulation knows of the deadline and can try letting it pass.
     */
    public boolean hasReached(long deadline) {
        return nanoTime() >= deadline;
    }

    /** Returns the time of day. */
    public abstract Instant now();

    /** Returns the deadline after a delay: now for a delay of zero or less, {@link #NEVER} for one too long to count. */
    public final long deadlineAfter(Duration delay) {
        Objects.requireNonNull(delay, "the duration is null: pass Duration.ZERO to not wait");
        return deadlineAfter(TimeUnit.NANOSECONDS.convert(delay));
    }

    /** Like {@link #deadlineAfter(Duration)}, in nanoseconds. */
    public final long deadlineAfter(long nanos) {
        long deadline = nanoTime() + Math.max(nanos, 0);
        return deadline < 0 ? NEVER : deadline;
    }

    /** Returns the deadline on this clock that is as far away as {@code deadline} is on {@code other}. */
    public final long translate(long deadline, SchedulerClock other) {
        return other == this || deadline == NEVER ? deadline : deadlineAfter(deadline - other.nanoTime());
    }
}
