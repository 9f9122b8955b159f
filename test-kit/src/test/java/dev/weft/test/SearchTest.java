package dev.weft.test;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.Explorer.options;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.ValueBody;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.chan.Signal;
import dev.weft.chan.Timer;
import dev.weft.sync.Mutex;
import dev.weft.sync.Value;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnCarrierBackends;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.opentest4j.TestAbortedException;

class SearchTest {
    private static <T> List<T> resultsOf(Explorer.Options options, ValueBody<T, ?> body) {
        var results = new ArrayList<T>();
        int runs = options.explore(() -> results.add(body.call())).runs();
        assertThat(results).hasSize(runs);
        return results;
    }

    /** Each task writes its name some times, each after a switch point. */
    private static String interleaving(String names, int times) {
        var log = new StringBuilder();
        var writers = new WaitGroup();
        for (int at = 0; at < names.length(); at++) {
            char name = names.charAt(at);
            writers.go(() -> {
                for (int i = 0; i < times; i++) {
                    if (i > 0) sleep(ZERO);
                    log.append(name);
                }
            });
        }
        writers.await();
        return log.toString();
    }

    @Test
    void theDefaultIsAThousandRunsOfWhichTheFirstIsFirstInFirstOut() {
        List<String> orders = resultsOf(options(), () -> interleaving("abc", 2));
        assertThat(orders).hasSize(1_000).startsWith("aabbcc");
        assertThat(new HashSet<>(orders)).hasSizeGreaterThan(70);
    }

    @OnCarrierBackends
    void anExhaustiveSearchMeetsEveryInterleavingThatItsBoundAllows(Backend backend) {
        var search = options().backend(backend);
        assertThat(resultsOf(search.exhaustive(0), () -> interleaving("ab", 2))).containsOnly("aabb", "bbaa");
        assertThat(resultsOf(search.exhaustive(1), () -> interleaving("ab", 2)))
                .containsOnly("aabb", "bbaa", "abba", "baab");
        // 6! / (2! 2! 2!)
        assertThat(new HashSet<>(resultsOf(search.exhaustive(3), () -> interleaving("abc", 2))))
                .hasSize(90);
    }

    @Test
    void onlyASearchThatGotToTheEndIsExhausted() {
        Body<?> body = () -> interleaving("ab", 2);
        Exploration whole = options().exhaustive(2).explore(body);
        assertThat(whole.exhausted()).isTrue();
        assertThat(options().exhaustive(2).runs(whole.runs()).explore(body).exhausted())
                .isTrue();
        assertThat(options().exhaustive(2).runs(whole.runs() - 1).explore(body).exhausted())
                .isFalse();
        assertThat(options().runs(50).explore(body).exhausted()).isFalse();
    }

    @Test
    void aTreeThatIsTooDeepToWalkIsNotExhausted() {
        Exploration search = options().exhaustive(1).explore(() -> {
            go(() -> {});
            for (int i = 0; i < 500; i++) sleep(ZERO);
        });
        assertThat(search.exhausted()).isTrue();
        search = options().preemptive().exhaustive(0).runs(5_000).explore(() -> {
            var other = go(() -> {
                for (int i = 0; i < 600; i++) yieldNow();
            });
            for (int i = 0; i < 600; i++) yieldNow();
            other.join();
            var closed = Chan.unbuffered();
            closed.close();
            Select.select(closed.receiving(), closed.receiving());
        });
        assertThat(search.runs()).isEqualTo(1);
        assertThat(search.exhausted()).isFalse();
    }

    @Test
    void onlyPreemptionSwitchesBetweenOperationsThatNeverBlock() {
        ValueBody<Integer, ?> increments = () -> {
            var count = new Value<Integer>();
            count.store(0);
            var adders = new WaitGroup();
            for (int i = 0; i < 2; i++) adders.go(() -> count.store(count.load() + 1));
            adders.await();
            return count.load();
        };
        assertThat(resultsOf(options().exhaustive(2), increments)).containsOnly(2);
        assertThat(resultsOf(options().preemptive().runs(100), increments)).containsOnly(1, 2);
    }

    @Test
    void onlyEagerTimersLetATimeoutBeatATaskThatCanRun() {
        ValueBody<Boolean, ?> waited = () -> {
            var done = new Signal();
            go(done::fire);
            return done.awaitWithin(ofSeconds(1));
        };
        ValueBody<Boolean, ?> polled = () -> {
            var timer = Timer.after(ofSeconds(1));
            if (timer.tryReceive() != null) return false;
            sleep(ZERO);
            return timer.tryReceive() == null;
        };
        for (var inTime : List.of(waited, polled)) {
            assertThat(resultsOf(options().runs(100), inTime)).containsOnly(true);
            assertThat(resultsOf(options().eagerTimers().runs(100), inTime)).containsOnly(true, false);
        }
    }

    @Test
    void aTaskThatMustFallFarBehindIsFound() {
        // A random walk alone would need about 2^40 runs.
        ExplorationFailure failure = failureOf(options(), () -> {
            int[] progress = {0};
            go(() -> {
                for (; progress[0] < 40; progress[0]++) yieldNow();
            });
            yieldNow();
            assertThat(progress[0]).isLessThan(40);
        });
        assertThat(failure.run()).isLessThan(50);
    }

