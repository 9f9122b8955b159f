package dev.weft.internal.report;

import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import dev.weft.internal.util.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Tasks that a report describes at once: they do the same thing at the same place.
 *
 * @param targets how many different primitives, or sets of them, they wait on
 */
record TaskGroup(List<TaskInfo> tasks, int targets) {
    /** Up to this many names, or primitives at one place, are all spelled out. */
    private static final int FEW = 5;

    private static final int MOST_CASES = 6;
    private static final Pattern DIGITS = Pattern.compile("[0-9]+");

    /** Groups tasks in the order of their first members. Those that differ in {@code place} stay apart. */
    static List<TaskGroup> of(List<TaskInfo> tasks, Function<TaskInfo, ?> place) {
        List<TaskGroup> groups = new ArrayList<>();
        for (List<TaskInfo> alike : groupBy(tasks, task -> shape(task, place.apply(task)))) {
            List<List<TaskInfo>> byTarget = groupBy(alike, TaskGroup::target);
            if (byTarget.size() > FEW) groups.add(new TaskGroup(alike, byTarget.size()));
            else byTarget.forEach(same -> groups.add(new TaskGroup(same, 1)));
        }
        return groups;
    }

    private static List<List<TaskInfo>> groupBy(List<TaskInfo> tasks, Function<TaskInfo, ?> key) {
        Map<Object, List<TaskInfo>> groups = new LinkedHashMap<>();
        for (TaskInfo task : tasks) {
            groups.computeIfAbsent(key.apply(task), _ -> new ArrayList<>(1)).add(task);
        }
        return new ArrayList<>(groups.values());
    }

    private static List<Object> shape(TaskInfo task, Object place) {
        List<Object> shape = new ArrayList<>(
                Arrays.asList(place, task.state(), task.isTimed(), task.isCancelled(), task.startedAt()));
        if (Phrases.isOutsider(task)) shape.add(task.id());
        for (WaitInfo wait : task.waits()) {
            shape.add(Phrases.kind(wait));
            shape.add(wait.operation());
            shape.add(!wait.blockers().isEmpty() && wait.blockers().getFirst().hasEnded());
        }
        return shape;
    }

    private static List<Integer> target(TaskInfo task) {
        List<Integer> ids = new ArrayList<>(task.waits().size());
        for (WaitInfo wait : task.waits()) ids.add(wait.primitiveId());
        return ids;
    }

    TaskInfo first() {
        return tasks.getFirst();
    }

    /** Describes them, with what they wait for on lines of its own if it names holders or is one of several. */
    String describe(String remark, boolean compact) {
        TaskInfo first = first();
        var text = new StringBuilder(names());
        if (first.isCancelled()) text.append(" (cancelled)");
        if (first.startedAt() != null)
            text.append(" (started").append(Phrases.at(first.startedAt())).append(')');
        text.append(remark).append(' ').append(Phrases.doing(first, tasks.size() > 1));
        List<WaitInfo> waits = first.waits();
        if (waits.isEmpty()) return text.toString();
        String indent = "\n      ";
        boolean simple = targets == 1 && waits.size() == 1;
        boolean sameLine = simple && (compact || waits.getFirst().blockers().isEmpty());
        text.append(sameLine ? " " : indent);
        if (targets > 1) {
            text.append("on ").append(Phrases.number(targets));
            text.append(waits.size() == 1 ? " different primitives: " : " different sets of primitives: ");
            text.append(Phrases.label(first)).append(", for one, waits").append(indent);
        }
        return text.append(Phrases.some(waits, MOST_CASES, Phrases::waitingFor, indent + "or "))
                .toString();
    }

    private String names() {
        if (tasks.size() == 1) return Phrases.label(first());
        String count = Phrases.number(tasks.size()) + " tasks";
        String name = first().name();
        if (tasks.stream().allMatch(task -> task.name().equals(name))) return count + " named " + Text.quote(name);
        if (tasks.size() <= FEW) return count + " (" + Phrases.some(tasks, FEW, Phrases::label, ", ") + ")";
        String pattern = withoutNumbers(name);
        if (tasks.stream().allMatch(task -> withoutNumbers(task.name()).equals(pattern))) {
            return count + " (" + Phrases.label(first()) + " to " + Phrases.label(tasks.getLast()) + ")";
        }
        return count + " (" + Phrases.some(tasks, 3, Phrases::label, ", ") + ")";
    }

    private static String withoutNumbers(String name) {
        return DIGITS.matcher(name).replaceAll("N");
    }
}
