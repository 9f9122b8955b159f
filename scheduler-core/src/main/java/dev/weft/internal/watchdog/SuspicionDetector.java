package dev.weft.internal.watchdog;

import dev.weft.DeadlockException;
import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.config.OnSuspicion;
import dev.weft.internal.deadlock.Outsiders;
import dev.weft.internal.deadlock.Sleep;
import dev.weft.internal.jdk.JvmCensus;
import dev.weft.internal.monitoring.FlightEvents;
import dev.weft.internal.snapshot.Reports;
import dev.weft.internal.snapshot.Snapshots;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.util.Log;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the deadlocks that cannot be proven: a cycle that lasts, and a sleep of all tasks that an outsider could end. */
final class SuspicionDetector {
    // Runs on the inspector's thread while the tasks run on. It considers only waits that are older than the threshold,
    // which seldom end while it looks, and it confirms what it found in the snapshot that it reports.
    private static final int LONGEST_PAUSE_TICKS = 300;

    /** An outsider can close a cycle while the tasks sleep on, and that is news. */
    private record Seen(Set<Optional<StackTraceElement>> sites, int cycles) {}

    private final SchedulerCore scheduler;
    private final Outsiders outsiders;
    private final int threshold;
    private final OnSuspicion action;

    /** Made at the first inspection, which a short run never gets. */
    private @Nullable CycleDetector cycles;

    /** Where the tasks slept in each sleep that was reported. A run that serves an outsider comes back there often. */
    private final Set<Seen> reportedSleeps = new HashSet<>();

    private final int startedAt = CoarseClock.ticks();
    private int inspectedAt = startedAt;
    private boolean unsettled;
    private boolean wasJudging;

    SuspicionDetector(SchedulerCore scheduler, Outsiders outsiders, int threshold) {
        this.outsiders = outsiders;
        this.scheduler = scheduler;
        this.threshold = threshold;
        this.action = scheduler.settings.chosenOnSuspicion();
    }

    /** Returns whether the scheduler itself is younger than the threshold. */
    boolean isTooEarly() {
        return CoarseClock.ticksSince(startedAt) < threshold;
    }

    /** Returns whether a wait can have grown old since the last inspection, given when the pulse last changed. */
    boolean mayHaveNews(int activeAt) {
        if (isTooEarly()) return false;
        if (inspectedAt - activeAt < threshold || scheduler.lifecycle.isJudging() != wasJudging) return true;
        // The longer a scheduler has been idle, the less often it is looked at.
        int pause = Math.min(CoarseClock.ticksSince(activeAt) / 4, LONGEST_PAUSE_TICKS);
        return unsettled && CoarseClock.ticksSince(inspectedAt) >= pause;
    }

    /** Returns whether the last inspection holds until a task runs or the scheduler is shut down. */
    boolean isSettled() {
        return !unsettled && scheduler.lifecycle.isJudging() == wasJudging;
    }

    /** Looks at a scheduler whose pulse has stood for so many ticks. */
    void inspect(long pulse, int quietTicks) {
        int now = CoarseClock.ticks();
        unsettled = true; // if this throws
        boolean mayChange = false;
        wasJudging = scheduler.lifecycle.isJudging();
        if (action != OnSuspicion.OFF && !scheduler.lifecycle.isStopping()) {
            List<TaskState> tasks = scheduler.census.tasks();
            if (cycles == null) cycles = new CycleDetector(scheduler, threshold, this::reportCycle);
            cycles.inspect(tasks);
            if (wasJudging) mayChange = quietTicks < threshold || lookAtSleep(tasks, pulse);
        }
        unsettled = mayChange;
        inspectedAt = now;
    }

    /** Returns whether it has to look again even if no task runs. */
    private boolean lookAtSleep(List<TaskState> tasks, long pulse) {
        if (!Sleep.of(tasks).isSuspect()) return false;
        // An outsider can clear a deadline action without waking anyone.
        return scheduler.census.hasPendingDeadlines() || !reportSleep(tasks, pulse);
    }

    /** A cycle that has put every task to sleep gets the fuller report of a sleep, and not both. */
    private void reportCycle(Snapshot snapshot, String report) {
        long pulse = scheduler.census.pulse();
        List<TaskState> tasks = scheduler.census.tasks();
        boolean asleep = wasJudging && Sleep.of(tasks).isSuspect() && !scheduler.census.hasPendingDeadlines();
        if (!asleep || !reportSleep(tasks, pulse)) report(snapshot, report);
    }

    /** Returns false if a task ran meanwhile, or if nothing stands in the way of a verdict. */
    private boolean reportSleep(List<TaskState> tasks, long pulse) {
        String unseen = JvmCensus.whyUnavailable();
        List<String> wakers = unseen == null ? outsiders.name(tasks, Reports.MOST_WAKERS + 1) : List.of();
        if (unseen == null && wakers.isEmpty()) {
            scheduler.dispatcher.recheck();
            return false;
        }
        Snapshot snapshot = Snapshots.take(scheduler);
        if (!Sleep.of(tasks).isSuspect() || scheduler.census.pulse() != pulse) return false;
        Set<Optional<StackTraceElement>> sites = snapshot.tasks().stream()
                .map(task -> Optional.ofNullable(task.site()))
                .collect(Collectors.toSet());
        if (reportedSleeps.add(new Seen(sites, snapshot.cycles().size()))) {
            report(
                    snapshot,
                    unseen == null
                            ? Reports.suspectedSleep(scheduler, snapshot, wakers)
                            : Reports.suspectedSleepUnseen(scheduler, snapshot, unseen));
        }
        return true;
    }

    private void report(Snapshot snapshot, String report) {
        if (scheduler.lifecycle.isStopping()) return;
        scheduler.tally.suspicions.incrementAndGet();
        FlightEvents.deadlock(snapshot, false, report);
        if (action == OnSuspicion.FAIL) {
            scheduler.failures.endRun(new DeadlockException(report, Snapshots.take(scheduler)));
        } else {
            Log.warn(report);
        }
    }
}