    /** The reader must pass the first stage after some writer, and the second before all of them. */
    private static void twoStages(int writers) {
        var first = new Mutex();
        var second = new Mutex();
        boolean[] written = new boolean[2];
        var all = new WaitGroup();
        for (int i = 0; i <= writers; i++) {
            boolean reads = i == writers;
            all.go(() -> {
                try (var _ = first.hold()) {
                    if (!reads) written[0] = true;
                    else if (!written[0]) return;
                }
                try (var _ = second.hold()) {
                    if (!reads) written[1] = true;
                    else if (!written[1]) throw new Found();
                }
            });
        }
        all.await();
    }

    /** Ends a search as a failed assumption does, which spares the shrinking. */
    private static final class Found extends TestAbortedException {
        private static final long serialVersionUID = 1;
    }

    @ParameterizedTest
    @ValueSource(ints = {49, 99})
    void aBugThatNeedsAllOfManyTasksToFallBehindIsFoundOnEverySeed(int writers) {
        for (int seed = 1; seed <= 10; seed++) {
            var search = options().preemptive().seed(seed);
            assertThatThrownBy(() -> search.explore(() -> twoStages(writers)), "seed " + seed)
                    .isInstanceOf(Found.class);
        }
    }

    @Test
    void aHundredSpinningTasksAreNoFalseAlarm() {
        Exploration search = options().preemptive().runs(20).explore(() -> {
            var done = new Signal();
            for (int i = 0; i < 100; i++) {
                go(() -> {
                    while (!done.isFired()) yieldNow();
                });
            }
            go(done::fire);
        });
        assertThat(search.runs()).isEqualTo(20);
    }

    @OnCarrierBackends
    void aSpinLoopThatOthersEndIsNoFalseAlarm(Backend backend) {
        Body<?> spinners = () -> {
            var done = new Signal();
            var ready = Chan.unbuffered();
            ready.close();
            go(() -> {
                sleep(ofMillis(1));
                done.fire();
            });
            go(() -> {
                while (Select.select(ready.receiving(), done.awaiting()) == 0) sleep(ZERO);
            });
            while (!done.isFired()) Thread.onSpinWait();
        };
        var search = options().backend(backend).preemptive().eagerTimers().runs(30);
        assertThat(search.explore(spinners).runs()).isEqualTo(30);
        assertThat(search.exhaustive(0).explore(spinners).runs()).isPositive();
    }

    @Test
    void oneSeedGivesOneTraceOnBothBackendsAndAnotherSeedAnother() {
        var search = options().preemptive().eagerTimers().runs(100).seed(7);
        var traces = resultsOf(search.backend(Backend.VIRTUAL), Programs::busyOffice);
        assertThat(traces).doesNotHaveDuplicates();
        assertThat(resultsOf(search.backend(Backend.CONTINUATION), Programs::busyOffice))
                .isEqualTo(traces);
        assertThat(resultsOf(search.seed(8), Programs::busyOffice)).doesNotContainAnyElementsOf(traces);
    }

    @Test
    void selectIsFairAndOneSeedGivesOneSequence() {
        ValueBody<int[], ?> wins = () -> {
            var closed = Chan.unbuffered();
            closed.close();
            int[] counts = new int[4];
            for (int i = 0; i < 9_000; i++) {
                counts[
                        Select.select(
                                closed.receiving(),
                                Chan.unbuffered().receiving(),
                                closed.receiving(),
                                closed.receiving())]++;
            }
            return counts;
        };
        int[] counts = resultsOf(options().runs(1), wins).getFirst();
        assertThat(List.of(counts[0], counts[2], counts[3]))
                .allSatisfy(count -> assertThat(count).isBetween(2_800, 3_200));
        assertThat(resultsOf(options().runs(1), wins).getFirst()).isEqualTo(counts);
    }

    @OnCarrierBackends
    void theCauseIsTheBodysOwnExceptionAndEveryFinallyHasRun(Backend backend) {
        int[] open = {0};
        ExplorationFailure failure = failureOf(options().backend(backend), () -> {
            go(() -> {
                open[0]++;
                try {
                    new Signal().await();
                } finally {
                    open[0]--;
                }
            });
            yieldNow();
            throw new IOException("disk");
        });
        assertThat(failure)
                .hasCauseExactlyInstanceOf(IOException.class)
                .hasMessageContaining("java.io.IOException: disk");
        assertThat(open[0]).isZero();
    }

    @Test
    void aFailedAssumptionSkipsTheTest() {
        assertThatThrownBy(() -> Explorer.explore(() -> assumeTrue(false))).isInstanceOf(TestAbortedException.class);
    }

    @Test
    void aFailedAssumptionSkipsAReplayToo() {
        var replay = options().replay(failureOf(options(), Programs::lastSeat).replayToken());
        assertThatThrownBy(() -> replay.explore(() -> assumeTrue(false))).isInstanceOf(TestAbortedException.class);
    }

    @Test
    void explorationsAndRunsDoNotNest() {
        assertThat(failureOf(options(), () -> Explorer.explore(() -> {}))).hasMessageContaining("runs do not nest");
        assertThat(failureOf(options(), () -> Weft.run(() -> {}))).hasCauseInstanceOf(IllegalStateException.class);
    }

    @Test
    void badOptionsAreRefusedAtOnce() {
        assertThatIllegalArgumentException().isThrownBy(() -> options().runs(0)).withMessageContaining("at least 1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> options().stepLimit(0))
                .withMessageContaining("at least 1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> options().exhaustive(-1))
                .withMessageContaining("0 or more");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> options().timeLimit(ofSeconds(-1)))
                .withMessageContaining("zero or more");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> options().stallLimit(ZERO))
                .withMessageContaining("positive");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> options().backend(Backend.THREADS))
                .withMessageContaining("preemptive()");
    }
}
