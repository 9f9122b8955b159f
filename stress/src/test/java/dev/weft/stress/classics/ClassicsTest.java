package dev.weft.stress.classics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ForkedJvm;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassicsTest {
    private static final String ONE_OF_EACH_KIND = "plainCounter|overdraft|checkedTwiceWithoutVolatile"
            + "|oneOfAHundredTakesAnother|waitWithoutACondition|aListenerIsCalledUnderTheLock|jobsWaitForTheirOwnPool"
            + "|aRetryChargesTwice|HandOvers";

    @Test
    void oneBugOfEachKindIsFoundAndNoCorrectProgramIsFlagged(@TempDir Path timelines) {
        var result = ForkedJvm.of(Classics.class)
                .withAgent()
                .flags("-Dweft.timelines=" + timelines)
                .args("1", "40", ONE_OF_EACH_KIND)
                .run();
        assertThat(result.stdout())
                .as(result.stderr())
                .contains("Bugs found on every seed: 8 of 8. Correct programs never flagged: 15 of 15.");
        assertThat(result.status()).isZero();
    }
}
