package dev.weft.internal.watchdog;

import dev.weft.internal.monitoring.FlightEvents;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.util.Log;
import dev.weft.internal.util.OwnThread;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The JVM's one watchdog thread. It moves the {@link CoarseClock}, and glances at each scheduler on every tick. */
final class Watchdog {
    // Invariant: WATCHED is null exactly while there is no thread. Whoever replaces the null starts one, and the thread
    // ends by putting it back in place of an empty array.
    // A glance takes no lock, and allocates nothing unless it has something to report, so it works with the heap full.
    // Whatever takes a guard or grows with the number of tasks is left to the inspector's thread.
    private static final int LINGER_TICKS = 50;

    // While every scheduler is idle it dozes until it is woken. Some changes wake nobody, such as an outsider's end or
    // new settings of a flight recording. While those matter, it takes ever longer timed dozes instead.
    private static final int IDLE_TICKS_PER_DOZED = 4;
    private static final int SHORTEST_DOZE_TICKS = 3;
    private static final int LONGEST_DOZE_TICKS = 50;

    private static final AtomicReference<SchedulerWatch @Nullable []> WATCHED = new AtomicReference<>();

    /** The watchdog's own. Made on first use, and not in a class initializer, which a full heap would fail for good. */
    private static @Nullable Executor inspector;

    private Watchdog() {}

    static void add(SchedulerWatch watch) {
        Log.prepare();
        SchedulerWatch[] before;
        SchedulerWatch[] after;
        do {
            before = WATCHED.get();
            after = before == null ? new SchedulerWatch[1] : Arrays.copyOf(before, before.length + 1);
            after[after.length - 1] = watch;
        } while (!WATCHED.compareAndSet(before, after));
        CoarseClock.catchUp();
        if (before != null) return;
        try {
            OwnThread.service("weft-watchdog", Watchdog::run).start();
        } catch (OutOfMemoryError e) {
            WATCHED.set(null);
            throw e;
        }
    }

    static void remove(SchedulerWatch watch) {
        SchedulerWatch[] before;
        SchedulerWatch[] after;
        do {
            before = WATCHED.get();
            int index = before == null ? -1 : Arrays.asList(before).indexOf(watch);
            if (before == null || index < 0) return;
            after = Arrays.copyOf(before, before.length - 1);
            if (index < after.length) after[index] = before[after.length];
        } while (!WATCHED.compareAndSet(before, after));
        CoarseClock.catchUp();
    }

    static void inspect(Runnable inspection) {
        if (inspector == null) {
            var pool = new ThreadPoolExecutor(
                    1,
                    1,
                    5,
                    TimeUnit.SECONDS,
                    new LinkedBlockingQueue<>(),
                    job -> OwnThread.service("weft-inspector", job));
            pool.allowCoreThreadTimeOut(true);
            inspector = pool;
        }
        inspector.execute(inspection);
    }

    private static void run() {
        CoarseClock.restart();
        int wokenAt = CoarseClock.ticks();
        Runnable wake = CoarseClock::catchUp;
        BooleanSupplier stillIdle = () -> idleTicks() > 0;
        BooleanSupplier stillSettled = () -> idleTicks() > 0 && isSettled();
        for (int unneeded = 0; ; ) {
            Thread.interrupted();
            int doze = Math.min(idleTicks(), CoarseClock.ticksSince(wokenAt)) / IDLE_TICKS_PER_DOZED;
            if (doze < SHORTEST_DOZE_TICKS) {
                CoarseClock.tick();
            } else if (isSettled() && FlightEvents.listenForStart(wake)) {
                CoarseClock.doze(CoarseClock.UNTIL_WOKEN, stillSettled);
                FlightEvents.stopListening();
                wokenAt = CoarseClock.ticks();
            } else if (!CoarseClock.doze(Math.min(doze, longestDoze()), stillIdle)) {
                wokenAt = CoarseClock.ticks();
            }
            SchedulerWatch[] watched = WATCHED.get();
            if (watched == null) return;
            for (SchedulerWatch watch : watched) watch.glance();
            unneeded = watched.length == 0 ? unneeded + 1 : 0;
            if (unneeded >= LINGER_TICKS && WATCHED.compareAndSet(watched, null)) return;
        }
    }

    private static int longestDoze() {
        SchedulerWatch[] watched = WATCHED.get();
        if (watched == null) return LONGEST_DOZE_TICKS;
        for (SchedulerWatch watch : watched) {
            if (!watch.cyclePace.isSettled()) return CyclePace.POLL_TICKS;
        }
        return LONGEST_DOZE_TICKS;
    }

    private static boolean isSettled() {
        SchedulerWatch[] watched = WATCHED.get();
        if (watched == null || FlightEvents.isOn()) return false;
        for (SchedulerWatch watch : watched) {
            if (!watch.isSettled()) return false;
        }
        return true;
    }

    /** Returns for how long no scheduler has needed looking at. Zero with none, since the thread is then about to end. */
    private static int idleTicks() {
        SchedulerWatch[] watched = WATCHED.get();
        if (watched == null || watched.length == 0) return 0;
        int least = Integer.MAX_VALUE;
        for (SchedulerWatch watch : watched) least = Math.min(least, watch.idleTicks());
        return least;
    }
}
