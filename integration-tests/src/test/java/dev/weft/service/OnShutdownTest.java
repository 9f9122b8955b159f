package dev.weft.service;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Signal;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** A JVM that is told to stop waits for its runs, but not for ever. */
class OnShutdownTest {
    private static final int TERMINATED = 143;

    @Test
    void sigtermWaitsForCleanupAndReportsWhatWentWrong() {
        try (var jvm = ForkedJvm.of(Services.class).withWeftFlags().start()) {
            await().until(() -> jvm.stdout().contains("ready"));
            ProcessHandle.of(jvm.pid()).orElseThrow().destroy();
            ForkedJvm.Result result = jvm.await();

            assertThat(result.status()).isEqualTo(TERMINATED);
            assertThat(result.stdout().lines())
                    .contains(
                            "VIRTUAL saved",
                            "CONTINUATION saved",
                            "THREADS saved",
                            "PARALLEL saved",
                            "a late caller is told");
            assertThat(result.stdout() + result.stderr())
                    .contains("Scheduler \"deaf\" has not ended within 100 ms", "\"sleeper\"", "shutdownGrace")
                    .contains("Scheduler \"failing\" failed while the JVM was shutting down", "disk full")
                    .doesNotContainIgnoringCase("deadlock");
        }
    }

    static final class Services {
        public static void main(String[] args) throws InterruptedException {
            var listening = new CountDownLatch(Backend.values().length + 1);
            var patient = Scheduler.builder().shutdownGrace(ofHours(1)).suspicionThreshold(ofMillis(100));
            for (Backend backend : Backend.values()) {
                var builder = Scheduler.builder().backend(backend);
                builder.shutdownGrace(ofHours(1)).suspicionThreshold(ofMillis(100));
                new Thread(() -> builder.run(() -> serve(backend, listening))).start();
            }
            Scheduler deaf = Scheduler.builder()
                    .name("deaf")
                    .shutdownGrace(ofMillis(100))
                    .start();
            deaf.go("sleeper", () -> sleep(ofHours(1)));
            deaf.submit(Signal::onShutdown).join();
            Scheduler late = Scheduler.builder().start();
            patient.name("failing").start().go(() -> {
                Signal stop = Signal.onShutdown();
                listening.countDown();
                stop.await();
                late.go(() -> Signal.onShutdown().await()).join();
                System.out.println("a late caller is told");
                throw new IOException("disk full");
            });
            listening.await();
            awaitWatchdog();
            System.out.println("ready");
        }

        /** Has the watchdog report a stall that is newer and slower than any suspicion of the waits for the signal. */
        private static void awaitWatchdog() {
            Scheduler.builder().stallThreshold(ofMillis(500)).run(() -> {
                go(() -> {});
                while (Scheduler.current().counters().getStalls() == 0) Thread.onSpinWait();
            });
        }

        private static void serve(Backend backend, CountDownLatch listening) {
            Signal stop = Signal.onShutdown();
            go(() -> {
                try {
                    new Signal().await();
                } finally {
                    blocking(() -> Thread.sleep(200)); // a JVM that is not held halts long before this ends
                    System.out.println(backend + " saved");
                }
            });
            listening.countDown();
            stop.await();
        }
    }

    @OnEveryBackend
    void exitInsideATaskDoesNotWaitOutTheGracePeriod(Backend backend) {
        for (String exiter : List.of("main", "worker")) {
            var result = ForkedJvm.of(Exiting.class)
                    .withWeftFlags()
                    .args(backend.name(), exiter)
                    .run();

            assertThat(result.status()).as(result.stderr()).isEqualTo(3);
            // On continuation the task keeps the carrier, as in any JDK wait.
            assertThat(result.stdout()).isEqualTo(backend == Backend.CONTINUATION ? "" : "cleaned up");
        }
    }

    static final class Exiting {
        public static void main(String[] args) {
            var builder = Scheduler.builder().backend(Backend.valueOf(args[0]));
            builder.shutdownGrace(ofHours(1)).run(() -> {
                Signal stop = Signal.onShutdown();
                Runs.awaitParked(go(() -> {
                    try {
                        sleep(ofHours(1));
                    } finally {
                        blocking(() -> System.out.print("cleaned up"));
                    }
                }));
                if (args[1].equals("main")) System.exit(3);
                go(() -> System.exit(3));
                stop.await();
            });
        }
    }

    @OnEveryBackend
    void eachSchedulerHasOneSignalOfItsOwn(Backend backend) {
        for (int run = 0; run < 2; run++) {
            Runs.run(backend, () -> {
                assertThat(Signal.onShutdown().isFired()).isFalse();
                go(() -> Signal.onShutdown().fire());
                Signal.onShutdown().await();
            });
        }
    }

    @Test
    void outsideATaskThereIsNoRunToWaitFor() {
        assertThatThrownBy(Signal::onShutdown).hasMessageContainingAll("onShutdown", "not a Weft task");
    }
}
