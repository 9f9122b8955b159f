package dev.weft.internal.task;

import dev.weft.internal.time.TimeSource;
import dev.weft.internal.util.SpinLock;

/** How long one waiter's OS thread spins before it sleeps. It belongs to that thread. */
public final class Spinner {
    // A partner on another core often answers sooner than a sleep and a wake-up would take, so a wait spins briefly.
    // But a partner that has slept once answers too late for that spin, and the two would go on sleeping in turns, a
    // hundred times slower. One long spin breaks that pattern. If long spins do not help, they are tried ever more
    // rarely.
    private static final boolean HAS_OTHER_CORES = Runtime.getRuntime().availableProcessors() > 1;
    private static final int SHORT_SPIN_LOOKS = 32;
    private static final int PAUSES_PER_LOOK = 4; // each look takes the cache line from the waker
    private static final long LONG_SPIN_NANOS = 100_000;
    private static final int RAREST = 1 << 10;

    private boolean sleptBriefly;
    private int missesPerLongSpin = 1;
    private int misses;

    /** Returns whether the waiter became ready meanwhile. */
    boolean spin(Waiter waiter, long deadline) {
        if (!HAS_OTHER_CORES || Thread.currentThread().isVirtual()) return false;
        if (spinShortly(waiter)) {
            if (missesPerLongSpin > 1) missesPerLongSpin /= 2;
            return true;
        }
        if (!sleptBriefly || ++misses < missesPerLongSpin) return false;
        misses = 0;
        missesPerLongSpin = Math.min(2 * missesPerLongSpin, RAREST);
        long end = Math.min(deadline, TimeSource.REAL.deadlineAfter(LONG_SPIN_NANOS));
        while (TimeSource.REAL.nanoTime() < end) {
            if (spinShortly(waiter)) return true;
        }
        return false;
    }

    /** Hears how long the wait went on after a spin in vain. */
    void slept(long nanos) {
        sleptBriefly = nanos < LONG_SPIN_NANOS;
    }

    static boolean spinShortly(Waiter waiter) {
        if (!HAS_OTHER_CORES) return false;
        for (int looks = SHORT_SPIN_LOOKS; looks > 0; looks--) {
            if (waiter.signal == Waiter.READY) return true;
            SpinLock.pause(PAUSES_PER_LOOK);
        }
        return false;
    }
}
