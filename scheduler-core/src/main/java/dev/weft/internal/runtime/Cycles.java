package dev.weft.internal.runtime;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.report.WaitGraph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Finds the cycles of waits that last, and reports each of them once. */
final class Cycles {
    // Runs on the inspector's thread while the tasks run on. It goes only by waits that are older than the threshold,
    // which do not flicker, and it confirms what it found in the snapshot that it reports.
    private final SchedulerCore scheduler;
    private final int threshold;
    private final BiConsumer<Snapshot, String> reporter;

    /** The tasks of the reported cycles that still stand, and when each parked. */
    private final Map<TaskState, Integer> inReportedCycles = new HashMap<>();

    Cycles(SchedulerCore scheduler, int threshold, BiConsumer<Snapshot, String> reporter) {
        this.scheduler = scheduler;
        this.threshold = threshold;
        this.reporter = reporter;
    }

    /** Looks at all of the scheduler's tasks. */
    void inspect(List<TaskState> tasks) {
        inReportedCycles
                .entrySet()
                .removeIf(each -> !isStuck(each.getKey()) || each.getKey().parkedAt != each.getValue());
        lookForCycles(tasks);
    }

    /** Returns whether a reported cycle still stood at the last inspection. */
    boolean isAnyStanding() {
        return !inReportedCycles.isEmpty();
    }

    private static boolean isStuck(TaskState task) {
        return task.observedState() == TaskInfo.State.PARKED && !task.timed;
    }

    private void lookForCycles(List<TaskState> tasks) {
        List<TaskState> blocked = longBlocked(tasks);
        if (blocked.isEmpty()) return;
        Snapshot rough = Capture.withoutStacks(scheduler, blocked);
        Set<Long> known = inReportedCycles.keySet().stream().map(TaskState::id).collect(Collectors.toSet());
        Set<Long> fresh = new HashSet<>();
        for (List<Snapshot.Step> cycle : rough.cycles()) {
            List<Long> ids = cycle.stream().map(step -> step.task().id()).toList();
            if (ids.stream().noneMatch(known::contains)) fresh.addAll(ids);
        }
        if (fresh.isEmpty()) return;
        Set<Long> involved = new WaitGraph(rough.tasks())
                .reaching(fresh::contains).stream().map(TaskInfo::id).collect(Collectors.toSet());
        List<TaskState> stuck =
                blocked.stream().filter(task -> involved.contains(task.id())).toList();
        Snapshot snapshot = Snapshots.take(
                scheduler, () -> stuck.stream().filter(this::isLongStuck).toList());
        if (snapshot.cycles().isEmpty()) return;
        reporter.accept(snapshot, Reports.suspectedCycle(scheduler, snapshot));
        for (TaskState task : stuck) {
            if (fresh.contains(task.id())) inReportedCycles.put(task, task.parkedAt);
        }
    }

    private boolean isLongStuck(TaskState task) {
        return WatchClock.ticksSince(task.parkedAt) >= threshold && isStuck(task);
    }

    /** Returns the tasks that have long been waiting for someone in particular. Most idle tasks wait for anyone. */
    private List<TaskState> longBlocked(List<TaskState> tasks) {
        Set<Wait> namesSomeone = new HashSet<>();
        List<TaskState> blocked = new ArrayList<>();
        for (TaskState task : tasks) {
            if (!isLongStuck(task)) continue;
            List<Wait> waits = Wait.of(task);
            if (waits.isEmpty()) continue;
            // Only the first wait is asked here, and only a yes is remembered: a million noes would fill the set.
            Wait first = waits.getFirst();
            if (namesSomeone.contains(first) || hasBlockers(first)) {
                namesSomeone.add(first);
                blocked.add(task);
            }
        }
        return blocked;
    }

    private static boolean hasBlockers(Wait wait) {
        try {
            return !wait.describe().blockers.isEmpty();
        } catch (RuntimeException _) {
            return false; // one broken describer must not hide every cycle, and a snapshot shows what it threw
        }
    }
}
