package dev.weft.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.bench.programs.Cell;
import dev.weft.bench.programs.Workload;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class BenchTest {
    private static final Path MODULE = Path.of("target", "no-module");

    @Test
    void roundsInterleaveTheContendersInAlternatingOrder() {
        assertThat(plan("mutex", "-c", "virtual,go1,jox", "--rounds", "2"))
                .map(Cell::toString)
                .containsExactly("mutex on virtual", "mutex on go1", "mutex on go1", "mutex on virtual");
    }

    @Test
    void onlyTheComparisonsWithGoAreRepeatedByDefault() {
        assertThat(plan("mutex,timed", "-c", "virtual,go1,kotlin"))
                .map(Cell::toString)
                .containsSubsequence("mutex on virtual", "mutex on virtual", "mutex on virtual")
                .containsOnlyOnce("mutex on kotlin", "timed on virtual", "timed on go1");
    }

    @Test
    void theQuickFormRunsEachCellOnceAndSkipsTheLongOnes() {
        assertThat(plan("--quick"))
                .doesNotHaveDuplicates()
                .map(Cell::workload)
                .contains(Workload.SKYNET, Workload.ECHO1000)
                .doesNotContain(Workload.RING1M, Workload.MILLION_RUNS);
    }

    @ParameterizedTest
    @CsvSource({
        "pingpang, headline: pingpong stream0",
        "-c rust, continuation virtual go1",
        "--rounds 0, at least 1",
        "--minutes 0, at least 1",
        "skynet -c threads, None of those contenders",
        "--smoke --update-docs, no figures to publish"
    })
    void badUsageSaysWhatWouldBeRight(String arguments, String advice) {
        var errors = new StringWriter();

        int status =
                Bench.commandLine(MODULE).setErr(new PrintWriter(errors, true)).execute(arguments.split(" ", -1));

        assertThat(status).isEqualTo(Bench.BAD_USAGE);
        assertThat(errors.toString()).contains(advice);
    }

    private static List<Cell> plan(String... arguments) {
        var command = Bench.commandLine(MODULE);
        command.parseArgs(arguments);
        return command.<Bench>getCommand().plan().stream().flatMap(List::stream).toList();
    }
}
