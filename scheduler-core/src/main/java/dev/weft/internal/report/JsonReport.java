package dev.weft.internal.report;

import dev.weft.diagnostics.Counters;
import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A snapshot as JSON. Waits and stacks are written once each, and tasks refer to them by position. */
final class JsonReport {
    private static final int VERSION = 1;

    private final StringBuilder out = new StringBuilder();
    private final Table<WaitInfo> waits = new Table<>();
    private final Table<List<StackTraceElement>> stacks = new Table<>();

    private static final class Table<T> {
        final List<T> rows = new ArrayList<>();
        private final Map<T, Integer> positions = new IdentityHashMap<>();

        int positionOf(T row) {
            int position = positions.computeIfAbsent(row, _ -> rows.size());
            if (position == rows.size()) rows.add(row);
            return position;
        }
    }

    private JsonReport() {}

    static String of(Snapshot snapshot) {
        var report = new JsonReport();
        report.write(snapshot);
        return report.out.toString();
    }

    private void write(Snapshot snapshot) {
        out.append("{\"version\":").append(VERSION);
        text("scheduler", snapshot.schedulerName());
        text("backend", snapshot.backend().name().toLowerCase(Locale.ROOT));
        text("takenAt", snapshot.takenAt().toString());
        Counters counters = snapshot.counters();
        key("counters").append("{\"liveTasks\":").append(counters.getLiveTasks());
        key("endedTasks").append(counters.getEndedTasks());
        key("runQueueLength").append(counters.getRunQueueLength());
        key("switches").append(counters.getSwitches());
        key("stalls").append(counters.getStalls());
        key("suspicions").append(counters.getSuspicions());
        key("failures").append(counters.getFailures());
        key("pendingBlockingCalls").append(counters.getPendingBlockingCalls()).append('}');
        list("tasks", snapshot.tasks(), this::task);
        list("cycles", snapshot.cycles(), cycle -> array(cycle, this::step));
        list("waits", waits.rows, this::waitInfo);
        list("stacks", stacks.rows, stack -> array(stack, frame -> Json.quote(out, frame.toString())));
        out.append('}');
    }

    private void task(TaskInfo task) {
        out.append("{\"id\":").append(task.id());
        text("name", task.name());
        text("state", task.state().name());
        key("cancelled").append(task.isCancelled());
        key("timed").append(task.isTimed());
        key("parkedMillis").append(task.parkedFor().toMillis());
        list("waits", task.waits(), wait -> out.append(waits.positionOf(wait)));
        key("stack").append(stacks.positionOf(task.stack()));
        frame("site", task.site());
        frame("startedAt", task.startedAt());
        out.append('}');
    }

    private void step(Snapshot.Step step) {
        out.append("{\"task\":").append(step.task().id());
        key("wait").append(waits.positionOf(step.waitsFor()));
        if (!step.through().isEmpty()) list("through", step.through(), this::outsideStep);
        out.append('}');
    }

    private void outsideStep(Snapshot.Step step) {
        out.append("{\"wait\":").append(waits.positionOf(step.waitsFor()));
        text("label", step.task().name());
        key("stack").append(stacks.positionOf(step.task().stack()));
        frame("site", step.task().site());
        out.append('}');
    }

    private void waitInfo(WaitInfo wait) {
        out.append("{\"primitiveId\":").append(wait.primitiveId());
        text("primitive", wait.primitive());
        text("operation", wait.operation());
        list("details", wait.details(), detail -> Json.quote(out, detail));
        list("hints", wait.hints(), hint -> Json.quote(out, hint));
        list("blockers", wait.blockers(), this::blocker);
        out.append('}');
    }

    private void blocker(WaitInfo.Blocker blocker) {
        out.append("{\"task\":")
                .append(blocker.taskId().isPresent() ? blocker.taskId().getAsLong() : "null");
        text("label", blocker.label());
        key("ended").append(blocker.hasEnded());
        key("holds").append(blocker.holds());
        text("role", blocker.role());
        frame("since", blocker.since());
        out.append('}');
    }

    /** Begins a member that is not its object's first. */
    private StringBuilder key(String name) {
        return out.append(",\"").append(name).append("\":");
    }

    private void text(String name, @Nullable String value) {
        Json.quote(key(name), value);
    }

    private void frame(String name, @Nullable StackTraceElement frame) {
        text(name, frame == null ? null : UserFrames.format(frame));
    }

    private <T> void list(String name, List<T> elements, Consumer<T> write) {
        key(name);
        array(elements, write);
    }

    private <T> void array(List<T> elements, Consumer<T> write) {
        out.append('[');
        for (int i = 0; i < elements.size(); i++) {
            if (i > 0) out.append(',');
            write.accept(elements.get(i));
        }
        out.append(']');
    }
}
