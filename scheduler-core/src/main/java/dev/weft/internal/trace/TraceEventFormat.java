package dev.weft.internal.trace;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;

/** The JSON Trace Event format, which Perfetto opens: the scheduler is a process, and each task one of its threads. */
final class TraceEventFormat extends Format {
    private static final int PROCESS = 1;
    private static final int NO_TASK = 0;
    private static final String FLOW = "flow";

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
        begin("M", "__metadata", kind, task, timeline.timeOf(0));
        json.name("args").beginObject().member("name", name).endObject().endObject();
    }

    private void writeLane(Timeline.Lane lane) throws IOException {
        long task = lane.task.id();
        writeName("thread_name", task, lane.task.name());
        for (Timeline.Span span : lane.spans) writeSpan(task, span);
        for (Timeline.Mark mark : lane.marks) {
            String category = mark.failure() ? "failure" : "operation";
            begin("i", category, mark.phrase().text(), task, timeline.timeOf(mark.step()));
            json.member("s", "t").endObject();
        }
    }

    private void writeSpan(long task, Timeline.Span span) throws IOException {
        String state = word(span.state);
        long from = timeline.timeOf(span.from);
        begin("X", state, span.waitedFor == null ? state : span.waitedFor.text(), task, from);
        json.name("dur").literal(micros(timeline.timeOf(span.to) - from));
        boolean untilStop = span.to == timeline.stopStep();
        boolean afterStop = timeline.stopStep() >= 0 && span.from >= timeline.stopStep();
        if (span.state == Timeline.State.WAITING || untilStop || afterStop) {
            json.name("args").beginObject().member("outcome", span.outcomeInWords());
            if (span.endedBy != null) json.member("wokenBy", span.endedBy.waker());
            json.flag("untilStop", untilStop).flag("afterStop", afterStop).endObject();
        }
        json.endObject();
    }

    /**
     * Chrome DevTools ties each end of a flow to a slice that begins at the same time and has the same category, and
     * drops a flow whose ends have one time. So each end gets a slice of its own, and the second a nanosecond more.
     */
    private void writeFlow(Timeline.Wake wake) throws IOException {
        if (!(wake.by() instanceof TaskLabel waker)) return;
        String name = wake.spawn() ? "spawn" : "wake";
        long time = timeline.timeOf(wake.step());
        writeAnchor(name + " " + wake.task().name(), waker.id(), time);
        begin("s", FLOW, name, waker.id(), time);
        json.member("id", wake.step() + 1L).endObject();
        writeAnchor(
                (wake.spawn() ? "spawned by " : "woken by ") + waker.name(),
                wake.task().id(),
                time + 1);
        begin("f", FLOW, name, wake.task().id(), time + 1);
        json.member("id", wake.step() + 1L).member("bp", "e").endObject();
    }

    private void writeAnchor(String name, long task, long nanos) throws IOException {
        begin("X", FLOW, name, task, nanos);
        json.member("dur", 0).endObject();
    }

    private void writeNotice(int step, String text) throws IOException {
        begin("i", "scheduler", text, NO_TASK, timeline.timeOf(step));
        json.member("s", "p").endObject();
    }

    private void begin(String phase, String category, String name, long task, long nanos) throws IOException {
        json.beginObject().member("ph", phase).member("cat", category).member("name", name);
        json.member("pid", PROCESS).member("tid", task).name("ts").literal(micros(nanos));
    }

    private static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toPlainString();
    }
}
