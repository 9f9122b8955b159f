package dev.weft.test;

import static dev.weft.test.Explorer.options;
import static dev.weft.test.Programs.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.testing.ForkedJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class NewJvmTest {
    private static final int LONG_RUN = 200_000;

    /** Runs the explorations that the arguments name, and prints how each ends. */
    public static void main(String[] args) {
        for (String name : args) {
            try {
                System.out.println(
                        switch (name) {
                            case "traces" -> traces();
                            case "late" -> options().stepLimit(LONG_RUN).explore(Programs::failsLate);
                            case "empty" -> options().runs(3).explore(() -> {});
                            case "million" ->
                                options().preemptive().runs(1_000_000).explore(NewJvmTest::handOff);
                            default -> throw new IllegalArgumentException(name);
                        });
            } catch (ExplorationFailure failure) {
                System.out.println(failure.getMessage());
            }
        }
    }

    private static List<List<String>> traces() {
        var traces = new ArrayList<List<String>>();
        options().preemptive().eagerTimers().seed(7).runs(20).explore(() -> traces.add(Programs.busyOffice()));
        return traces;
    }

    private static void handOff() {
        var values = Chan.<Integer>unbuffered();
        Weft.go(() -> values.send(1));
        values.receive();
    }

    private static ForkedJvm jvm() {
        return ForkedJvm.of(NewJvmTest.class).withWeftFlags();
    }

    @Test
    void oneSeedGivesOneTraceInAnotherJvmOnAnotherBackend() {
        var result = jvm().flags("-Dweft.backend=continuation", "-Duser.language=tr")
                .args("traces")
                .run();
        assertThat(result.stdout().strip()).as(result.stderr()).isEqualTo(traces().toString());
    }

    @Test
    void aShortTokenReplaysAFailureThatComesAfterAHundredThousandSteps() {
        var found = failureOf(options().stepLimit(LONG_RUN).seed(3), Programs::failsLate);
        assertThat(found.replayToken()).hasSizeLessThan(20);

        var result = jvm().flags("-Dweft.replay= '" + found.replayToken() + "'")
                .args("late")
                .run();
        assertThat(result.stdout())
                .as(result.stderr())
                .contains(
                        "replayed schedule 1 failed (seed 3)", found.getCause().getMessage());
    }

    @Test
    void threadsModeIsSimulatedOnTheCarrierThatTheFlagsAllow() {
        var threads =
                ForkedJvm.of(NewJvmTest.class).flags("-Dweft.backend=threads").args("empty");
        assertThat(threads.run().stderr()).contains("--add-opens java.base/java.lang=ALL-UNNAMED");
        assertThat(threads.flags("--add-exports=java.base/jdk.internal.vm=ALL-UNNAMED")
                        .run()
                        .stdout())
                .contains("3 schedules passed");
    }

    /** Sixteen bytes kept for each run would fill the heap. */
    @Test
    void aMillionRunsFitInATinyHeap() {
        var result = jvm().flags("-Xmx16m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=4")
                .timeLimit(Duration.ofSeconds(55))
                .args("million")
                .run();
        assertThat(result.stdout()).as(result.stderr()).contains("1,000,000 schedules passed");
    }
}
