package dev.weft.internal.report;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.Snapshot.Step;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import dev.weft.internal.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A snapshot as text. Every line that it adds to a message begins with a line break and is indented. */
public final class TextReport {
    private static final int MOST_CYCLES = 3;
    private static final int MOST_STEPS = 6;
    private static final int MOST_GROUPS = 10;
    private static final int MOST_FRAMES = 32;

    private TextReport() {}

    /** Returns the cycles and the tasks, short enough for a screen. */
    public static String tasks(Snapshot snapshot) {
        return tasks(snapshot, false);
    }

    /** Like {@link #tasks(Snapshot)}, for tasks that are all stuck, and with hints. */
    public static String stuckTasks(Snapshot snapshot) {
        var text = new StringBuilder(tasks(snapshot, !snapshot.cycles().isEmpty()));
        for (String hint : Diagnosis.hints(snapshot)) text.append("\n  Hint: ").append(Text.oneLine(hint));
        return text.toString();
    }

    private static String tasks(Snapshot snapshot, boolean blameCycles) {
        var text = new StringBuilder();
        List<List<Step>> cycles = WaitGraph.wholeCycles(snapshot);
        appendCycles(text, cycles);
        List<TaskInfo> inCycles =
                cycles.stream().flatMap(cycle -> cycle.stream().map(Step::task)).toList();
        Set<Long> listed = idsOf(inCycles);
        List<TaskInfo> others = snapshot.tasks().stream()
                .filter(task -> !listed.contains(task.id()))
                .toList();
        appendGroups(text, "", bySite(inCycles));
        if (blameCycles) {
            Set<Long> unrelated = behindEndedHoldersAlone(snapshot, listed);
            List<TaskInfo> behind = others.stream()
                    .filter(task -> !unrelated.contains(task.id()))
                    .toList();
            List<TaskInfo> apart = others.stream()
                    .filter(task -> unrelated.contains(task.id()))
                    .toList();
            appendGroups(text, "Stuck behind the cycle: ", bySite(behind));
            appendGroups(text, "Also stuck: ", bySite(apart));
        } else {
            appendGroups(text, "", bySite(others));
        }
        return text.toString();
    }

    /** Returns the ids of the tasks whose waits lead to a holder that has ended, and to no cycle. */
    private static Set<Long> behindEndedHoldersAlone(Snapshot snapshot, Set<Long> inCycles) {
        Set<Long> ids = idsOf(snapshot.tasks().stream()
                .filter(task -> Diagnosis.abandoned(task) != null)
                .toList());
        if (ids.isEmpty()) return ids;
        var graph = new WaitGraph(snapshot.tasks());
        ids.addAll(idsOf(graph.reaching(ids::contains)));
        ids.removeAll(idsOf(graph.reaching(inCycles::contains)));
        return ids;
    }

    private static Set<Long> idsOf(List<TaskInfo> tasks) {
        return tasks.stream().map(TaskInfo::id).collect(Collectors.toCollection(HashSet::new));
    }

    /** If some groups have to be left out, those that wait for a holder which has ended must not be among them. */
    static List<TaskGroup> bySite(List<TaskInfo> tasks) {
        List<TaskGroup> groups = TaskGroup.of(tasks, task -> Optional.ofNullable(task.site()));
        groups.sort(Comparator.comparing(group -> Diagnosis.abandoned(group.first()) == null));
        return groups;
    }

    private static void appendGroups(StringBuilder text, String prefix, List<TaskGroup> groups) {
        int shown = Math.min(groups.size(), MOST_GROUPS);
        for (TaskGroup group : groups.subList(0, shown)) {
            text.append("\n  ").append(prefix).append(group.describe("", !prefix.isEmpty()));
        }
        int rest = groups.stream()
                .skip(shown)
                .mapToInt(group -> group.tasks().size())
                .sum();
        if (rest > 0) text.append("\n  and ").append(Phrases.count(rest, "more task", "more tasks"));
    }

    private static void appendCycles(StringBuilder text, List<List<Step>> cycles) {
        cycles.stream()
                .limit(MOST_CYCLES)
                .forEach(cycle -> text.append("\n  Cycle: ").append(chain(cycle)));
        int rest = cycles.size() - MOST_CYCLES;
        if (rest > 0) text.append("\n  and ").append(Phrases.count(rest, "more cycle", "more cycles"));
    }

    private static String chain(List<Step> cycle) {
        List<String> links = new ArrayList<>();
        if (cycle.size() <= MOST_STEPS) {
            cycle.forEach(step -> links.add(link(step)));
        } else {
            links.add(link(cycle.get(0)));
            links.add(link(cycle.get(1)));
            links.add("... " + Phrases.number(cycle.size() - 3) + " more tasks ...");
            links.add(link(cycle.getLast()));
        }
        links.add(Phrases.label(cycle.getFirst().task()));
        return String.join(" -> ", links);
    }

    private static String link(Step step) {
        WaitInfo wait = step.waitsFor();
        return Phrases.label(step.task()) + " -> " + (Phrases.isJoin(wait) ? "join" : Text.oneLine(wait.primitive()));
    }

    /** Returns the counters, the cycles, and every group of tasks with its stack. */
    static String dump(Snapshot snapshot) {
        var text = new StringBuilder("Scheduler " + Text.quote(snapshot.schedulerName()));
        text.append(" (")
                .append(snapshot.backend().name().toLowerCase(Locale.ROOT))
                .append("): ");
        text.append(snapshot.counters());
        appendCycles(text, WaitGraph.wholeCycles(snapshot));
        Map<List<StackTraceElement>, Integer> stacks = new IdentityHashMap<>();
        for (TaskGroup group : TaskGroup.of(
                WaitGraph.withOutsiders(snapshot), task -> stacks.computeIfAbsent(task.stack(), _ -> stacks.size()))) {
            text.append("\n\n  ").append(group.describe(age(group), false));
            text.append(frames(group.first()));
        }
        return text.toString();
    }

    private static String age(TaskGroup group) {
        var millis = group.tasks().stream()
                .mapToLong(task -> task.parkedFor().toMillis())
                .summaryStatistics();
        if (millis.getMax() == 0) return "";
        String shortest = Phrases.time(Duration.ofMillis(millis.getMin()));
        String longest = Phrases.time(Duration.ofMillis(millis.getMax()));
        return " [" + (shortest.equals(longest) ? "" : shortest + " to ") + longest + "]";
    }

    /** Returns a task's stack from the call that its own code made, down to the body that it was spawned with. */
    public static String frames(TaskInfo task) {
        return frames(task.stack(), task.site());
    }

    static String frames(List<StackTraceElement> stack, @Nullable StackTraceElement site) {
        int from = site == null ? 0 : Math.max(stack.indexOf(site) - 1, 0);
        int to = stack.size();
        while (site != null && to > from && UserFrames.isLibrary(stack.get(to - 1))) to--;
        String indent = "\n        ";
        return from == to
                ? ""
                : indent
                        + Phrases.some(
                                stack.subList(from, to), MOST_FRAMES, frame -> Text.oneLine("at " + frame), indent);
    }
}
