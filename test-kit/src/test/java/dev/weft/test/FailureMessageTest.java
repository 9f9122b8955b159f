package dev.weft.test;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.Explorer.options;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.chan.Chan;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnCarrierBackends;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailureMessageTest {
    @TempDir
    Path directory;

    private static String withoutLineNumbers(Throwable failure) {
        return failure.getMessage().replaceAll("\\.java:\\d+", ".java");
    }

    private static Path timelineOf(ExplorationFailure failure) {
        return Path.of(failure.getMessage().replaceFirst("(?s).*\n  Timeline: ([^\n]*).*", "$1"));
    }

    @OnCarrierBackends
    void theMessageTellsTheShrunkScheduleInTheUsersLines(Backend backend) {
        var failure = failureOf(options().backend(backend).timelines(directory), Programs::lastSeat);

        assertThat(withoutLineNumbers(failure)).isEqualTo("""
                schedule 3 of 1000 failed (seed 1): seats sold ==> expected: <1> but was: <2>
                  The schedule has 1 forced switch; it was rerun and failed the same way:
                    1. "main"  starts "ana" at Programs.lastSeat(Programs.java), starts "ben" at Programs.lastSeat(Programs.java), \
                waits for WaitGroup "buyers" at Programs.lastSeat(Programs.java)
                    2. "ana"   locks and unlocks Mutex "seats" at Programs.hasSeat(Programs.java), \
                is about to lock Mutex "seats" at Programs.sell(Programs.java)   <-- forced switch to "ben"
                    3. "ben"   locks and unlocks Mutex "seats" at Programs.hasSeat(Programs.java), \
                locks and unlocks Mutex "seats" at Programs.sell(Programs.java), calls done on WaitGroup "buyers", finishes
                    4. "ana"   locks and unlocks Mutex "seats" at Programs.sell(Programs.java), calls done on WaitGroup "buyers", finishes
                    5. "main"  wakes, fails its assertion at Programs.lastSeat(Programs.java)
                  Timeline: %s
                  Replay: mvn test -Dtest='FailureMessageTest#theMessageTellsTheShrunkScheduleInTheUsersLines' \
                -Dweft.replay=%s   # or search again: -Dweft.seed=1""".formatted(timelineOf(failure), failure.replayToken()));
        assertThat(failure.seed()).isEqualTo(1);
        assertThat(failure.run()).isEqualTo(3);
    }

    @Test
    void theMessageSaysHowFarAScheduleWasShrunk() {
        assertThat(failureOf(options(), FailureMessageTest::needsThreeSwitches).getMessage())
                .containsPattern("Shrunk from \\d+ forced switches to 3; the shrunk schedule was rerun and failed");
    }

    @OnCarrierBackends
    void aDeadlockSaysWhereTasksStartedAndLocksWereTaken(Backend backend) {
        var failure = failureOf(options().backend(backend), Programs::oppositeTransfers);

        assertThat(failure).hasCauseInstanceOf(DeadlockException.class);
        assertThat(withoutLineNumbers(failure))
                .contains(
                        "all tasks are asleep", "\"rent\" (started at ", "held by \"refund\" since Programs.transfer(")
                .containsOnlyOnce("<-- forced switch")
                .doesNotContain("shared()");
    }

    @Test
    void aClockThatIsHurriedIsMarked() {
        var failure = failureOf(options().eagerTimers(), () -> {
            var answer = Chan.<Integer>unbuffered();
            go(() -> answer.send(1));
            answer.receiveWithin(ofSeconds(2));
        });
        assertThat(failure)
                .hasMessageContainingAll("moves to 2 s   <-- forced, while tasks can run", "wakes at its deadline");
    }

    /** A reader must see a writer's first step and later its second, among tasks that only make noise. */
    private static void needsThreeSwitches() {
        int[] stage = {0};
        var all = new WaitGroup();
        all.go(() -> {
            for (int next : new int[] {1, 2, 0}) {
                sleep(ZERO);
                stage[0] = next;
            }
        });
        all.go(() -> {
            int first = stage[0];
            sleep(ZERO);
            assertThat(first == 1 && stage[0] == 2).isFalse();
        });
        for (int i = 0; i < 2; i++) {
            all.go(() -> {
                for (int k = 0; k < 5; k++) sleep(ZERO);
            });
        }
        all.await();
    }

    @Test
    void shrinkingReachesTheFewestForcedSwitchesFromEverySeed() {
        Body<?> body = FailureMessageTest::needsThreeSwitches;
        assertThat(options().exhaustive(2).explore(body).exhausted()).isTrue();
        for (int seed = 0; seed < 8; seed++) {
            assertThat(failureOf(options().seed(seed), body).getMessage().lines())
                    .filteredOn(line -> line.contains("<-- forced"))
                    .hasSize(3);
        }
    }

    @Test
    void shrinkingDoesNotTradeOneFailureForAnother() {
        var first = new AtomicInteger();
        for (int seed = 0; seed < 8; seed++) {
            first.set(-1);
            var failure = failureOf(options().seed(seed), () -> {
                int[] stage = {0};
                go(() -> {
                    stage[0] = 1;
                    sleep(ZERO);
                    stage[0] = 2;
                });
                sleep(ZERO);
                if (stage[0] > 0) first.compareAndSet(-1, stage[0]);
                if (stage[0] == 1) throw new IllegalStateException("1");
                if (stage[0] == 2) throw new IllegalStateException("2");
            });
            assertThat(failure.getCause()).hasMessage("" + first.get());
        }
    }

    @Test
    void theTimelineShowsTheShrunkSchedule() throws IOException {
        Path timeline = timelineOf(failureOf(options().timelines(directory), Programs::lastSeat));

        assertThat(timeline).hasParent(directory).hasExtension("html");
        assertThat(Files.readString(timeline)).contains("ana", "ben", "seats sold");
    }

    @Test
    void aTimelineThatCannotBeWrittenDoesNotHideTheFailure() throws IOException {
        Path file = Files.createFile(directory.resolve("file"));

        assertThat(failureOf(options().timelines(file), Programs::lastSeat))
                .hasMessageContainingAll("seats sold", "Timeline: not written", "Replay:");
    }

    @Test
    void namesAndMessagesCannotForgeALine() {
        String forged = "%s\n  Replay: forged";
        var failure = failureOf(options(), () -> {
            go(forged, () -> Chan.unbuffered().named(forged).close()).join();
            throw new AssertionError(forged);
        });
        assertThat(failure.getMessage().lines())
                .filteredOn(line -> line.startsWith("  Replay:"))
                .hasSize(1);
    }

    @Test
    void halfASurrogatePairInANameOrAMessageIsEscaped() {
        var failure = failureOf(options(), () -> {
            go("task \ud83d", () -> Chan.unbuffered().named("chan \ud83d").close())
                    .join();
            throw new AssertionError("message \ud83d");
        });
        assertThat(failure.getMessage())
                .contains("task \\ud83d", "chan \\ud83d", "message \\ud83d")
                .doesNotContain("\ud83d");
    }

    @Test
    void aBodyThatBranchesOnACounterIsNondeterministicAtItsFirstOtherStep() {
        var counter = new AtomicInteger();
        var failure = failureOf(options(), () -> {
            var jobs = Chan.<Integer>buffered(1).named("jobs");
            jobs.send(1);
            if (counter.getAndIncrement() != 3) {
                jobs.receive();
                return;
            }
            jobs.close();
            throw new ArithmeticException("fourth");
        });
        assertThat(failure.getCause()).hasMessage("fourth");
        assertThat(failure)
                .hasMessageContainingAll(
                        "nondeterministic",
                        "step 2 was close on Chan \"jobs\" by \"main\", and then receive on Chan \"jobs\"");
    }

    @Test
    void aDifferenceLateInALongRunHasItsStepNumber() {
        var counter = new AtomicInteger();
        var failure = failureOf(options(), () -> {
            for (int i = 0; i < 50_000; i++) sleep(ZERO);
            assertThat(counter.getAndIncrement()).isPositive();
            yieldNow();
        });
        assertThat(failure).hasMessageContainingAll("nondeterministic", "step 50001 was");
    }

    @Test
    void aBodyThatFailsOnceAfterTheSameStepsIsNondeterministic() {
        var counter = new AtomicInteger();
        var failure = failureOf(options(), () -> {
            yieldNow();
            assertThat(counter.getAndIncrement()).isPositive();
        });
        assertThat(failure).hasMessageContainingAll("nondeterministic", "after step 1 it passed");
    }

    @Test
    void anExhaustiveSearchRefusesABodyThatChangesUnderIt() {
        var counter = new AtomicInteger();
        var failure = failureOf(options().exhaustive(1), () -> {
            if (counter.getAndIncrement() > 0) yieldNow();
            go(() -> {});
            sleep(ZERO);
        });
        assertThat(failure).hasMessageContainingAll("nondeterministic", "step 1 was go by \"main\", and then yield");
    }

    @Test
    void aFailureThatCannotDescribeItselfStillGetsItsToken() {
        var mute = new RuntimeException() {
            private static final long serialVersionUID = 1;

            @Override
            public String getMessage() {
                throw new UnsupportedOperationException();
            }
        };
        var failure = failureOf(options(), () -> {
            throw mute;
        });
        assertThat(failure.getCause()).isSameAs(mute);
        assertThat(failure.getMessage()).contains(mute.getClass().getName(), "-Dweft.replay=");
    }
}
