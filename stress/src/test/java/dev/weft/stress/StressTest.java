package dev.weft.stress;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StressTest {
    private final StringWriter output = new StringWriter();

    @TempDir
    Path emptyProject;

    private int stress(String arguments) {
        var writer = new PrintWriter(output, true);
        return Stress.commandLine(emptyProject, emptyProject.resolve("logs"))
                .setOut(writer)
                .setErr(writer)
                .execute(arguments.split(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sock              | 'sock'
            soak --seconds 0  | --seconds must be 1 or more, not 0
            --seed x          | 'x' is not a long
            --fault typo      | choose from [dropped-wake-up,
            """, quoteCharacter = '"')
    void badUsageIsRefusedBeforeAnythingRuns(String arguments, String complaint) {
        assertThat(stress(arguments)).isEqualTo(Stress.BAD_USAGE);
        assertThat(output.toString()).contains(complaint).doesNotContain("Logs are in");
    }

    @Test
    void aFailedPartFailsTheCommandAndSaysHowToRepeatIt() {
        assertThat(stress("faults --seed 7")).isEqualTo(1);
        assertThat(output.toString()).contains("NOT PLANTED", "faults FAILED", "./weft stress faults --seed 7");
    }
}
