package dev.weft.internal.time;

import dev.weft.internal.util.TinyLock;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A coarse clock that the watchdog moves, so that a parking task can note the time with one load and one store. */
public final class CoarseClock {
    // It counts only time that the watchdog has seen pass. After a long collection, a breakpoint or a laptop's sleep it
    // moves by a few ticks only, so that a wait which had no chance to end does not look old.
    // The count may wrap, so compare readings by their difference.
    // Invariant: the clock stands while the watchdog dozes, so whoever is about to use it calls catchUp first.
    public static final long TICK_NANOS = 100_000_000;
    public static final int UNTIL_WOKEN = Integer.MAX_VALUE;
    private static final int LONGEST_STEP = 4;

    /** Written by the watchdog, or under LOCK while it dozes. A stale reading is off by one tick. */
    static int ticks;

    private static final TinyLock LOCK = new TinyLock();
    private static volatile @Nullable Thread dozer;

    /** The real time of the last tick, so that no fraction of a tick is dropped. Written like ticks. */
    private static long tickedAt;

    private CoarseClock() {}

    /** Returns the present reading, which may be one tick stale. */
    public static int ticks() {
        return ticks;
    }

    /** In a new watchdog: the time in which there was none does not count. */
    public static void restart() {
        tickedAt = System.nanoTime();
    }

    /** In the watchdog: waits for the next tick, and moves the clock. */
    public static void tick() {
        LockSupport.parkNanos(tickedAt + TICK_NANOS - System.nanoTime());
        advance(LONGEST_STEP);
    }

    private static void advance(int most) {
        long passed = (System.nanoTime() - tickedAt) / TICK_NANOS;
        tickedAt += passed * TICK_NANOS;
        ticks += (int) Math.min(passed, most);
    }

    /**
     * In the watchdog: sleeps through several ticks, and returns false if it was woken. It sets {@code dozer} and then
     * asks {@code stillIdle}; a scheduler becomes active and then calls {@link #catchUp}. So one of them sees the
     * other.
     */
    public static boolean doze(int length, BooleanSupplier stillIdle) {
        dozer = Thread.currentThread();
        if (stillIdle.getAsBoolean()) {
            if (length == UNTIL_WOKEN) LockSupport.park();
            else LockSupport.parkNanos(length * TICK_NANOS);
        }
        return catchUp();
    }

    /** From any thread: ends the watchdog's doze, and returns whether there was one. */
    public static boolean catchUp() {
        if (dozer == null) return false;
        Thread woken;
        LOCK.lock();
        try {
            woken = dozer;
            if (woken != null) advance(Integer.MAX_VALUE);
            dozer = null;
        } finally {
            LOCK.unlock();
        }
        if (woken != Thread.currentThread()) LockSupport.unpark(woken);
        return woken != null;
    }

    /** Returns how many ticks have passed since a reading. */
    public static int ticksSince(int reading) {
        return ticks - reading;
    }

    public static Duration since(int reading) {
        return Duration.ofNanos(Math.max(ticks - reading, 0) * TICK_NANOS);
    }

    /** Returns how far two readings must differ for at least this long to have passed between them. */
    public static int ticksFor(Duration time) {
        long nanos = TimeUnit.NANOSECONDS.convert(time);
        return (int) Math.min(Math.ceilDiv(nanos, TICK_NANOS) + 1, Integer.MAX_VALUE);
    }
}
