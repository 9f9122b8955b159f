package dev.weft.internal.report;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.Snapshot.Step;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import dev.weft.diagnostics.WaitInfo.Blocker;
import dev.weft.internal.util.Text;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Why a snapshot's tasks are stuck, in one sentence, and what to try. */
public final class Diagnosis {
    private static final int MOST_HINTS = 4;
    private static final int MOST_LOCKS = 3;

    /** A primitive whose holder has ended. */
    record Abandoned(WaitInfo subject, Blocker holder) {}

    private Diagnosis() {}

    /** Returns the most telling cause: a cycle, or else a holder that has ended, or else that nobody is left. */
    public static String summary(Snapshot snapshot) {
        if (!snapshot.cycles().isEmpty())
            return summary(WaitGraph.whole(snapshot.cycles().getFirst()));
        List<TaskInfo> tasks = snapshot.tasks();
        for (TaskInfo task : tasks) {
            Abandoned abandoned = abandoned(task);
            if (abandoned != null) {
                return abandoned.holder().label() + " has ended without releasing "
                        + Text.oneLine(abandoned.subject().primitive());
            }
        }
        return tasks.size() == 1
                ? Phrases.label(tasks.getFirst()) + " waits, and no other task is left to wake it"
                : Phrases.number(tasks.size()) + " tasks wait, and none is left to wake them";
    }

    private static String summary(List<Step> cycle) {
        String members = members(cycle);
        boolean locks = isOfHeldLocks(cycle);
        if (cycle.size() == 1) {
            return Phrases.label(cycle.getFirst().task())
                    + (locks ? " waits for a lock that it holds itself" : " waits for itself");
        }
        if (locks) {
            return members + " each wait for a lock that the " + (cycle.size() == 2 ? "other" : "next") + " holds";
        }
        for (Step step : cycle) {
            Blocker ahead = step.waitsFor().blockers().getFirst();
            if (cycle.size() == 2 && !ahead.holds()) {
                return Phrases.label(step.task()) + " is queued behind a " + Text.oneLine(ahead.role())
                        + " that waits for it";
            }
        }
        return members + " wait for each other in a cycle";
    }

    private static String members(List<Step> cycle) {
        long outsiders =
                cycle.stream().map(Step::task).filter(Phrases::isOutsider).count();
        if (outsiders == 0) return Phrases.number(cycle.size()) + " tasks";
        if (cycle.size() == 2) {
            return Phrases.label(cycle.getFirst().task()) + " and "
                    + Phrases.label(cycle.getLast().task());
        }
        return Phrases.count(cycle.size() - outsiders, "task", "tasks") + " and "
                + Phrases.count(outsiders, "outsider", "outsiders");
    }

    private static boolean isOfHeldLocks(List<Step> cycle) {
        return cycle.stream()
                .map(Step::waitsFor)
                .allMatch(wait ->
                        Phrases.isLock(wait) && wait.blockers().getFirst().holds());
    }

    static @Nullable Abandoned abandoned(TaskInfo task) {
        for (WaitInfo wait : task.waits()) {
            // A wait with very many holders is shared by very many tasks, and looking at all would be quadratic.
            for (Blocker blocker :
                    wait.blockers().subList(0, Math.min(wait.blockers().size(), 64))) {
                if (blocker.holds() && blocker.hasEnded() && !Phrases.isJoin(wait)) return new Abandoned(wait, blocker);
            }
        }
        return null;
    }

    /** Returns hints for the cause alone. The primitives stuck behind it have hints too, which would mislead. */
    static List<String> hints(Snapshot snapshot) {
        Set<String> hints = new LinkedHashSet<>();
        snapshot.cycles().stream().limit(2).forEach(cycle -> hints.addAll(hints(WaitGraph.whole(cycle))));
        List<TaskGroup> groups = hints.isEmpty() ? TextReport.bySite(snapshot.tasks()) : List.of();
        for (TaskGroup group : groups) {
            Abandoned abandoned = abandoned(group.first());
            if (abandoned != null) {
                hints.add("release " + abandoned.subject().primitive()
                        + " on every path, in a finally block or with try-with-resources.");
            }
        }
        if (hints.isEmpty()) {
            // The oldest task usually waits for the others, so theirs come first.
            for (TaskGroup group : groups.reversed()) {
                for (WaitInfo wait : group.first().waits()) hints.addAll(wait.hints());
            }
        }
        return hints.stream().limit(MOST_HINTS).toList();
    }

    private static List<String> hints(List<Step> cycle) {
        List<String> hints = new ArrayList<>();
        cycle.stream()
                .limit(MOST_HINTS)
                .forEach(step -> hints.addAll(step.waitsFor().hints()));
        if (!hints.isEmpty()) return hints;
        List<WaitInfo> locks =
                cycle.stream().map(Step::waitsFor).filter(Phrases::isLock).toList();
        if (locks.size() == cycle.size() && cycle.size() > 1) {
            return List.of("take " + names(locks) + " in the same order in every task.");
        }
        if (!locks.isEmpty()) return List.of("release " + names(locks) + " before waiting for a task that needs it.");
        return List.of("one of the tasks in the cycle must go on without waiting for the next.");
    }

    private static String names(List<WaitInfo> locks) {
        if (locks.size() > MOST_LOCKS) return "these " + Phrases.number(locks.size()) + " locks";
        List<String> names =
                locks.stream().map(Diagnosis::name).distinct().sorted().toList();
        if (names.size() == 1) return (locks.size() == 1 ? "" : "the locks named ") + names.getFirst();
        return String.join(", ", names.subList(0, names.size() - 1)) + " and " + names.getLast();
    }

    private static String name(WaitInfo wait) {
        return wait.primitive().substring(Math.max(wait.primitive().indexOf('"'), 0));
    }
}
