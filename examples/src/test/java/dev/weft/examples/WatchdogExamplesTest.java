package dev.weft.examples;

import static dev.weft.examples.Launches.launch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ForkedJvm;
import dev.weft.testing.ForkedJvm.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each example runs beside its cure, with the default thresholds, and prints what the manual shows. */
class WatchdogExamplesTest {
    private static final Pattern TEXT_BLOCK = Pattern.compile("(?s)```text\n(.*?)```");

    private static ForkedJvm.Running start(String... args) {
        return ForkedJvm.of(Launcher.class).withWeftFlags().args(args).start();
    }

    private static void assertTheManualShows(String report) throws IOException {
        String manual = Files.readString(Path.of("..", "docs", "diagnostics.md"));
        assertThat(TEXT_BLOCK.matcher(manual).results().map(block -> block.group(1)))
                .contains(report);
    }

    private static String withoutLogPrefix(String logged) {
        return logged.replaceFirst("^WARN +dev\\.weft: ", "");
    }

    @Test
    void partialLogsItsCycleOnceAndRunsOn() throws IOException {
        try (var bug = start("partial");
                var cure = start("partial", "--fixed")) {
            Result result = bug.await();

            assertTheManualShows(withoutLogPrefix(result.stderr()));
            assertThat(result.stdout()).contains("heartbeat 5").doesNotContain("checked out");
            assertThat(result.status()).isZero();
            assertThat(cure.await().stdout()).contains("checked out", "restocked");
            assertThat(cure.stderr()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"virtual", "threads"})
    void monitorsFailsWithTheCycleThatTheManualShows(String backend) throws IOException {
        try (var bug = start("monitors", "--backend", backend);
                var cure = start("monitors", "--backend", backend, "--fixed")) {
            Result result = bug.await();

            assertTheManualShows(result.stderr()
                    .replaceAll("Lock@\\p{XDigit}+", "Lock@5c1c8617")
                    .replaceAll("Orders@\\p{XDigit}+", "Orders@129cb28f")
                    .replaceFirst("\nThe corrected program.*\n", ""));
            assertThat(result.status()).isEqualTo(2);
            assertThat(cure.await().stdout()).isEqualTo("open orders 0, stock 10\n");
            assertThat(cure.stderr()).isEmpty();
        }
    }

    @Test
    void stallNamesTheTaskAndItsLine() throws IOException {
        try (var bug = start("stall");
                var cure = start("stall", "--fixed")) {
            Result result = bug.await();

            // The time and the JDK's frame depend on when the watchdog looked.
            assertTheManualShows(withoutLogPrefix(result.stderr())
                    .replaceFirst("for 1\\.\\d s", "for 1.0 s")
                    .replaceAll("(?m)^ +at .*\n", ""));
            assertThat(result.status()).isZero();
            assertThat(cure.await().stdout()).contains("heartbeat 2", "reached the prime");
            assertThat(cure.stderr()).isEmpty();
        }
    }

    @Test
    void transferPrintsTheVerdictThatTheManualShows() throws IOException {
        assertTheManualShows(launch("transfer").stderr().replaceFirst("\nThe corrected program.*\n", ""));
    }
}
