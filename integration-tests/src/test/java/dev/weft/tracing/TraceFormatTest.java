package dev.weft.tracing;

import static dev.weft.tracing.Programs.HOSTILE;
import static dev.weft.tracing.Programs.MULTILINE;
import static dev.weft.tracing.Programs.traced;
import static dev.weft.tracing.TraceFiles.parse;
import static dev.weft.tracing.TraceFiles.read;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.weft.Backend;
import dev.weft.testing.OnEveryBackend;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The two file formats, as other programs read them. */
class TraceFormatTest {
    @TempDir
    Path directory;

    private record TraceEvents(List<Event> traceEvents, PageData otherData) {
        static TraceEvents of(String json) {
            return TraceFiles.JSON.fromJson(json, TraceEvents.class);
        }

        List<Event> phase(String phase) {
            return traceEvents.stream().filter(e -> e.ph().equals(phase)).toList();
        }

        List<Event> spans() {
            return phase("X").stream().filter(e -> !e.cat().equals("flow")).toList();
        }

        List<String> names() {
            return phase("M").stream().map(event -> event.args().get("name")).toList();
        }
    }

    private record Event(
            String ph,
            String cat,
            String name,
            Long pid,
            Long tid,
            BigDecimal ts,
            BigDecimal dur,
            Long id,
            String s,
            Map<String, String> args) {
        List<Object> place() {
            return List.of(cat, pid, tid, ts);
        }
    }

    @OnEveryBackend
    void jsonIsInTheTraceEventFormat(Backend backend) {
        Path file = directory.resolve("trace.json");
        Programs.dine(traced(backend, file).name("table"));

        var trace = TraceEvents.of(read(file));
        assertWellFormed(trace);
        assertThat(trace.names()).hasSize(7).contains("table", "main", "philosopher-4");
        assertThat(trace.phase("X")).extracting(Event::name).contains("running", "lock on Mutex \"fork-0\"");
        assertThat(trace.phase("i")).extracting(Event::name).contains("deadlock");
        assertThat(trace.otherData().cycles().getFirst()).hasSize(5);
    }

    private static void assertWellFormed(TraceEvents trace) {
        assertThat(trace.otherData().format()).isEqualTo("weft-trace");
        assertThat(trace.otherData().version()).isEqualTo(1);
        assertThat(trace.traceEvents()).allSatisfy(event -> {
            assertThat(event.ph()).isIn("M", "X", "i", "s", "f");
            assertThat(event).hasNoNullFieldsOrPropertiesExcept("dur", "id", "s", "args");
            assertThat(event.ts()).isNotNegative();
        });
        assertThat(trace.phase("i")).extracting(Event::s).containsOnly("t", "p");
        // A viewer drops the slices of one thread that overlap without nesting.
        for (List<Event> slices :
                trace.spans().stream().collect(groupingBy(Event::tid)).values()) {
            BigDecimal end = slices.getFirst().ts();
            for (Event slice : slices) {
                assertThat(slice.ts()).isEqualByComparingTo(end);
                assertThat(slice.dur()).isNotNegative();
                end = end.add(slice.dur());
            }
        }
        List<Long> flows = trace.phase("s").stream().map(Event::id).toList();
        assertThat(flows).isNotEmpty().doesNotHaveDuplicates().doesNotContainNull();
        assertThat(trace.phase("f")).extracting(Event::id).isEqualTo(flows);
    }

    /** The rule is that of the trace model in Chromium 156's DevTools. */
    @OnEveryBackend
    void eachEndOfAFlowHasTheSliceThatChromeDevToolsLooksFor(Backend backend) {
        Path file = directory.resolve("trace.json");
        traced(backend, file).run(() -> Programs.pingPong(20));

        var trace = TraceEvents.of(read(file));
        var slices = trace.phase("X").stream().map(Event::place).toList();
        assertThat(trace.phase("s")).hasSizeGreaterThan(20).zipSatisfy(trace.phase("f"), (start, finish) -> {
            assertThat(slices).contains(start.place(), finish.place());
            assertThat(finish)
                    .extracting(Event::cat, Event::name, Event::id)
                    .containsExactly(start.cat(), start.name(), start.id());
            assertThat(finish.ts()).isGreaterThan(start.ts());
        });
    }

