package dev.weft.tracing;

import static dev.weft.Weft.go;
import static dev.weft.tracing.Programs.HOSTILE;
import static dev.weft.tracing.Programs.traced;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.weft.Backend;
import dev.weft.Scheduler;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page in a real browser. Each start of one takes a second, so each test does a whole sitting. */
class TracePageTest {
    private Path page;
    private JsonObject seen;

    @BeforeEach
    void choosePage(@TempDir Path directory) {
        page = directory.resolve("trace.html");
    }

    private void play(String scenario) throws Exception {
        seen = Browser.CHROMIUM.play(page, scenario, Browser.Theme.LIGHT);
    }

    private String text(String name) {
        return seen.get(name).getAsString();
    }

    private double number(String name) {
        return seen.get(name).getAsDouble();
    }

    private List<String> texts(String name) {
        return seen.getAsJsonArray(name).asList().stream()
                .map(JsonElement::getAsString)
                .toList();
    }

    @Test
    void aDeadlockShowsItsCycleAndCanBePointedAtFilteredAndZoomed() throws Exception {
        Programs.dine(traced(Backend.VIRTUAL, page));
        play("exploreDinner");

        assertThat(text("headline")).isEqualTo("Deadlock: 5 tasks wait for each other in a cycle");
        assertThat(texts("ring"))
                .hasSize(10)
                .startsWith("philosopher-0", "Mutex \"fork-1\"", "philosopher-1")
                .endsWith("philosopher-4", "Mutex \"fork-0\"");
        assertThat(number("ringArrows")).isEqualTo(10);
        assertThat(texts("waits").getFirst()).contains("Mutex \"fork-1\" held by philosopher-1", "Programs.java:");
        assertThat(texts("lanes")).hasSize(6).startsWith("philosopher-0").endsWith("main");

        assertThat(texts("tips"))
                .anyMatch(tip -> tip.startsWith("philosopher-0: waiting in a cycle\nlock on Mutex \"fork-1\""))
                .anyMatch(tip -> tip.contains("await on WaitGroup \"seated\"") && tip.contains("by philosopher-4"));
        assertThat(text("colorOfCycleWait")).isEqualTo(text("colorInLegend"));
        assertThat(number("paper")).isEqualTo(255);
        assertThat(number("arrowPixels")).isPositive();
        assertThat(number("arrowPixelsWhenOff")).isZero();

        assertThat(texts("filteredByTask")).containsExactly("philosopher-3");
        assertThat(texts("filteredByPrimitive")).containsExactly("philosopher-1", "philosopher-2");
        assertThat(texts("filteredToNothing")).isEmpty();
        assertThat(texts("chosenFromRing")).containsExactly("philosopher-0");

        assertThat(number("zoomedLength")).isBetween(number("wholeLength") / 5, number("wholeLength") / 3);
        assertThat(number("pannedStart")).isGreaterThan(number("zoomedStart"));
        assertThat(number("fittedLength")).isEqualTo(number("wholeLength"));
    }

    @Test
    void namesThatLookLikeMarkupAreShownAsText() throws Exception {
        Programs.dineWithHostileNames(traced(Backend.VIRTUAL, page));
        play("lookForMarkup");

        String escaped = "<!--<script>\\r\\n\\u2028<img src=x onerror=\"document.title='ran'\">\ud83d\ude00";
        assertThat(texts("lanes")).hasSize(3).startsWith(HOSTILE).endsWith("main");
        assertThat(texts("lanes").get(1)).startsWith("<!--<").contains("\u2026").endsWith("'ran'\">\ud83d\ude00");
        assertThat(texts("ring")).contains(HOSTILE, escaped);
        assertThat(texts("tips")).anyMatch(tip -> tip.startsWith(HOSTILE + ": waiting in a cycle"));
        assertThat(text("title")).startsWith(HOSTILE);
        assertThat(number("smuggledElements")).isZero();
    }

    @Test
    void aHundredThousandEventsCostNoMoreToDrawThanTheScreenHolds() throws Exception {
        var failure = new IllegalStateException("\nexpected: 2\n but was: 1");
        assertThatThrownBy(() -> Scheduler.builder().trace(page, 100_000).run(() -> {
                    for (int i = 0; i < 10_000; i++) go("worker-" + i, () -> {});
                    Programs.pingPong(7_000);
                    throw failure;
                }))
                .isSameAs(failure);
        play("browseLargeTrace");

        assertThat(text("headline")).isEqualTo("Failed: IllegalStateException: expected: 2 but was: 1");
        assertThat(text("facts")).contains("10,002 tasks", "100,000 events");
        assertThat(number("elements")).isLessThan(200);
        // Two busy lanes, a thousand pixels wide, in three layers.
        assertThat(number("shapesPerFrame")).isBetween(100.0, 10_000.0);
        assertThat(text("crowdedStatus")).contains("zoom in to see who woke whom");
        assertThat(number("arrowPixelsZoomedIn")).isPositive();
        assertThat(texts("lastLanes")).endsWith("echo");
        assertThat(texts("filtered")).containsExactly("worker-9999");
    }

    @Test
    void theDataOfVersion1StillOpens() throws Exception {
        traced(Backend.VIRTUAL, page).run(() -> {});
        String sample = TraceFiles.resource("page-data-v1.json");
        Files.writeString(page, Files.readString(page).replace(TraceFiles.dataOfPage(page), sample));
        play("overview");

        assertThat(text("headline")).isEqualTo("Deadlock: 2 tasks wait for each other in a cycle");
        assertThat(texts("ring")).containsExactly("ann", "Mutex \"spoon\"", "bob", "Mutex \"fork\"");
        assertThat(texts("waits")).anyMatch(wait -> wait.contains("held by cook, which has ended"));
        assertThat(texts("lanes")).containsExactly("ann", "bob", "failing", "main", "cook", "guest");
    }
}
