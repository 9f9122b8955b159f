package dev.weft.hazards;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Signal;
import dev.weft.chan.Timer;
import dev.weft.scope.Group;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Very many tasks, and very many runs. The full sizes take minutes, so they need {@code -Dweft.test.fullSize=true}. */
@Timeout(value = 6, unit = TimeUnit.MINUTES)
class ScaleTest {
    private static final boolean FULL_SIZE = Boolean.getBoolean("weft.test.fullSize");
    private static final String TASKS = FULL_SIZE ? "1000000" : "20000";
    private static final String RUNS = FULL_SIZE ? "10000" : "300";
    private static final Duration TIME_LIMIT = Duration.ofMinutes(FULL_SIZE ? 5 : 1);

    @OnCarrierBackends
    void aCrowdOfParkedTasksAllUnwindWhenCancelledAtOnce(Backend backend) {
        var result = ForkedJvm.of(ManyTasks.class)
                .withWeftFlags()
                // With the optimizing compiler, whose frames are a fraction of the size.
                .flags("-Xmx2g", "-XX:TieredStopAtLevel=4")
                .args(backend.name(), TASKS)
                .timeLimit(TIME_LIMIT)
                .run();
        assertThat(result.stdout()).as(result.stderr()).isEqualToIgnoringNewLines(TASKS);
    }

    static final class ManyTasks {
        private static int unwound;

        public static void main(String[] args) {
            Scheduler.builder().backend(Backend.valueOf(args[0])).run(() -> {
                var never = new Signal();
                for (int left = Integer.parseInt(args[1]); left > 0; left--) {
                    go(() -> {
                        try {
                            never.await();
                        } finally {
                            unwound++;
                        }
                    });
                }
                yieldNow();
            });
            System.out.println(unwound);
        }
    }

    /** Every owner begins to wait for its member before any task ends. */
    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "CONTINUATION", "PARALLEL"})
    @EnabledIfSystemProperty(named = "weft.test.fullSize", matches = "true")
    void aCrowdWithAGroupEachRunsEveryFinallyBlock(Backend backend) {
        var result = ForkedJvm.of(ManyGroups.class)
                .withWeftFlags()
                .flags("-Xmx2g", "-XX:TieredStopAtLevel=4")
                .args(backend.name(), "300000")
                .timeLimit(TIME_LIMIT)
                .run();
        assertThat(result.stdout()).as(result.stderr()).isEqualToIgnoringNewLines("300000");
    }

    static final class ManyGroups {
        public static void main(String[] args) {
            var unwound = new AtomicInteger();
            Scheduler.builder().backend(Backend.valueOf(args[0])).run(() -> {
                var never = new Signal();
                var begun = new WaitGroup();
                for (int left = Integer.parseInt(args[1]); left > 0; left--) {
                    begun.add(1);
                    go(() -> {
                        try {
                            Group.run(group -> group.go(() -> {
                                begun.done();
                                never.await();
                            }));
                        } finally {
                            unwound.incrementAndGet();
                        }
                    });
                }
                begun.await();
            });
            System.out.println(unwound);
        }
    }

    @OnEveryBackend
    void manyRunsInARowLeaveNoThreadOrSchedulerBehind(Backend backend) {
        var result = ForkedJvm.of(ManyRuns.class)
                .withWeftFlags()
                .flags("-Xmx16m")
                .args(backend.name(), RUNS)
                .timeLimit(TIME_LIMIT)
                .run();
        assertThat(result.stdout()).as(result.stderr()).isEqualToIgnoringNewLines("nothing left");
    }

    static final class ManyRuns {
        public static void main(String[] args) {
            var builder = Scheduler.builder().backend(Backend.valueOf(args[0]));
            var schedulers = new ArrayList<WeakReference<Scheduler>>();
            runOnce(builder, schedulers);
            int threads = Thread.getAllStackTraces().size();
            for (int left = Integer.parseInt(args[1]); left > 0; left--) runOnce(builder, schedulers);
            // Hangs, and so fails the test, if anything stays.
            while (Thread.getAllStackTraces().size() > threads
                    || schedulers.stream().anyMatch(s -> s.get() != null)) {
                System.gc();
            }
            System.out.println("nothing left");
        }

        private static void runOnce(Scheduler.Builder builder, List<WeakReference<Scheduler>> schedulers) {
            builder.run(() -> {
                schedulers.add(new WeakReference<>(Scheduler.current()));
                Timer.afterFunc(ofDays(1), () -> {});
                go(() -> sleep(ofDays(1)));
            });
        }
    }
}
