package dev.weft.test;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.Explorer.options;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.testing.OnCarrierBackends;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

/** Failures whose cause lies where a reader would not look. */
class HintsTest {
    private static final String CARRIED = "state is carried from run to run";

    private final List<String> calls = new ArrayList<>();

    @OnCarrierBackends
    void aStoryTellsOfTheOperationThatASwallowedCancellationCameFrom(Backend backend) {
        var failure = failureOf(options().backend(backend), () -> {
            var counts = Chan.<Integer>buffered(2).named("counts");
            Task sender = go("sender", () -> {
                try {
                    counts.send(1);
                    counts.send(2);
                } catch (CancellationException _) {
                    // Swallowed, so that only the story can tell of it.
                }
            });
            yieldNow();
            sender.cancel();
            sender.join();
            assertThat(counts.size()).isNotEqualTo(1);
        });
        assertThat(failure.getMessage())
                .containsOnlyOnce("sends on Chan \"counts\"")
                .containsPattern("gets a CancellationException from send on Chan \"counts\" at HintsTest.java:\\d+");
    }

    @Test
    void aCancelledCallDoesNotHideTheSameCallBeforeIt() {
        var failure = failureOf(options(), () -> {
            var counts = Chan.<Integer>buffered(2).named("counts");
            Task[] self = new Task[1];
            self[0] = go(() -> {
                counts.send(1);
                self[0].cancel();
                counts.send(2);
            });
            self[0].join();
            fail("look");
        });
        assertThat(failure.getMessage()).containsSubsequence("sends on Chan", "gets a CancellationException from send");
    }

    @Test
    void stateThatPilesUpBetweenRunsIsBlamedAndNoScheduleIs() {
        for (var search : List.of(options(), options().exhaustive(1))) {
            calls.clear();
            var failure = failureOf(search, () -> {
                go(() -> calls.add("charge")).join();
                assertEquals(1, calls.size());
            });
            assertThat(failure)
                    .hasMessageContainingAll("Schedule 1 passed at first and fails now", CARRIED, "@Mock")
                    .hasMessageNotContaining("failed the same way");
        }
    }

    @Test
    void aFirstRunsFailureKeepsItsOwnMessageWhenStatePilesUpInTheReruns() {
        var failure = failureOf(options(), () -> {
            calls.addAll(List.of("charge", "charge"));
            assertEquals(1, calls.size());
        });
        assertThat(failure).hasMessageContainingAll("At first it was: expected: <1> but was: <2>", CARRIED);
    }

    @Test
    void aFailureOfTheScheduleIsNotBlamedOnState() {
        assertThat(failureOf(options(), Programs::lastSeat)).hasMessageNotContaining(CARRIED);
        assertThat(failureOf(options(), () -> {
                    sleep(ZERO);
                    fail("wrong " + new Object() + " in " + Thread.currentThread());
                }))
                .hasMessageNotContaining(CARRIED);
    }
}
