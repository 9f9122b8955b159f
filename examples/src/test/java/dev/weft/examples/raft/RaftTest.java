package dev.weft.examples.raft;

import static dev.weft.examples.Launches.launch;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.examples.Launcher;
import dev.weft.test.Explorer;
import dev.weft.testing.ForkedJvm;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Every trial is watched by {@link Safety}, so each exploration here checks all four safety properties. They are short:
 * {@code -Dweft.runs=N} widens them.
 */
class RaftTest {
    @Test
    void everyNodeAppliesEveryCommandOnceAndInOrderThroughChangesOfLeader() {
        var elections = new AtomicInteger();

        var search = Explorer.options().preemptive().runs(40).explore(() -> {
            var trial = new Trial(false, event -> {
                if (event.contains("leads term")) elections.incrementAndGet();
            });
            trial.runFor(Raft.TIME_TO_AGREE);
            for (int node = 0; node < Cluster.SIZE; node++) {
                assertThat(trial.commandsAppliedBy(node)).isEqualTo(Trial.COMMANDS);
            }
        });

        assertThat(elections).hasValueGreaterThan(3 * search.runs());
    }

    /** With eager timers any node may stall for any time, so Raft promises safety and not progress. */
    @Test
    void safetyHoldsWhenNodesStallAndTimersFireAtAnyStep() {
        var committed = new AtomicInteger();

        Explorer.options().preemptive().eagerTimers().runs(40).explore(() -> {
            var trial = new Trial(false, _ -> {});
            trial.runFor(ofSeconds(3));
            committed.addAndGet(trial.commandsAppliedBy(0).size());
        });

        assertThat(committed).hasPositiveValue();
    }

    @Test
    void thePlantedBugIsFoundAndShrunkAndItsTokenReplaysInANewJvm() {
        var found = launch("raft", "--planted-bug");

        assertThat(found.status()).isOne();
        String breach = firstMatch("[a-z ]+ is broken: .+", found.stderr());
        assertThat(found.stderr()).containsPattern("Shrunk from \\d{2,} forced switches to \\d+;");

        String[] arguments =
                firstMatch("raft --planted-bug --replay \\S+", found.stderr()).split(" ", -1);
        var replayed =
                ForkedJvm.of(Launcher.class).withWeftFlags().args(arguments).run();

        assertThat(replayed.status()).isOne();
        assertThat(replayed.stderr()).contains(breach);
    }

    @Test
    void aDamagedTokenIsExplained() {
        var result = launch("raft", "--replay", "1:nonsense");

        assertThat(result.status()).isEqualTo(64);
        assertThat(result.stderr()).contains("token").doesNotContain("Exception");
    }

    @Test
    void theSameCodeReachesAgreementOnRealThreadsInRealTime() {
        var result = launch(Backend.THREADS, "raft");

        assertThat(result.status()).isZero();
        assertThat(result.stdout()).contains("leads term", "the network cuts off", "the network heals");
        assertThat(result.stdout().lines().filter(line -> line.endsWith(" applied " + Trial.COMMANDS)))
                .hasSize(Cluster.SIZE);
    }

    private static String firstMatch(String regex, String text) {
        assertThat(text).containsPattern(regex);
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .findFirst()
                .orElseThrow()
                .group();
    }
}
