package dev.weft.internal.watchdog;

import dev.weft.internal.config.Settings;
import dev.weft.internal.deadlock.Outsiders;
import dev.weft.internal.loop.RunLoop;
import dev.weft.internal.monitoring.FlightEvents;
import dev.weft.internal.monitoring.ManagedScheduler;
import dev.weft.internal.snapshot.Party;
import dev.weft.internal.snapshot.Sighting;
import dev.weft.internal.task.Census;
import dev.weft.internal.task.Lifecycle;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.util.Log;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What the watchdog keeps for one scheduler. It decides when that needs an inspection. */
public final class SchedulerWatch implements Lifecycle.Listener {
    // A glance is the cheap check that the watchdog's thread makes at each tick. An inspection is a costly one, which
    // the inspector's thread makes on request. At most one is under way. Setting and clearing inspecting hands the
    // plain fields from one thread to the other.
    private static final int LONG_LIVED_TICKS = 20;

    final SchedulerCore scheduler;
    final CyclePace cyclePace = new CyclePace();

    /** The waits of the reported cycles, while they last. The inspections of other schedulers read it too. */
    final Map<Party, Sighting> inReportedCycles = new HashMap<>();

    private final @Nullable StallDetector stalls;
    private final SuspicionDetector suspicions;
    private final LongParks longParks;
    private final ManagedScheduler bean;
    private final int startedAt = CoarseClock.ticks();
    private final AtomicBoolean failed = new AtomicBoolean();
    private volatile boolean inspecting;
    private volatile boolean ended;

    private long pulse = -1;
    private int activeAt;
    private boolean hasNews;
    private int inspectedAt = CoarseClock.ticks();
    private final InspectionBudget budget = new InspectionBudget();

    /** Checks the thresholds. */
    public SchedulerWatch(SchedulerCore scheduler, Outsiders outsiders) {
        this.scheduler = scheduler;
        Settings settings = scheduler.settings;
        int stallTicks = CoarseClock.ticksFor(settings.chosenStallThreshold());
        this.stalls = scheduler.dispatcher instanceof RunLoop loop ? new StallDetector(loop, stallTicks, this) : null;
        this.suspicions =
                new SuspicionDetector(scheduler, outsiders, CoarseClock.ticksFor(settings.chosenSuspicionThreshold()));
        this.longParks = new LongParks(scheduler, CoarseClock.ticksFor(settings.chosenLongParkThreshold()));
        this.bean = new ManagedScheduler(new SchedulerBean(scheduler), scheduler.id);
    }

    /** A run gets its bean only if it lasts, since starting JMX takes longer than many runs. */
    @Override
    public void starting() {
        Watchdog.add(this);
        if (!scheduler.hasMain()) guarded(bean::register);
    }

    @Override
    public void finished() {
        ended = true;
        try {
            Watchdog.remove(this);
            bean.unregister();
        } catch (Throwable e) {
            complain(e);
        }
    }

    /** On the watchdog's thread, at every tick. Throws nothing. */
    void glance() {
        try {
            if (ended) {
                finished(); // a full heap can have kept it from leaving
                return;
            }
            if (stalls != null) stalls.glance();
            long present = scheduler.census.pulse();
            if (present != pulse) activeAt = CoarseClock.ticks();
            pulse = present;
            boolean free = !inspecting;
            hasNews = !free || isWorthInspecting();
            if (hasNews && free && CoarseClock.ticksSince(inspectedAt) >= budget.restTicks()) startInspection();
        } catch (Throwable e) {
            complain(e);
        }
    }

    /** On the watchdog's thread: for how long nothing has happened, or zero if something may be due. */
    int idleTicks() {
        Census census = scheduler.census;
        boolean busy = ended
                || hasNews
                || suspicions.isTooEarly()
                || cyclePace.isPressing()
                || !census.letsWatchdogDoze()
                || census.pulse() != pulse;
        return busy ? 0 : CoarseClock.ticksSince(activeAt);
    }

    /** On the watchdog's thread, while the scheduler is idle: whether nothing can need reporting until a task runs. */
    boolean isSettled() {
        return !bean.isPending() && suspicions.isSettled() && cyclePace.isSettled();
    }

    private boolean isWorthInspecting() {
        return cyclePace.isDue(activeAt)
                || suspicions.mayHaveNews(activeAt)
                || longParks.mayHaveNews(activeAt)
                || isDueForBean();
    }

    private boolean isDueForBean() {
        return bean.isPending() && CoarseClock.ticksSince(startedAt) >= LONG_LIVED_TICKS;
    }

    private void startInspection() {
        long seenPulse = pulse;
        int quietTicks = CoarseClock.ticksSince(activeAt);
        Runnable inspection = () -> inspect(seenPulse, quietTicks);
        inspecting = true;
        try {
            Watchdog.inspect(inspection);
        } catch (RuntimeException | Error e) {
            inspecting = false;
            throw e;
        }
    }

    private void inspect(long seenPulse, int quietTicks) {
        try {
            if (ended) return;
            int rested = CoarseClock.ticksSince(inspectedAt);
            long started = System.nanoTime();
            cyclePace.beginInspection();
            suspicions.inspect(seenPulse, quietTicks);
            if (FlightEvents.wantsLongParks()) longParks.inspect();
            budget.spend(System.nanoTime() - started, rested);
            if (isDueForBean()) bean.register();
        } catch (Throwable e) {
            complain(e);
        } finally {
            inspectedAt = CoarseClock.ticks();
            inspecting = false;
        }
    }

    /** Has the inspector's thread make an inspection besides the usual one. */
    void inspectAlso(Runnable inspection) {
        Watchdog.inspect(() -> {
            try {
                inspection.run();
            } catch (Throwable e) {
                complain(e);
            }
        });
    }

    private void guarded(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | LinkageError e) {
            complain(e);
        }
    }

    /**
     * Logs the first fault of the watchdog, and never ends the run. A full heap is not logged: the program meets that
     * itself.
     */
    private void complain(Throwable fault) {
        try {
            if (!(fault instanceof OutOfMemoryError) && !failed.getAndSet(true)) {
                Log.error("The watchdog failed on " + scheduler + ", which runs on", fault);
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // There is no room to say it, or was none when the log was first needed.
        }
    }
}
