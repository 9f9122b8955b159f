package dev.weft.examples.goker;

import static dev.weft.examples.Launches.launch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.DeadlockException;
import dev.weft.sync.Mutex;
import dev.weft.test.TaskLeakException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** A sample of the full check, which is {@code ./weft run goker --seeds 20}. */
class GoKerTest {
    static final List<Bug> BUGS = Bug.ALL;

    private static final Search SEARCH = new Search(Backend.VIRTUAL, null);

    /** In all the others main returns, and leaves a task behind. */
    private static final Set<String> MAIN_IS_STUCK = Set.of(
            "cockroach#1462",
            "cockroach#7504",
            "cockroach#16167",
            "cockroach#24808",
            "cockroach#35073",
            "etcd#5509",
            "etcd#7443",
            "hugo#3251",
            "istio#16224",
            "kubernetes#26980",
            "moby#29733",
            "syncthing#4829");

    @ParameterizedTest
    @FieldSource("BUGS")
    void theBugIsFoundAsADeadlockOrALeak(Bug bug) {
        var symptom = MAIN_IS_STUCK.contains(bug.name()) ? DeadlockException.class : TaskLeakException.class;

        assertThat(SEARCH.failureOf(bug::runBroken, 1).map(Throwable::getCause)).containsInstanceOf(symptom);
    }

    @ParameterizedTest
    @FieldSource("BUGS")
    void theTwinNeverFails(Bug bug) {
        assertThat(SEARCH.options().runs(100).explore(bug::runFixed).runs()).isGreaterThanOrEqualTo(100);
    }

    @Test
    void theManualListsEveryBug() throws IOException {
        String manual = Files.readString(Path.of("../docs/goker.md"));

        assertThat(BUGS).hasSize(34).allSatisfy(bug -> assertThat(manual).contains("[" + bug.name() + "]"));
    }

    @Test
    void namingABugPrintsItsRowAndItsReport() {
        var result = launch(Backend.CONTINUATION, "goker", "Cockroach7504", "--seed", "5", "--seeds", "2");

        assertThat(result.status()).isZero();
        assertThat(result.stdout())
                .containsPattern("cockroach#7504 +AB-BA +deadlock +2/2 +\\d+ +\\d+ +passes")
                .contains("Mutex \"lease\"", "Mutex \"cache\"", "Cockroach7504.java:")
                .contains("Bugs found on every seed: 1 of 1. Twins that never failed: 1 of 1.");
    }

    @Test
    void aMissAStrayExceptionAndAFailingTwinAreNotCountedAsSuccess() {
        Score missed = scoreOf(() -> {});
        Score threw = scoreOf(() -> new Mutex().unlock());

        assertThat(missed.foundOnEverySeed()).isFalse();
        assertThat(missed.row()).contains("MISSED", "0/1", "passes");
        assertThat(threw.foundOnEverySeed()).isFalse();
        assertThat(threw.twinPassed()).isFalse();
        assertThat(threw.row()).endsWith("FAILS: ERROR");
    }

    @Test
    void wrongArgumentsAreExplained() {
        assertUsageError("There is no bug 'etcd#1'. Choose one of cockroach#584,", "goker", "etcd#1");
        assertUsageError("--seeds must be from 1 to 1000, not 0.", "goker", "--seeds", "0");
        assertUsageError("choose --backend virtual or continuation", "goker", "--backend", "threads");
    }

    private static void assertUsageError(String explanation, String... arguments) {
        var result = launch(arguments);

        assertThat(result.status()).isEqualTo(64);
        assertThat(result.stderr()).contains(explanation);
    }

    private static Score scoreOf(Runnable program) {
        var bug = new Bug("made up", Kind.CHANNEL, () -> new Kernel() {
            @Override
            void main() {
                program.run();
            }
        });
        return Score.of(bug, SEARCH, 1, 1);
    }
}
