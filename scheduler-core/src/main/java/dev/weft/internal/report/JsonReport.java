package dev.weft.internal.report;

import dev.weft.diagnostics.Counters;
import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A snapshot as JSON. Waits and stacks are written once each, and tasks refer to them by position. */
final class JsonReport {
    private static final int VERSION = 1;

    private final JsonWriter json;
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

    private JsonReport(JsonWriter json) {
        this.json = json;
    }

    static String of(Snapshot snapshot) {
        var out = new StringBuilder();
        try {
            new JsonReport(JsonWriter.onOneLine(out)).write(snapshot);
        } catch (IOException e) {
            throw new UncheckedIOException(e); // a StringBuilder throws none
        }
        return out.toString();
    }

    private void write(Snapshot snapshot) throws IOException {
        json.beginObject().member("version", VERSION);
        json.name("scheduler").value(snapshot.schedulerName());
        json.name("backend").value(snapshot.backend().name().toLowerCase(Locale.ROOT));
        json.name("takenAt").value(snapshot.takenAt().toString());
        counters(snapshot.counters());
        json.name("tasks").array(snapshot.tasks(), this::task);
        json.name("cycles").array(snapshot.cycles(), cycle -> json.array(cycle, this::step));
        json.name("waits").array(waits.rows, this::waitInfo);
        json.name("stacks").array(stacks.rows, stack -> json.array(stack, frame -> json.value(frame.toString())));
        json.endObject();
    }

    private void counters(Counters counters) throws IOException {
        json.name("counters").beginObject();
        json.member("liveTasks", counters.getLiveTasks());
        json.member("endedTasks", counters.getEndedTasks());
        json.member("runQueueLength", counters.getRunQueueLength());
        json.member("switches", counters.getSwitches());
        json.member("stalls", counters.getStalls());
        json.member("suspicions", counters.getSuspicions());
        json.member("failures", counters.getFailures());
        json.member("pendingBlockingCalls", counters.getPendingBlockingCalls());
        json.endObject();
    }

    private void task(TaskInfo task) throws IOException {
        json.beginObject().member("id", task.id());
        json.name("name").value(task.name());
        json.name("state").value(task.state().name());
        json.name("cancelled").value(task.isCancelled());
        json.name("timed").value(task.isTimed());
        json.member("parkedMillis", task.parkedFor().toMillis());
        json.name("waits").array(task.waits(), wait -> json.value(waits.positionOf(wait)));
        json.member("stack", stacks.positionOf(task.stack()));
        frame("site", task.site());
        frame("startedAt", task.startedAt());
        json.endObject();
    }

    private void step(Snapshot.Step step) throws IOException {
        json.beginObject().member("task", step.task().id());
        json.member("wait", waits.positionOf(step.waitsFor()));
        if (!step.through().isEmpty()) json.name("through").array(step.through(), this::outsideStep);
        json.endObject();
    }

    private void outsideStep(Snapshot.Step step) throws IOException {
        json.beginObject().member("wait", waits.positionOf(step.waitsFor()));
        json.name("label").value(step.task().name());
        json.member("stack", stacks.positionOf(step.task().stack()));
        frame("site", step.task().site());
        json.endObject();
    }

    private void waitInfo(WaitInfo wait) throws IOException {
        json.beginObject().member("primitiveId", wait.primitiveId());
        json.name("primitive").value(wait.primitive());
        json.name("operation").value(wait.operation());
        json.name("details").values(wait.details());
        json.name("hints").values(wait.hints());
        json.name("blockers").array(wait.blockers(), this::blocker);
        json.endObject();
    }

    private void blocker(WaitInfo.Blocker blocker) throws IOException {
        json.beginObject().name("task");
        if (blocker.taskId().isPresent()) json.value(blocker.taskId().getAsLong());
        else json.value(null);
        json.name("label").value(blocker.label());
        json.name("ended").value(blocker.hasEnded());
        json.name("holds").value(blocker.holds());
        json.name("role").value(blocker.role());
        frame("since", blocker.since());
        json.endObject();
    }

    private void frame(String name, @Nullable StackTraceElement frame) throws IOException {
        json.name(name).value(frame == null ? null : UserFrames.format(frame));
    }
}
