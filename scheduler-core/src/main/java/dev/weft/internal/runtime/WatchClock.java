package dev.weft.internal.runtime;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** A coarse clock that the watchdog moves, so that a parking task can note the time with one load and one store. */
final class WatchClock {
    // It counts only time that the watchdog has seen pass. After a long collection, a breakpoint or a laptop's sleep
    // it steps a little, so that a wait which had no chance to end does not look old. Differences survive its wrap.
    static final long TICK_NANOS = 100_000_000;
    static final int LONGEST_STEP = 4;

    /** Written by the watchdog alone. A stale reading is off by one tick. */
    static int ticks;

    private WatchClock() {}

    /** Returns how many ticks have passed since a reading. */
    static int ticksSince(int reading) {
        return ticks - reading;
    }

    static Duration since(int reading) {
        return Duration.ofNanos(Math.max(ticks - reading, 0) * TICK_NANOS);
    }

    /** Returns how far two readings must differ for at least this long to have passed between them. */
    static int ticksFor(Duration time) {
        long nanos = TimeUnit.NANOSECONDS.convert(time);
        return (int) Math.min(Math.ceilDiv(nanos, TICK_NANOS) + 1, Integer.MAX_VALUE);
    }
}
