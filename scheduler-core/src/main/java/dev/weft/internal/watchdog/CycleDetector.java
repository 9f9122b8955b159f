package dev.weft.internal.watchdog;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.Snapshot.Step;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.config.OnSuspicion;
import dev.weft.internal.jdk.LockOwners;
import dev.weft.internal.report.WaitGraph;
import dev.weft.internal.snapshot.Capture;
import dev.weft.internal.snapshot.Party;
import dev.weft.internal.snapshot.Reports;
import dev.weft.internal.snapshot.Sighting;
import dev.weft.internal.snapshot.Snapshots;
import dev.weft.internal.snapshot.WaitTarget;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.CoarseClock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;

/** Finds the lasting cycles of waits that a scheduler's tasks are in, and reports each of them once. */
final class CycleDetector {
    // Runs on the inspector's thread, which all schedulers share, while the tasks run on.
    // A cycle is reported once each of its waits has lasted for the threshold, and only if the snapshot for the report
    // shows it again. Where nobody noted when a wait began, it counts from the first inspection that saw it in a cycle.

    /** A wait in a cycle, and when it began at the latest. */
    private record Member(Sighting seen, int since) {}

    private final SchedulerCore scheduler;
    private final int threshold;
    private final boolean fails;
    private final BiConsumer<Snapshot, String> reporter;

    /** The waits of the cycles that are too young to report. */
    private Map<Party, Member> pending = Map.of();

    CycleDetector(SchedulerCore scheduler, int threshold, BiConsumer<Snapshot, String> reporter) {
        this.scheduler = scheduler;
        this.threshold = threshold;
        this.fails = scheduler.settings.chosenOnSuspicion() == OnSuspicion.FAIL;
        this.reporter = reporter;
    }

    private SchedulerWatch watch() {
        return Objects.requireNonNull(scheduler.lifecycle.listener(SchedulerWatch.class));
    }

    private Map<Party, Sighting> reported() {
        return watch().inReportedCycles;
    }

    /** Looks at all of the scheduler's tasks. */
    void inspect(List<TaskState> tasks) {
        watch().cyclePace.poll(true); // if this throws
        boolean unseen = false;
        Set<WaitTarget> withBlockers = new HashSet<>();
        List<TaskState> blocked = new ArrayList<>();
        for (TaskState task : tasks) {
            TaskInfo.State state = task.observedState();
            // A task that is running, or has a thread to itself, can begin a wait for a JDK lock with no change of the
            // pulse.
            boolean onItsOwn =
                    state == TaskInfo.State.RUNNING || (state == TaskInfo.State.IN_JDK_WAIT && !task.takesTurns());
            unseen |= onItsOwn;
            if (!onItsOwn && CoarseClock.ticksSince(task.parkedAt()) < CyclePace.YOUNG_TICKS) continue;
            if (state == TaskInfo.State.PARKED ? WaitTarget.namesSomeone(task, withBlockers) : isHeldUpInJdk(task)) {
                blocked.add(task);
            }
        }
        if (blocked.isEmpty()) {
            reported().clear();
            pending = Map.of();
        } else {
            Capture.Survey survey = Capture.survey(scheduler, blocked);
            forgetEndedWaits(survey);
            reportOldCycles(survey);
            unseen |= survey.open();
        }
        watch().cyclePace.poll(unseen || !pending.isEmpty());
    }

    private static boolean isHeldUpInJdk(TaskState task) {
        return Party.of(task).thread() instanceof Thread own && LockOwners.isHeldUp(own);
    }

    private void forgetEndedWaits(Capture.Survey survey) {
        if (reported().isEmpty()) return;
        Set<Party> lasting = new HashSet<>();
        for (Sighting seen : survey.blocked().values()) {
            if (seen.continues(reported().get(seen.party()))) lasting.add(seen.party());
        }
        reported().keySet().retainAll(lasting);
    }

    private void reportOldCycles(Capture.Survey survey) {
        Map<Party, Member> young = new HashMap<>();
        Map<Long, Sighting> old = new HashMap<>();
        for (List<Step> cycle : survey.snapshot().cycles()) {
            Map<Long, Sighting> waits = new HashMap<>();
            for (Step step : WaitGraph.whole(cycle)) {
                long id = step.task().id();
                waits.put(id, Objects.requireNonNull(survey.blocked().get(id)));
            }
            if (waits.values().stream().anyMatch(this::isReported)) {
                waits.values().forEach(this::markReported);
                continue;
            }
            List<Member> members = waits.values().stream().map(this::member).toList();
            int age = members.stream()
                    .mapToInt(member -> CoarseClock.ticksSince(member.since()))
                    .min()
                    .orElseThrow();
            members.forEach(member -> young.put(member.seen().party(), member));
            if (age >= threshold) old.putAll(waits);
            else watch().cyclePace.expectReportIn(threshold - age);
        }
        pending = young;
        if (old.isEmpty() || !report(survey, old.keySet())) return;
        old.values().forEach(this::markReported);
        young.keySet().removeIf(reported()::containsKey);
    }

    private Member member(Sighting seen) {
        Member before = pending.get(seen.party());
        if (before != null && seen.continues(before.seen())) return before;
        return new Member(seen, seen.since().orElse(CoarseClock.ticks()));
    }

    /** A cycle through two schedulers is logged by one of them, and fails each that asked for that. */
    private boolean isReported(Sighting seen) {
        if (reported().containsKey(seen.party())) return true;
        return !fails
                && seen.party().task() instanceof TaskState task
                && task.core().lifecycle.listener(SchedulerWatch.class) instanceof SchedulerWatch other
                && seen.continues(other.inReportedCycles.get(seen.party()));
    }

    private void markReported(Sighting seen) {
        reported().put(seen.party(), seen);
    }

    /** Returns false if the cycles of these members have come undone meanwhile. */
    private boolean report(Capture.Survey survey, Set<Long> members) {
        List<TaskState> stuck = survey.graph().reaching(members::contains).stream()
                .map(each -> Objects.requireNonNull(survey.blocked().get(each.id()))
                        .party()
                        .task())
                .filter(task -> task != null && task.scheduler == scheduler)
                .toList();
        Snapshot snapshot = Snapshots.take(scheduler, () -> stuck);
        if (snapshot.cycles().isEmpty()) return false;
        reporter.accept(snapshot, Reports.suspectedCycle(scheduler, snapshot));
        return true;
    }
}
