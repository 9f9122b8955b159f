package dev.weft.internal.watchdog;

import dev.weft.internal.time.CoarseClock;

/**
 * Keeps one scheduler's inspections to a small share of a processor. Unused time is saved up to a limit. An inspection
 * that is far slower than the last is not charged in full, so that class loading or a collection does not delay the
 * next report.
 */
final class InspectionBudget {
    private static final int SHARE = 50; // one part in so many
    private static final long MOST_SAVED_NANOS = 500_000_000;
    private static final int SHORTEST_REST_TICKS = 3;
    private static final int LONGEST_REST_TICKS = 300;
    private static final long NANOS_PER_TICK = CoarseClock.TICK_NANOS / SHARE;

    private long savedNanos = MOST_SAVED_NANOS;
    private long lastNanos;

    /** Pays for an inspection that came so many ticks after the last. */
    void spend(long nanos, int ticksRested) {
        long saved = Math.min(savedNanos + ticksRested * NANOS_PER_TICK, MOST_SAVED_NANOS);
        long charged = Math.min(nanos, 2 * lastNanos + CoarseClock.TICK_NANOS);
        lastNanos = nanos;
        savedNanos = Math.max(saved - charged, -LONGEST_REST_TICKS * NANOS_PER_TICK);
    }

    /** Returns how long after the last inspection the next may come. */
    int restTicks() {
        return (int) Math.max(-savedNanos / NANOS_PER_TICK, SHORTEST_REST_TICKS);
    }
}
