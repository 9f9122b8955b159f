package dev.weft.internal.trace;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import dev.weft.internal.report.JsonWriter;
import dev.weft.internal.report.UserFrames;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** What the two file formats share: writing JSON as it is made, and the facts about the run as a whole. */
abstract class Format {
    final TraceData trace;
    final Timeline timeline;
    final JsonWriter json;

    Format(TraceData trace, Timeline timeline, Writer out) {
        this.trace = trace;
        this.timeline = timeline;
        this.json = JsonWriter.withLineBreaks(out);
    }

    abstract void write() throws IOException;

    /** Writes the members that both formats have, into an open object. */
    final void writeRun() throws IOException {
        json.member("format", "weft-trace").member("version", TraceData.FORMAT_VERSION);
        json.member("scheduler", trace.scheduler()).member("backend", trace.backend());
        json.member("clock", trace.virtualTime() ? "virtual" : "real");
        json.member("events", trace.contents().events().size());
        json.member("dropped", trace.contents().dropped());
        json.member("ending", trace.ending().kind())
                .member("message", trace.ending().message());
        writeGraph();
    }

    private void writeGraph() throws IOException {
        Map<WaitInfo, Integer> indexes = new IdentityHashMap<>();
        var waits = new ArrayList<Map.Entry<WaitInfo, List<TaskInfo>>>();
        for (TaskInfo task : trace.tasksAtStop()) {
            for (WaitInfo wait : task.waits()) {
                int index = indexes.computeIfAbsent(wait, _ -> waits.size());
                if (index == waits.size()) waits.add(Map.entry(wait, new ArrayList<>(1)));
                waits.get(index).getValue().add(task);
            }
        }
        json.name("waits").beginArray();
        for (var wait : waits) writeWait(wait.getKey(), wait.getValue());
        json.endArray().name("cycles").beginArray();
        Snapshot snapshot = trace.atStop();
        if (snapshot != null) {
            for (List<Snapshot.Step> cycle : snapshot.cycles()) writeCycle(cycle, indexes);
        }
        json.endArray();
    }

    private void writeWait(WaitInfo wait, List<TaskInfo> waiters) throws IOException {
        json.beginObject().member("operation", wait.operation()).member("primitive", wait.primitive());
        json.name("details").values(wait.details()).name("hints").values(wait.hints());
        json.name("waiters").beginArray();
        for (TaskInfo waiter : waiters) {
            StackTraceElement site = waiter.site();
            json.beginObject().member("task", waiter.id());
            json.member("site", site == null ? null : UserFrames.format(site)).endObject();
        }
        json.endArray().name("blockers").beginArray();
        for (WaitInfo.Blocker blocker : wait.blockers()) {
            json.beginObject().member("name", blocker.label()).member("role", blocker.role());
            if (blocker.taskId().isPresent())
                json.member("task", blocker.taskId().getAsLong());
            json.flag("holds", blocker.holds())
                    .flag("ended", blocker.hasEnded())
                    .endObject();
        }
        json.endArray().endObject();
    }

    private void writeCycle(List<Snapshot.Step> cycle, Map<WaitInfo, Integer> indexes) throws IOException {
        json.beginArray();
        for (Snapshot.Step step : cycle) {
            int wait = Objects.requireNonNull(indexes.get(step.waitsFor()));
            json.beginObject()
                    .member("task", step.task().id())
                    .member("wait", wait)
                    .endObject();
        }
        json.endArray();
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
