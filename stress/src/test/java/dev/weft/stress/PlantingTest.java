package dev.weft.stress;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plants faults in a project of one class, which is its own check. */
class PlantingTest {
    private static final String SOURCE =
            "class Sum { void main() { assert 1 + 2 == 3 : \"wrong sum\"; IO.println(\"right\"); } }";

    private final StringWriter out = new StringWriter();

    @TempDir
    Path root;

    @BeforeEach
    void writeTheProject() throws IOException {
        Files.writeString(root.resolve("Sum.java"), SOURCE);
    }

    private boolean isCaught(String original, String replacement) throws Exception {
        var check = new Check("sum", List.of(Check.JAVA, "Sum"), Pattern.compile("right"));
        var patch = new Patch("Sum.java", original, replacement);
        var planting = new Planting(root, new Forks(root.resolve("logs"), "."), new PrintWriter(out, true));
        return planting.isCaught(new Fault("bug", patch, List.of(new Fault.Catcher(check, "wrong sum"))));
    }

    @Test
    void aFaultIsCaughtInACopyAndTheSourceStays() throws Exception {
        assertThat(isCaught("1 + 2", "1 - 2")).isTrue();
        assertThat(out.toString()).contains("bug: caught by sum: wrong sum");
        assertThat(root.resolve("Sum.java")).hasContent(SOURCE);
    }

    @Test
    void everyFaultStillFindsItsPlaceInWeft() throws Exception {
        Path project = Path.of("..");
        for (Fault fault : Fault.all(1)) {
            assertThat(project.resolve(fault.patch().file()))
                    .content()
                    .isNotEqualTo(fault.patch().apply(project));
        }
    }

    @Test
    void aFaultThatPassesIsMissed() throws Exception {
        assertThat(isCaught("1 + 2", "2 + 1")).isFalse();
        assertThat(out.toString()).contains("bug: MISSED by sum");
    }

    @Test
    void aCrashWithoutTheSymptomIsNoCatch() throws Exception {
        assertThat(isCaught("1 + 2", "Integer.parseInt(\"x\")")).isFalse();
        assertThat(out.toString()).contains("bug: MISSED by sum");
    }

    @Test
    void aPatchThatNoLongerAppliesFailsAndSaysWhy() throws Exception {
        assertThat(isCaught("2 + 2", "")).isFalse();
        assertThat(isCaught("Sum", "Sum {")).isFalse();
        assertThat(isCaught("(", "")).isFalse();
        assertThat(out.toString())
                .contains("NOT PLANTED", "it lacks `2 + 2`", "does not compile", "it has more than one `(`")
                .contains("Update it in Fault.java");
    }
}
