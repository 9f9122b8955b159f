package dev.weft.hazards;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Signal;
import dev.weft.chan.Timer;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Very many tasks, and very many runs. */
class ScaleTest {
    @OnCarrierBackends
    void aMillionParkedTasksFitInAGigabyteAndAllUnwindWhenCancelledAtOnce(Backend backend) throws Exception {
        var result = ForkedJvm.of(MillionTasks.class)
                .withWeftFlags()
                .flags("-Xmx1g")
                .args(backend.name())
                .timeLimit(ofSeconds(55))
                .run();
        assertThat(result.stdout()).as(result.stderr()).isEqualToIgnoringNewLines("1000000");
    }

    static final class MillionTasks {
        private static int unwound;

        public static void main(String[] args) {
            Scheduler.builder().backend(Backend.valueOf(args[0])).run(() -> {
                var never = new Signal();
                for (int i = 0; i < 1_000_000; i++) {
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

    @OnEveryBackend
    void tenThousandRunsLeaveNoThreadOrSchedulerBehind(Backend backend) throws Exception {
        var result = ForkedJvm.of(ManyRuns.class)
                .withWeftFlags()
                .flags("-Xmx16m")
                .args(backend.name())
                .run();
        assertThat(result.stdout()).as(result.stderr()).isEqualToIgnoringNewLines("nothing left");
    }

    static final class ManyRuns {
        public static void main(String[] args) {
            var builder = Scheduler.builder().backend(Backend.valueOf(args[0]));
            var schedulers = new ArrayList<WeakReference<Scheduler>>();
            runOnce(builder, schedulers);
            int threads = Thread.getAllStackTraces().size();
            for (int run = 0; run < 10_000; run++) runOnce(builder, schedulers);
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
