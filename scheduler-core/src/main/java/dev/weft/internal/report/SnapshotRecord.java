package dev.weft.internal.report;

import dev.weft.Backend;
import dev.weft.diagnostics.Counters;
import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** See {@link Snapshot}. Tasks with equal stacks must have the same list, so that grouping need not compare frames. */
public record SnapshotRecord(
        String schedulerName,
        Backend backend,
        Instant takenAt,
        Counters counters,
        List<TaskInfo> tasks,
        List<List<Step>> cycles)
        implements Snapshot {

    @Override
    public List<List<TaskInfo>> parkedLongerThan(Duration time) {
        Objects.requireNonNull(time, "the time is null: pass how long a task must have been parked");
        Map<List<StackTraceElement>, List<TaskInfo>> byStack = new IdentityHashMap<>();
        List<List<TaskInfo>> groups = new ArrayList<>();
        for (TaskInfo task : tasks) {
            if (!Phrases.isWaiting(task) || task.parkedFor().compareTo(time) <= 0) continue;
            List<TaskInfo> group = byStack.computeIfAbsent(task.stack(), _ -> new ArrayList<>());
            if (group.isEmpty()) groups.add(group);
            group.add(task);
        }
        groups.sort(Comparator.comparingInt(group -> -group.size()));
        return groups.stream().map(List::copyOf).toList();
    }

    @Override
    public String toText() {
        return TextReport.dump(this);
    }

    @Override
    public String toJson() {
        return JsonReport.of(this);
    }

    @Override
    public String toDot() {
        return DotReport.of(this);
    }

    @Override
    public String toString() {
        return toText();
    }
}
