package dev.weft.support;

import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** How long an operation may wait, in nanoseconds. It becomes a deadline, at the cost of a clock read, only to park. */
public final class Patience {
    /** Does not wait. */
    public static final long NONE = 0;

    /** Waits without a deadline. */
    public static final long FOREVER = Long.MAX_VALUE;

    private Patience() {}

    /** Returns {@link #NONE} for a timeout of zero or less, and {@link #FOREVER} for one too long to count. */
    public static long of(Duration timeout) {
        Objects.requireNonNull(timeout, "the timeout is null: pass Duration.ZERO to not wait");
        return Math.max(TimeUnit.NANOSECONDS.convert(timeout), NONE);
    }

    /** Like {@link #of(Duration)}, for the JDK's interfaces. */
    public static long of(long time, TimeUnit unit) {
        Objects.requireNonNull(unit, "the time unit is null: pass one such as TimeUnit.SECONDS");
        return Math.max(unit.toNanos(time), NONE);
    }

    /** Returns the deadline, on the waiter's clock, of a wait that begins now. */
    public static long deadline(long patience, SchedulerWaiter waiter) {
        if (patience == FOREVER) return SchedulerClock.NEVER;
        return patience <= NONE ? SchedulerClock.PAST : waiter.clock().deadlineAfter(patience);
    }
}
