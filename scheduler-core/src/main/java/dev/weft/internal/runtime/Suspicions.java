package dev.weft.internal.runtime;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.monitoring.FlightEvents;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the deadlocks that cannot be proven: a cycle that lasts, and a sleep of all tasks that an outsider could end. */
final class Suspicions {
    // Runs on the inspector's thread while the tasks run on. It goes only by waits that are older than the threshold,
    // which do not flicker, and it confirms what it found in the snapshot that it reports.
    private static final int LONGEST_PAUSE_TICKS = 300;

    private final SchedulerCore scheduler;
    private final int threshold;
    private final Cycles cycles;

    /** Where the tasks slept when that was last reported. A run that serves an outsider comes back there often. */
    private Set<Optional<StackTraceElement>> reportedSleep = Set.of();

    private final int startedAt = WatchClock.ticks;
    private int inspectedAt = startedAt;
    private boolean unsettled;
    private boolean wasJudging;

    Suspicions(SchedulerCore scheduler, int threshold) {
        this.scheduler = scheduler;
        this.threshold = threshold;
        this.cycles = new Cycles(scheduler, threshold, this::report);
    }

    /** Returns whether the scheduler itself is younger than the threshold. */
    boolean isTooEarly() {
        return WatchClock.ticksSince(startedAt) < threshold;
    }

    /** Returns whether a wait can have grown old since the last inspection, given the tasks' last sign of life. */
    boolean mayHaveNews(int activeAt) {
        if (isTooEarly()) return false;
        if (inspectedAt - activeAt < threshold || scheduler.liveness.isJudging() != wasJudging) return true;
        // The longer a scheduler has been idle, the less often it is looked at.
        int pause = Math.min(WatchClock.ticksSince(activeAt) / 4, LONGEST_PAUSE_TICKS);
        return unsettled && WatchClock.ticksSince(inspectedAt) >= pause;
    }

    /** Returns whether the last inspection holds until a task runs or the scheduler is shut down. */
    boolean isSettled() {
        return !unsettled && scheduler.liveness.isJudging() == wasJudging;
    }

    /** Looks at a scheduler whose pulse has stood for so many ticks. */
    void inspect(long pulse, int quietTicks) {
        int now = WatchClock.ticks;
        unsettled = true; // if this throws
        boolean mayChange = false;
        wasJudging = scheduler.liveness.isJudging();
        if (!scheduler.shutdown.isStopping()) {
            List<TaskState> tasks = scheduler.dispatcher.tasks();
            cycles.inspect(tasks);
            // A cycle explains why the rest fell asleep, and one report is enough.
            if (!cycles.isAnyStanding() && wasJudging) {
                mayChange = quietTicks < threshold || lookAtSleep(tasks, pulse);
            }
        }
        unsettled = mayChange;
        inspectedAt = now;
    }

    private static boolean isStuck(TaskState task) {
        return task.observedState() == TaskInfo.State.PARKED && !task.timed;
    }

    /** Returns whether it has to look again even if no task runs. */
    private boolean lookAtSleep(List<TaskState> tasks, long pulse) {
        if (tasks.isEmpty()) return false;
        if (scheduler.dispatcher.hasAlarms()) return tasks.stream().allMatch(Suspicions::isStuck);
        Sleep sleep = sleepOf(tasks);
        if (sleep == null) return false;
        // Without waking anyone, an outsider can open a closed wait by touching its primitive, and can end.
        if (sleep.openWait == null || scheduler.outsiders.isAnyAlive(tasks)) return true;
        Snapshot snapshot = Snapshots.take(scheduler);
        // Looked at again, since an outsider may have woken someone just before it ended.
        String open = sleepOf(tasks) instanceof Sleep still ? still.openWait : null;
        if (open == null || scheduler.dispatcher.pulse() != pulse) return true;
        Set<Optional<StackTraceElement>> sites = snapshot.tasks().stream()
                .map(task -> Optional.ofNullable(task.site()))
                .collect(Collectors.toSet());
        if (!sites.equals(reportedSleep)) report(snapshot, Reports.suspectedSleep(scheduler, snapshot, open));
        reportedSleep = sites;
        return false;
    }

    /** A sleep of all tasks, with the wait that keeps a verdict from being given, if there is one. */
    private record Sleep(@Nullable String openWait) {}

    /** Returns null unless all tasks are asleep and none has declared an outsider. */
    private @Nullable Sleep sleepOf(List<TaskState> tasks) {
        String open = null;
        Set<Wait> examined = new HashSet<>();
        for (TaskState task : tasks) {
            if (!task.isParked() || task.timed) return null;
            WaitFacts.Reach cancellers = Scope.reachOfCancellers(task);
            if (cancellers == WaitFacts.Reach.SHARED) return null;
            if (open == null && cancellers != WaitFacts.Reach.CLOSED) open = "the context of " + task;
            for (Wait wait : Wait.of(task)) {
                if (!examined.add(wait)) continue;
                WaitFacts.Reach reach = wait.describe().reach(scheduler);
                if (reach == WaitFacts.Reach.SHARED) return null;
                if (open == null && reach != WaitFacts.Reach.CLOSED)
                    open = wait.guard().toString();
            }
        }
        return new Sleep(open);
    }

    private void report(Snapshot snapshot, String report) {
        if (scheduler.shutdown.isStopping()) return;
        FlightEvents.deadlock(snapshot, false, report);
        if (scheduler.settings.failOnSuspicion) {
            scheduler.failures.endRun(Handles.get().newDeadlock(report, Snapshots.take(scheduler)));
        } else {
            Log.warn(report);
        }
    }
}
