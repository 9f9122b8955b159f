package dev.weft.test;

import static dev.weft.Weft.go;
import static dev.weft.Weft.nanoTime;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

class WeftTestTest {
    private static final String SAMPLE = "Run by the enclosing test";
    private static final List<String> LOG = new CopyOnWriteArrayList<>();

    private static EngineTestKit.Builder engine(Class<?> samples) {
        LOG.clear();
        return EngineTestKit.engine("junit-jupiter")
                .configurationParameter("junit.jupiter.conditions.deactivate", "org.junit.*DisabledCondition")
                .selectors(selectClass(samples));
    }

    private static Events run(Class<?> samples) {
        return engine(samples).execute().testEvents();
    }

    private static Map<String, Throwable> failures(Events events) {
        return events.failed().stream()
                .collect(Collectors.toMap(
                        event -> event.getTestDescriptor().getDisplayName(),
                        event -> event.getRequiredPayload(TestExecutionResult.class)
                                .getThrowable()
                                .orElseThrow()));
    }

    @WeftTest
    void theMethodRunsUnderVirtualTimeWithItsParameters(TestInfo info, @TempDir Path directory) {
        sleep(ofHours(1));
        assertThat(nanoTime()).isEqualTo(ofHours(1).toNanos());
        assertThat(info.getDisplayName()).startsWith("theMethodRuns");
        assertThat(directory).isEmptyDirectory();
    }

    @Disabled(SAMPLE)
    static class Fixtures {
        List<String> fresh;

        @BeforeEach
        void setUp(TestInfo info) {
            fresh = new ArrayList<>(List.of(info.getDisplayName()));
            LOG.add("outer up");
        }

        @AfterEach
        void tearDown() {
            LOG.add("outer down");
        }

        @Nested
        class Inner {
            @BeforeEach
            void setUp() {
                LOG.add("inner up");
            }

            @AfterEach
            void tearDown() {
                LOG.add("inner down");
            }

            @WeftTest(runs = 2)
            void body() {
                LOG.add(fresh.removeFirst());
            }
        }
    }

    @Test
    void eachRunStandsBetweenItsOwnSetUpAndTearDown() {
        run(Fixtures.class).assertStatistics(tests -> tests.succeeded(1).failed(0));
        String once = "outer up, inner up, body(), inner down, outer down";
        assertThat(String.join(", ", LOG)).isEqualTo(once + ", " + once);
    }

    @Disabled(SAMPLE)
    static class BrokenFixture {
        @BeforeEach
        void setUp() {
            assertThat(LOG).as("second set-up").isEmpty();
        }

        @WeftTest(runs = 5)
        void body() {
            LOG.add("ran");
        }
    }

    @Test
    void aFixtureThatFailsBetweenRunsFailsTheTest() {
        assertThat(failures(run(BrokenFixture.class)).get("body()")).hasMessageContaining("second set-up");
        assertThat(LOG).hasSize(1);
    }

    @Disabled(SAMPLE)
    static class Outcomes {
        @WeftTest
        void firstInFirstOut() {
            Programs.lastSeat();
        }

        @WeftTest(runs = 100)
        void searched() {
            Programs.lastSeat();
        }

        @WeftTest(runs = 100, preemptive = true)
        void preempted() {
            var value = new Value<String>();
            go(() -> value.store("early"));
            assertThat(value.load()).isNull();
        }

        @WeftTest(runs = 100, eagerTimers = true)
        void hurried() {
            assertThat(go(() -> {}).joinWithin(ofHours(1))).isTrue();
        }

        @WeftTest
        void leaking() {
            go(() -> Chan.unbuffered().receive());
        }

        @WeftTest(allowLeftovers = true)
        void leaving() {
            go(() -> new Signal().await());
        }

        @WeftTest
        void assuming() {
            assumeTrue(false);
        }

        @WeftTest(stepLimit = Long.MAX_VALUE)
        @Timeout(value = 200, unit = TimeUnit.MILLISECONDS)
        void endless() {
            while (true) yieldNow();
        }
    }

    @Test
    void theAttributesAndATimeoutDecideTheOutcome() {
        Events events =
                run(Outcomes.class).assertStatistics(tests -> tests.succeeded(2).aborted(1));
        Map<String, Throwable> failures = failures(events);
        assertThat(failures).containsOnlyKeys("searched()", "preempted()", "hurried()", "leaking()", "endless()");
        assertThat(failures.get("searched()"))
                .isInstanceOf(ExplorationFailure.class)
                .hasMessageContaining("mvn test -Dtest='WeftTestTest$Outcomes#searched' -Dweft.replay=2:");
        assertThat(failures.get("leaking()")).hasCauseInstanceOf(TaskLeakException.class);
        assertThat(failures.get("endless()")).isInstanceOf(TimeoutException.class);
    }

    @Disabled(SAMPLE)
    static class Parameterized {
        @WeftTest(runs = 2)
        @ParameterizedTest
        @ValueSource(ints = {1, 2})
        void body(int hours) {
            sleep(ofHours(hours));
            LOG.add(TimeUnit.NANOSECONDS.toHours(nanoTime()) + " h");
        }
    }

    @Test
    void aParameterizedTestIsExploredForEachArgument() {
        run(Parameterized.class).assertStatistics(tests -> tests.succeeded(2).failed(0));
        assertThat(LOG).containsExactly("1 h", "1 h", "2 h", "2 h");
    }

    @Disabled(SAMPLE)
    static class SideBySide {
        static final CountDownLatch BOTH_RUNNING = new CountDownLatch(2);

        @WeftTest(runs = 50)
        void one() throws InterruptedException {
            meetAndSleep(1);
        }

        @WeftTest(runs = 50)
        void other() throws InterruptedException {
            meetAndSleep(2);
        }

        private static void meetAndSleep(int hours) throws InterruptedException {
            if (!LOG.contains("met " + hours)) BOTH_RUNNING.countDown();
            LOG.add("met " + hours);
            BOTH_RUNNING.await();
            sleep(ofHours(hours));
            assertThat(nanoTime()).isEqualTo(ofHours(hours).toNanos());
        }
    }

    @Test
    void parallelTestsEachHaveTheirOwnClock() {
        engine(SideBySide.class)
                .configurationParameters(Map.of(
                        "junit.jupiter.execution.parallel.enabled", "true",
                        "junit.jupiter.execution.parallel.mode.default", "concurrent",
                        "junit.jupiter.execution.parallel.config.strategy", "fixed",
                        "junit.jupiter.execution.parallel.config.fixed.parallelism", "3"))
                .execute()
                .testEvents()
                .assertStatistics(tests -> tests.succeeded(2).failed(0));
    }
}
