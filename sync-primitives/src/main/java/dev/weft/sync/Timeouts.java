package dev.weft.sync;

import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Timeouts travel as nanoseconds, so that an operation that need not wait never reads the clock. */
final class Timeouts {
    static final long FOREVER = Long.MAX_VALUE;

    private Timeouts() {}

    static long nanos(Duration timeout) {
        Objects.requireNonNull(timeout, "the timeout is null: pass Duration.ZERO to not wait");
        return TimeUnit.NANOSECONDS.convert(timeout);
    }

    static long nanos(long time, TimeUnit unit) {
        Objects.requireNonNull(unit, "the time unit is null: pass one such as TimeUnit.SECONDS");
        return unit.toNanos(time);
    }

    static long deadline(SchedulerWaiter caller, long nanos) {
        if (nanos == FOREVER) return SchedulerClock.NEVER;
        return nanos <= 0 ? SchedulerClock.PAST : caller.clock().deadlineAfter(nanos);
    }
}
