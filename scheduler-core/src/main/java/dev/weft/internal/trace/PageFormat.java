package dev.weft.internal.trace;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One HTML page that holds its style, its scripts and its data. docs/tracing.md describes the data. */
final class PageFormat extends Format {
    private static final List<String> SCRIPTS =
            List.of("model.js", "words.js", "graph.js", "lanes.js", "tip.js", "controls.js");

    private final Writer out;
    private final Map<Timeline.Phrase, Integer> phrases = new LinkedHashMap<>();

    PageFormat(TraceData trace, Timeline timeline, Writer out) {
        super(trace, timeline, out);
        this.out = out;
    }

    @Override
    void write() throws IOException {
        out.write(resource("page.html").replace("/* page.css */", resource("page.css")));
        out.write("<script type=\"application/json\" id=\"trace\">\n");
        writeData();
        out.write("\n</script>\n<script>\n\"use strict\";\n");
        for (String script : SCRIPTS) out.write(resource(script));
        out.write("</script>\n");
    }

    private static String resource(String name) throws IOException {
        try (InputStream in = PageFormat.class.getResourceAsStream(name)) {
            if (in == null) throw new FileNotFoundException("Weft's jar has lost its resource " + name);
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private void writeData() throws IOException {
        json.beginObject();
        writeRun();
        if (timeline.stopStep() >= 0) json.member("stop", timeline.stopStep());
        json.name("tasks").beginArray();
        for (Timeline.Lane lane : timeline.lanes()) writeLane(lane);
        json.endArray().name("wakes").beginArray();
        for (Timeline.Wake wake : timeline.wakes()) writeWake(wake);
        json.endArray().name("texts").beginArray();
        for (Timeline.Phrase phrase : phrases.keySet()) json.value(phrase.text());
        json.endArray().name("primitives").beginArray();
        for (Timeline.Phrase phrase : phrases.keySet()) json.values(phrase.primitives());
        json.endArray().name("times").beginArray();
        for (int step = 0; step <= timeline.lastStep(); step++) json.value(timeline.timeOf(step));
        json.endArray().endObject();
    }

    private void writeLane(Timeline.Lane lane) throws IOException {
        json.beginObject().member("id", lane.task.id()).member("name", lane.task.name());
        json.name("spans").beginArray();
        for (Timeline.Span span : lane.spans) {
            json.beginObject().member("state", word(span.state));
            json.member("from", span.from).member("to", span.to);
            if (span.waitedFor != null) json.member("text", indexOf(span.waitedFor));
            json.member("outcome", span.outcomeInWords());
            if (span.endedBy != null) json.member("wake", span.endedBy.step());
            json.endObject();
        }
        json.endArray().name("marks").beginArray();
        for (Timeline.Mark mark : lane.marks) {
            json.beginObject().member("step", mark.step()).member("text", indexOf(mark.phrase()));
            json.flag("failure", mark.failure()).endObject();
        }
        json.endArray().endObject();
    }

    private void writeWake(Timeline.Wake wake) throws IOException {
        json.beginObject()
                .member("step", wake.step())
                .member("task", wake.task().id());
        if (wake.by() instanceof TaskLabel waker) json.member("by", waker.id());
        else json.member("text", indexOf(new Timeline.Phrase(wake.waker(), List.of())));
        json.flag("spawn", wake.spawn()).endObject();
    }

    private int indexOf(Timeline.Phrase phrase) {
        return phrases.computeIfAbsent(phrase, _ -> phrases.size());
    }
}
