package dev.weft.internal.time;

import dev.weft.spi.SchedulerClock;
import java.time.Instant;

/** The clocks that a scheduler can run on. */
public abstract non-sealed class TimeSource extends SchedulerClock {
    public static final TimeSource REAL = new Real();

    TimeSource() {}

    private static final class Real extends TimeSource {
        private static final long ORIGIN = System.nanoTime();

        @Override
        public long nanoTime() {
            return System.nanoTime() - ORIGIN;
        }

        @Override
        public Instant now() {
            return Instant.now();
        }
    }

    /** A clock that stands still until its one owner moves it. */
    public static class Manual extends TimeSource {
        private final Instant start;
        private volatile long elapsed;

        public Manual(Instant start) {
            this.start = start;
        }

        public Instant start() {
            return start;
        }

        /** Ignores a reading in the past, and stops short of the deadline that never comes. */
        public void advanceTo(long reading) {
            if (reading > elapsed) elapsed = Math.min(reading, NEVER - 1);
        }

        @Override
        public long nanoTime() {
            return elapsed;
        }

        @Override
        public Instant now() {
            return start.plusNanos(elapsed);
        }
    }

    /** A simulation's clock, which remembers the deadlines that were polled but not waited on. */
    public static final class Simulated extends Manual {
        private long polled = NEVER;

        public Simulated(Instant start) {
            super(start);
        }

        @Override
        public boolean hasReached(long deadline) {
            if (nanoTime() >= deadline) return true;
            polled = Math.min(earliestPolled(), deadline);
            return false;
        }

        /** Returns the earliest polled deadline that is still ahead, or NEVER. */
        public long earliestPolled() {
            return polled > nanoTime() ? polled : NEVER;
        }
    }
}
