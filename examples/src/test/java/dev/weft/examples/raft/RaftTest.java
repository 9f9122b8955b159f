package dev.weft.examples.raft;

import static dev.weft.examples.Launches.launch;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.examples.Launcher;
import dev.weft.test.Explorer;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Every trial is watched by {@link Safety}, so each exploration here checks all four safety properties. They are short:
 * {@code -Dweft.runs=N} widens them.
 */
class RaftTest {
    @Test
    void everyNodeAppliesEveryCommandOnceAndInOrderThroughPartitionsAndCrashes() {
        var events = new ArrayList<String>();

        var search = Explorer.options().preemptive().runs(40).explore(() -> {
            var trial = new Trial(false, events::add);
            trial.runOn(new SimulatedMachines(), Raft.TIME_TO_AGREE);
            for (int node = 0; node < Cluster.SIZE; node++) {
                assertThat(trial.commandsAppliedBy(node)).isEqualTo(Trial.COMMANDS);
            }
        });

        assertThat(events).filteredOn(event -> event.contains("leads term")).hasSizeGreaterThan(3 * search.runs());
        assertThat(events).anyMatch(event -> event.endsWith(" crash")).contains("the network heals");
    }

    /** With eager timers any node may stall for any time, so Raft promises safety and not progress. */
    @Test
    void safetyHoldsWhenNodesStallAndTimersFireAtAnyStep() {
        var committed = new AtomicInteger();

        Explorer.options().preemptive().eagerTimers().runs(40).explore(() -> {
            var trial = new Trial(false, _ -> {});
            trial.runOn(new SimulatedMachines(), ofSeconds(3));
            committed.addAndGet(trial.commandsAppliedBy(0).size());
        });

        assertThat(committed).hasPositiveValue();
    }

    @Test
    void thePlantedBugIsFoundAndShrunkAndItsTokenReplaysInANewJvm() {
        var found = launch("raft", "--planted-bug", "--seed", "3");

        assertThat(found.status()).isOne();
        String breach = firstMatch("[a-z ]+ is broken: .+", found.stderr());
        assertThat(found.stderr()).containsPattern("Shrunk from [\\d,]{2,} forced switches to \\d+;");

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

    /** A trial mostly sleeps, so all backends run at once. Only one of them can have the console. */
    @Test
    void theSameCodeReachesAgreementOnRealSocketsOnEveryBackend() throws Exception {
        var others = new EnumMap<Backend, Future<Boolean>>(Backend.class);
        try (var threads = Executors.newCachedThreadPool()) {
            for (Backend backend : EnumSet.complementOf(EnumSet.of(Backend.THREADS))) {
                others.put(backend, threads.submit(() -> Runs.call(backend, RaftTest::agreesOnLoopback)));
            }
            assertThatTheLauncherTellsOfAgreement();
        }
        for (var other : others.entrySet()) {
            assertThat(other.getValue().get()).as(other.getKey().name()).isTrue();
        }
    }

    private static boolean agreesOnLoopback() throws IOException {
        var trial = new Trial(false, _ -> {});
        trial.runOn(new LoopbackMachines(), Raft.TIME_TO_AGREE);
        return trial.everyNodeHasCaughtUp();
    }

    private static void assertThatTheLauncherTellsOfAgreement() {
        var result = launch(Backend.THREADS, "raft");

        assertThat(result.status()).as(result.stderr()).isZero();
        assertThat(result.stdout()).contains("leads term", "] stop", "] restart");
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
