package dev.weft.chan;

import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** How long an operation may wait, in nanoseconds. It becomes a deadline, at the cost of a clock read, only to park. */
final class Patience {
    static final long NONE = 0;
    static final long FOREVER = Long.MAX_VALUE;

    private Patience() {}

    static long of(Duration timeout) {
        Objects.requireNonNull(timeout, "the timeout is null: pass Duration.ZERO to not wait");
        return Math.max(TimeUnit.NANOSECONDS.convert(timeout), NONE);
    }

    static long deadline(long patience, SchedulerWaiter waiter) {
        return patience == FOREVER ? SchedulerClock.NEVER : waiter.clock().deadlineAfter(patience);
    }
}
