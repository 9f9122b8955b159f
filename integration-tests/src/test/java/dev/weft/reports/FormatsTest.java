package dev.weft.reports;

import static dev.weft.reports.Programs.HOSTILE;
import static dev.weft.reports.Programs.HOSTILE_QUOTED;
import static dev.weft.reports.Programs.lockCycle;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.abort;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.diagnostics.Snapshot;
import dev.weft.sync.Mutex;
import dev.weft.testing.ForkedJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A snapshot's formats are well formed, and a name is text in each. */
class FormatsTest {
    private final DeadlockException deadlock = catchThrowableOfType(
            DeadlockException.class,
            () -> Scheduler.builder()
                    .name(HOSTILE)
                    .run(() -> lockCycle(HOSTILE, "plain", new Mutex().named(HOSTILE), new Mutex())
                            .getFirst()
                            .join()));

    private static JsonObject parse(String json) {
        return new GsonBuilder().setStrictness(Strictness.STRICT).create().fromJson(json, JsonObject.class);
    }

    @Test
    void inTextANameForgesNoLineAndSendsNoControlCharacter() {
        for (String text : List.of(deadlock.getMessage(), deadlock.snapshot().toText())) {
            assertThat(text)
                    .contains("Cycle: " + HOSTILE_QUOTED, "Mutex " + HOSTILE_QUOTED)
                    .doesNotContain("\nHint", "\u001b");
        }
    }

    @Test
    void halfASurrogatePairIsEscapedSoThatEveryFormCanBeWritten(@TempDir Path directory) throws IOException {
        String cut = "\ude00 \ud83d\ude00 \ud83d";
        DeadlockException stuck = catchThrowableOfType(
                DeadlockException.class,
                () -> Scheduler.builder()
                        .name(cut)
                        .run(() -> lockCycle(cut, "plain", new Mutex().named(cut), new Mutex())
                                .getFirst()
                                .join()));
        Snapshot snapshot = stuck.snapshot();
        Path file = directory.resolve("report");

        for (String text : List.of(stuck.getMessage(), snapshot.toText(), snapshot.toDot())) {
            assertThat(Files.readString(Files.writeString(file, text)).replace("\\\\", "\\"))
                    .contains("\\ude00 \ud83d\ude00 \\ud83d");
        }
        JsonObject json = parse(Files.readString(Files.writeString(file, snapshot.toJson())));
        assertThat(json.get("scheduler").getAsString()).isEqualTo(cut);
    }

    @Test
    void jsonGivesNamesBackUnchangedAndIsSafeInAScriptElement() {
        String text = deadlock.snapshot().toJson();
        JsonObject json = parse(text);
        JsonObject step =
                json.getAsJsonArray("cycles").get(0).getAsJsonArray().get(0).getAsJsonObject();
        JsonObject task = json.getAsJsonArray("tasks").get(1).getAsJsonObject();
        JsonObject wait =
                json.getAsJsonArray("waits").get(step.get("wait").getAsInt()).getAsJsonObject();

        assertThat(text).doesNotContain("<", "\n");
        assertThat(json.get("scheduler").getAsString()).isEqualTo(HOSTILE);
        assertThat(task.get("name").getAsString()).isEqualTo(HOSTILE);
        assertThat(task.get("id")).isEqualTo(step.get("task"));
        assertThat(wait.get("blockers").toString()).contains("plain");
        assertThat(json.getAsJsonArray("stacks")
                        .get(task.get("stack").getAsInt())
                        .toString())
                .contains("Programs.transfer");
    }

    @Test
    void jsonKeepsTheMembersOfVersionOne() {
        JsonObject json = parse(deadlock.snapshot().toJson());
        JsonObject wait = json.getAsJsonArray("waits").get(0).getAsJsonObject();

        assertThat(json.get("version").getAsInt()).isEqualTo(1);
        assertThat(json.keySet()).contains("scheduler", "backend", "takenAt", "tasks", "cycles", "waits", "stacks");
        assertThat(json.getAsJsonObject("counters").keySet())
                .contains("liveTasks", "endedTasks", "runQueueLength", "switches");
        assertThat(json.getAsJsonArray("tasks").get(0).getAsJsonObject().keySet())
                .contains("id", "name", "state", "cancelled", "timed", "parkedMillis", "waits", "site", "startedAt");
        assertThat(wait.keySet()).contains("primitiveId", "primitive", "operation", "details", "hints");
        assertThat(wait.getAsJsonArray("blockers").get(0).getAsJsonObject().keySet())
                .contains("task", "label", "ended", "holds", "role", "since");
    }

    @Test
    void graphvizDrawsTheCycleInRedAndTheNameAsItIsReported(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(
                directory.resolve("waits.dot"), deadlock.snapshot().toDot());
        ForkedJvm.Result result = dot(file);

        assertThat(result.stderr()).doesNotContain("Error", "Warning");
        assertThat(result.status()).isZero();
        JsonObject drawing = parse(result.stdout());
        assertThat(drawing.getAsJsonArray("objects").asList().stream()
                        .flatMap(node -> node.getAsJsonObject().getAsJsonArray("_ldraw_").asList().stream())
                        .map(step -> step.getAsJsonObject().get("text"))
                        .filter(text -> text != null)
                        .map(text -> text.getAsString()))
                .contains(HOSTILE_QUOTED, "Mutex " + HOSTILE_QUOTED);
        assertThat(drawing.getAsJsonArray("edges"))
                .filteredOn(edge -> edge.toString().contains("\"color\":\"red\""))
                .hasSize(4);
    }

    private static ForkedJvm.Result dot(Path file) {
        try (var dot = ForkedJvm.start(new ProcessBuilder("dot", "-Tjson", file.toString()), ofSeconds(30))) {
            return dot.await();
        } catch (UncheckedIOException e) {
            return abort("Skipped: Graphviz's dot is not on the PATH. " + e.getMessage());
        }
    }
}
