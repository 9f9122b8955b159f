package dev.weft.examples;

import static dev.weft.examples.Launches.launch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine.Command;

class LauncherTest {
    static List<String> names() {
        return Catalogue.examples().stream()
                .map(example -> example.getClass().getAnnotation(Command.class).name())
                .toList();
    }

    @OnEveryBackend
    void theTourShowsAProgramThenItsDeadlockThenTheExamples(Backend backend) {
        var result = launch(backend);

        assertThat(result.status()).isZero();
        assertThat(result.stdout())
                .containsSubsequence("1 4 9 16 25", "all tasks are asleep", "Chan \"squares\"", "More to try")
                .contains("Tour.java:")
                .contains(names());
        assertThat(result.stderr()).isEmpty();
    }

    @Test
    void helpListsTheExamplesAndTheExitStatuses() {
        var result = launch("--help");

        assertThat(result.status()).isZero();
        assertThat(result.stdout()).contains(names()).contains("--backend", "2 deadlock");
    }

    @ParameterizedTest
    @MethodSource("names")
    void eachExampleHasItsOwnHelp(String name) {
        var result = launch(name, "--help");

        assertThat(result.status()).isZero();
        assertThat(result.stdout()).contains("./weft run " + name, "--backend");
    }

    @Test
    void aWrongNameListsTheRightOnes() {
        var result = launch("filosofers");

        assertThat(result.status()).isEqualTo(Launcher.USAGE);
        assertThat(result.stderr()).contains("no example 'filosofers'").contains(names());
        assertThat(result.stdout()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "sieve --backend green          | Choose virtual, continuation, threads or parallel",
                "sieve --fixed                  | --fixed",
                "sieve many                     | COUNT",
                "sieve -1                       | COUNT must be from 0",
                "hash                           | DIR",
                "hash . --jobs 0                | --jobs must be from 1",
                "chat --port 70000              | --port must be from 0 to 65535",
                "service --backend continuation | stalls all the others",
                "frames --backend threads       | virtual or continuation",
                "frames --budget 0              | --budget must be from 1"
            })
    void wrongArgumentsAreExplainedAndNeverLookLikeADeadlock(String arguments, String explanation) {
        var result = launch(arguments.split(" "));

        assertThat(result.status()).isEqualTo(Launcher.USAGE);
        assertThat(result.stderr()).contains(explanation, "--help");
    }

    @Test
    void theBackendMayComeBeforeTheExampleInAnyLetterCase() {
        assertThat(launch("--backend", "Threads", "frames").stderr()).contains("parallel tasks do not wait");
    }

    @Test
    void aDeadlockEndsTheProcessWithStatusTwo() {
        var result = ForkedJvm.of(Launcher.class)
                .withWeftFlags()
                .args("philosophers")
                .run();

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.stderr()).startsWith("all tasks are asleep").contains("./weft run philosophers --fixed");
    }

    @Test
    void theSystemPropertyChoosesTheBackendAndThreadsNeedNoFlag() {
        var result = ForkedJvm.of(Launcher.class)
                .flags("-Dweft.backend=threads")
                .args("self-send", "--fixed")
                .run();

        assertThat(result).isEqualTo(new ForkedJvm.Result(0, "received hello\n", ""));
    }
}
