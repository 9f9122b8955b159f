package dev.weft.internal.trace;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.Objects;

/** The JSON Trace Event format, which Perfetto opens: the scheduler is a process, and each task one of its threads. */
final class TraceEventFormat extends Format {
    private static final int PROCESS = 1;
    private static final int NO_TASK = 0;

    TraceEventFormat(TraceData trace, Timeline timeline, Writer out) {
        super(trace, timeline, out);
    }

    @Override
    void write() throws IOException {
        json.beginObject().member("displayTimeUnit", "ns");
        json.name("traceEvents").beginArray();
        writeName("process_name", NO_TASK, trace.scheduler());
        for (Timeline.Lane lane : timeline.lanes()) writeLane(lane);
        for (Timeline.Wake wake : timeline.wakes()) writeFlow(wake);
        long dropped = trace.contents().dropped();
        if (dropped > 0) writeNotice(0, dropped + " earlier events were dropped");
        if (timeline.stopStep() >= 0)
            writeNotice(timeline.stopStep(), trace.ending().kind());
        json.endArray().name("otherData").beginObject();
        writeRun();
        json.endObject().endObject();
    }

    private void writeName(String kind, long task, String name) throws IOException {
        begin("M", "__metadata", kind, task, 0);
        json.name("args").beginObject().member("name", name).endObject().endObject();
    }

    private void writeLane(Timeline.Lane lane) throws IOException {
        long task = lane.task.id();
        writeName("thread_name", task, lane.task.name());
        for (Timeline.Span span : lane.spans) {
            String state = word(span.state);
            begin("X", state, Objects.requireNonNullElse(span.waitedFor, state), task, span.from);
            json.name("dur").literal(micros(timeline.timeOf(span.to) - timeline.timeOf(span.from)));
            if (span.state == Timeline.State.WAITING) {
                json.name("args").beginObject();
                if (span.outcome != null) json.member("outcome", word(span.outcome));
                if (span.endedBy != null) json.member("wokenBy", span.endedBy.waker());
                json.endObject();
            }
            json.endObject();
        }
        for (Timeline.Mark mark : lane.marks) {
            begin("i", mark.failure() ? "failure" : "operation", mark.text(), task, mark.step());
            json.member("s", "t").endObject();
        }
    }

    private void writeFlow(Timeline.Wake wake) throws IOException {
        if (!(wake.by() instanceof TaskLabel waker)) return;
        String name = wake.spawn() ? "spawn" : "wake";
        begin("s", "flow", name, waker.id(), wake.step());
        json.member("id", wake.step() + 1L).endObject();
        begin("f", "flow", name, wake.task().id(), wake.step());
        json.member("id", wake.step() + 1L).member("bp", "e").endObject();
    }

    private void writeNotice(int step, String text) throws IOException {
        begin("i", "scheduler", text, NO_TASK, step);
        json.member("s", "p").endObject();
    }

    private void begin(String phase, String category, String name, long task, int step) throws IOException {
        json.beginObject().member("ph", phase).member("cat", category).member("name", name);
        json.member("pid", PROCESS).member("tid", task).name("ts").literal(micros(timeline.timeOf(step)));
    }

    private static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }
}