    @Test
    void inJsonADeadlockedWaitEndsAtTheStopAndNobodyWakesIt() {
        Path file = directory.resolve("trace.json");
        Settlement.trace(Backend.VIRTUAL, file);

        var trace = TraceEvents.of(read(file));
        List<Event> parts = trace.spans().stream()
                .filter(span -> span.name().equals("lock on Mutex \"stock\""))
                .toList();
        assertThat(parts).hasSize(2);
        assertThat(parts.get(0).args()).isEqualTo(Map.of("untilStop", "true"));
        assertThat(parts.get(0).ts().add(parts.get(0).dur()))
                .isEqualTo(trace.phase("i").getLast().ts());
        assertThat(parts.get(1).args()).containsEntry("afterStop", "true").containsEntry("wokenBy", "writer");
    }

    @Test
    void timesAreInMicroseconds() {
        Path file = directory.resolve("trace.json");
        long start = System.nanoTime();
        traced(Backend.THREADS, file).run(() -> {
            for (long from = System.nanoTime(); System.nanoTime() - from < 3_000_000; ) Thread.onSpinWait();
        });
        double wholeRun = (System.nanoTime() - start) / 1e3;

        Event turn = TraceEvents.of(read(file)).spans().getLast();
        assertThat(turn.dur().doubleValue()).isBetween(3_000.0, wholeRun);
    }

    @Test
    void thePageRefersToNothingOutsideItself() {
        Path page = directory.resolve("trace.html");
        Programs.dine(traced(Backend.VIRTUAL, page));

        // The SVG namespace is a name, which no browser fetches.
        assertThat(read(page).replace("http://www.w3.org/2000/svg", ""))
                .contains("default-src 'none'")
                .doesNotContain("://", "src=", "href=", "url(", "@import");
    }

    @OnEveryBackend
    void namesThatLookLikeMarkupStayTextInBothFormats(Backend backend) {
        Path page = directory.resolve("trace.html");
        Path json = directory.resolve("trace.json");
        Programs.dineWithHostileNames(traced(backend, page));
        Programs.dineWithHostileNames(traced(backend, json));

        assertThat(TraceFiles.dataOfPage(page)).doesNotContain("<");
        assertThat(PageData.of(page).scheduler()).isEqualTo(HOSTILE);
        assertThat(PageData.of(page).tasks())
                .extracting(PageData.Lane::name)
                .containsExactly("main", HOSTILE, MULTILINE);
        assertThat(TraceEvents.of(read(json)).names()).containsExactly(HOSTILE, "main", HOSTILE, MULTILINE);
    }

    @Test
    void jsonStillHasEveryMemberOfVersion1() throws IOException {
        String sample = TraceFiles.resource("trace-events-v1.json");
        Path file = directory.resolve("trace.json");
        Programs.showEverything(file);

        assertWellFormed(TraceEvents.of(sample));
        assertWellFormed(TraceEvents.of(read(file)));
        assertThat(members(parse(read(file)))).containsAll(members(parse(sample)));
    }

    @Test
    void thePageStillHasEveryMemberOfVersion1() throws IOException {
        JsonObject sample = parse(TraceFiles.resource("page-data-v1.json"));
        Path page = directory.resolve("trace.html");
        Programs.showEverything(page);

        assertThat(PageData.of(page).version()).isEqualTo(sample.get("version").getAsInt());
        assertThat(members(parse(TraceFiles.dataOfPage(page)))).containsAll(members(sample));
    }

    /** Returns each member's path and type, such as {@code .tasks[].id: number}. */
    private static Set<String> members(JsonObject document) {
        var members = new TreeSet<String>();
        collect(document, "", members);
        return members;
    }

    private static void collect(JsonElement element, String path, Set<String> members) {
        switch (element) {
            case JsonObject object -> object.asMap().forEach((name, each) -> collect(each, path + "." + name, members));
            case JsonArray array -> array.forEach(each -> collect(each, path + "[]", members));
            case JsonPrimitive value ->
                members.add(path + (value.isNumber() ? ": number" : value.isString() ? ": string" : ": boolean"));
            default -> throw new AssertionError(path + " is null, where it should have been left out");
        }
    }
}
