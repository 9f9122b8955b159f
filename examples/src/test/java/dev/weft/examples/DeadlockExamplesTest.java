package dev.weft.examples;

import static dev.weft.examples.Launches.launch;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DeadlockExamplesTest {
    private static final int ROUNDS = 20;

    record Bug(String example, String lastLineWhenFixed, List<String> inReport) {
        @Override
        public String toString() {
            return example;
        }
    }

    static Stream<Arguments> bugs() {
        return Stream.of(
                        bug("philosophers", "everyone has eaten", "Cycle", "philosopher-4", "Philosophers.java:"),
                        bug("transfer", "checking 350, savings 1650", "Cycle", "Mutex \"savings\"", "Transfer.java:"),
                        bug("self-send", "received hello", "Chan \"greetings\"", "SelfSend.java:"),
                        bug("forgotten-done", "all uploads have ended", "count 1", "ForgottenDone.java:"),
                        bug("reread", "port is 8080", "RWMutex \"settings\"", "\"writer\"", "Reread.java:"),
                        bug("lost-signal", "the bread is ready", "Cond \"bread-ready\"", "LostSignal.java:"),
                        bug("promise", "cake: sold out", "Promise \"price of cake\"", "not kept", "on every path"))
                .flatMap(bug -> Stream.of(Backend.values()).map(backend -> Arguments.of(bug, backend)));
    }

    private static Bug bug(String example, String lastLineWhenFixed, String... inReport) {
        return new Bug(example, lastLineWhenFixed, List.of(inReport));
    }

    @ParameterizedTest
    @MethodSource("bugs")
    void theBugIsReportedEveryTime(Bug bug, Backend backend) {
        for (int round = 0; round < ROUNDS; round++) {
            var result = launch(backend, bug.example());

            assertThat(result.stderr())
                    .startsWith("all tasks are asleep")
                    .contains(bug.inReport())
                    .doesNotContain("Exception");
            assertThat(result.status()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @MethodSource("bugs")
    void theFixedFormFinishesEveryTime(Bug bug, Backend backend) {
        for (int round = 0; round < ROUNDS; round++) {
            var result = launch(backend, bug.example(), "--fixed");

            assertThat(result.stderr()).isEmpty();
            assertThat(result.stdout().lines()).last().isEqualTo(bug.lastLineWhenFixed());
            assertThat(result.status()).isZero();
        }
    }
}
