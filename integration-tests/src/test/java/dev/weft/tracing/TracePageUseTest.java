package dev.weft.tracing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.weft.Backend;
import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The page tells the truth and can be worked with, in each browser. All tests of a browser share one sitting. */
@ParameterizedClass
@EnumSource(Browser.class)
class TracePageUseTest {
    private static final Map<Browser, JsonObject> SITTINGS = new EnumMap<>(Browser.class);
    private static final int TASKS = 19;
    private static Path page;

    @Parameter
    Browser browser;

    private JsonObject seen;

    @BeforeAll
    static void traceSettlement(@TempDir Path directory) {
        page = directory.resolve("trace.html");
        Settlement.trace(Backend.VIRTUAL, page);
    }

    @BeforeEach
    void sitOnce() throws IOException, InterruptedException {
        if (!SITTINGS.containsKey(browser)) {
            SITTINGS.put(browser, null); // a browser that hangs costs its time limit only once
            SITTINGS.put(browser, browser.play(page, "workThroughSettlement", Browser.Theme.DARK));
        }
        seen = SITTINGS.get(browser);
        assertThat(seen).as("the sitting, whose failure the first test reports").isNotNull();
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
    void theCycleIsDrawn() {
        assertThat(text("headline")).isEqualTo("Deadlock: 2 tasks wait for each other in a cycle");
        assertThat(texts("ring")).containsExactly("reader", "Mutex \"stock\"", "writer", "Mutex \"ledger\"");
    }

    @Test
    void aDeadlockedWaitEndsAtTheStopAndNobodyWakesIt() {
        assertThat(text("deadlocked"))
                .startsWith("reader: waiting in a cycle\nlock on Mutex \"stock\"")
                .contains(" to " + PageData.of(page).stop() + ")")
                .endsWith("still waiting at the stop")
                .doesNotContain("writer");
        assertThat(text("unwinding")).contains("after the stop: not timed", "by writer", "as the tasks unwound");
    }

    @Test
    void aSleepDoesNotTimeOut() {
        assertThat(text("sleep")).startsWith("main: waiting\nsleep").endsWith("\nslept its full time");
        assertThat(text("timeout")).contains("Chan \"late\"").endsWith("\nreached its deadline");
    }

    @Test
    void theKeysReachEveryDetail() {
        assertThat(text("steppedBack")).isEqualTo(text("deadlocked"));
        assertThat(text("afterEscape")).isEmpty();
        assertThat(texts("downTheLanes"))
                .containsExactly(
                        "reader: waiting in a cycle", "writer: waiting in a cycle", "reader: waiting in a cycle");
        assertThat(text("fromTheGraph")).startsWith("main: waiting\nawait on Signal \"settled\"");
    }

    @Test
    void theFilterMatchesWholeNumbersAndQuotedNames() {
        assertThat(texts("byChannel")).containsExactly("main", "payment-settlement-worker-0");
        assertThat(texts("byWorker")).contains("payment-settlement-worker-1").noneMatch(name -> name.endsWith("10"));
        assertThat(texts("byWholeName")).contains("twin #15", "twin #16").noneMatch(name -> name.startsWith("twin-"));
        assertThat(texts("byClickedPrimitive")).containsExactly("reader", "writer");
    }

    @Test
    void theFilterPicksOutThePrimitivesOperations() {
        assertThat(number("pickedUnfiltered")).isZero();
        assertThat(number("pickedFiltered")).isPositive();
        assertThat(text("pickedStatus")).contains("3 picked out"); // a send, a receive and its wait
        assertThat(texts("pickedInMain")).containsOnly("main: send on Chan#1");
    }

    @Test
    void theZoomKeysWorkFromEveryControlButTheFilter() {
        assertThat(texts("zoomedFromControls")).containsExactly("#order", "#axis", "#arrows");
        assertThat(seen.get("menuLostItsArrows").getAsBoolean()).isFalse();
    }

    @Test
    void theTooltipFollowsAZoom() {
        assertThat(text("tipAfterZoom")).isEqualTo(text("tipOnPointingAgain")).isNotEqualTo(text("tipBeforeZoom"));
    }

    @Test
    void noTwoLanesLookTheSame() {
        assertThat(texts("lanes"))
                .hasSize(TASKS)
                .doesNotHaveDuplicates()
                .contains("payment-settlement-worker-0", "twin-\\ud83d")
                .anyMatch(name -> name.contains("europe"))
                .anyMatch(name -> name.contains("asia"));
        assertThat(texts("cutOffNames")).isEmpty();
    }

    @Test
    void anOrderByTimeShowsItsFigures() {
        assertThat(texts("figuresAtFirst")).isEmpty();
        assertThat(texts("figures")).hasSize(TASKS).isEqualTo(texts("longestTurns"));
    }

    @Test
    void aDarkThemeDarkensThePageAndItsLanes() {
        assertThat(number("paper")).isLessThan(64);
        assertThat(number("ink")).isGreaterThan(192);
        assertThat(number("waitPixels")).isPositive();
    }

    /** A browser may keep the whole page or load it again, so this asks only that the two sides agree. */
    @Test
    void afterBackTheControlsAndTheLanesAgree() {
        seen = seen.getAsJsonObject("afterBack");

        assertThat(text("status").startsWith(TASKS + " of "))
                .isEqualTo(text("filterShown").isEmpty());
        assertThat(text("status").contains("steps")).isEqualTo(text("axisShown").equals("steps"));
        assertThat(seen.get("hasFigures").getAsBoolean())
                .isEqualTo(text("orderShown").equals("turn"));
        assertThat(seen.get("hasArrows")).isEqualTo(seen.get("arrowsShown"));
    }
}
