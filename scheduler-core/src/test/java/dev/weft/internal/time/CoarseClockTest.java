package dev.weft.internal.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.testing.ForkedJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;

class CoarseClockTest {
    /** In a JVM of its own, where no other scheduler keeps the watchdog awake. */
    static final class Idling {
        private static boolean isDozing() {
            return Thread.getAllStackTraces().values().stream()
                    .flatMap(frames -> List.of(frames).stream())
                    .anyMatch(frame -> frame.getMethodName().equals("doze"));
        }

        public static void main(String[] args) {
            var schedulers = new ArrayList<Scheduler>();
            for (Backend backend : Backend.values()) {
                schedulers.add(Scheduler.builder().backend(backend).start());
            }
            Scheduler hosted = Scheduler.builder().hosted();
            for (Scheduler scheduler : schedulers) {
                await().atMost(Duration.ofSeconds(15)).until(Idling::isDozing);
                boolean stillDozing = scheduler
                        .submit(() -> {
                            Weft.sleep(Duration.ofNanos(1));
                            return CoarseClock.catchUp();
                        })
                        .join();
                IO.println(stillDozing ? "left dozing" : "woken");
            }
            await().atMost(Duration.ofSeconds(15)).until(Idling::isDozing);
            hosted.go(() -> IO.println(CoarseClock.catchUp() ? "left dozing" : "woken"));
            hosted.pump(Duration.ofSeconds(1));
        }
    }

    /** In a JVM of its own, where no watchdog moves the clock. */
    static final class Restless {
        public static void main(String[] args) {
            CoarseClock.restart();
            long end = System.nanoTime() + 3 * CoarseClock.TICK_NANOS;
            for (boolean last = false; !last; ) {
                last = System.nanoTime() >= end;
                CoarseClock.doze(1, () -> false);
            }
            IO.print(CoarseClock.ticks);
        }
    }

    /** In a JVM of its own, where the Flight Recorder is still off. */
    static final class RecordedLate {
        public static void main(String[] args) throws Exception {
            Scheduler scheduler = Scheduler.builder().start();
            scheduler.go("forgotten", () -> Weft.await(new CompletableFuture<String>()));
            awaitUntimedDoze();
            var parked = new CompletableFuture<String>();
            try (var events = new RecordingStream()) {
                events.onEvent("dev.weft.LongPark", event -> parked.complete(event.getString("task")));
                events.startAsync();
                IO.print(parked.get());
            }
        }
    }

    /** In a JVM of its own, where nothing else can wake the watchdog. */
    static final class ShutDownLate {
        public static void main(String[] args) {
            Scheduler hosted = Scheduler.builder().hosted();
            hosted.go(() -> Weft.await(new CompletableFuture<String>()));
            hosted.pump(Duration.ofSeconds(1));
            awaitUntimedDoze();
            hosted.asExecutorService().shutdown();
            IO.print(CoarseClock.catchUp() ? "left dozing" : "woken");
        }
    }

    /** In a JVM of its own. Neither task ever enters a Weft wait again, which would wake the watchdog. */
    static final class RunsLate {
        public static void main(String[] args) {
            Scheduler scheduler = Scheduler.builder().backend(Backend.THREADS).start();
            var seen = new CompletableFuture<Boolean>();
            if (args[0].equals("spawned")) {
                awaitUntimedDoze();
                scheduler.go(() -> seen.complete(CoarseClock.catchUp()));
            } else {
                var sleeper = new CompletableFuture<Thread>();
                scheduler.go(() -> {
                    sleeper.complete(Thread.currentThread());
                    try {
                        Weft.sleep(Duration.ofHours(1));
                    } catch (CancellationException _) {
                        seen.complete(CoarseClock.catchUp());
                    }
                });
                awaitUntimedDoze();
                sleeper.join().interrupt();
            }
            IO.print(seen.join() ? "left dozing" : "woken");
        }
    }

    @Test
    void aTaskThatBeginsToRunOnItsOwnThreadWakesTheWatchdog() {
        try (var spawned = ForkedJvm.of(RunsLate.class).args("spawned").start();
                var slept = ForkedJvm.of(RunsLate.class).args("slept").start()) {
            assertThat(spawned.await().stdout()).as(spawned.stderr()).isEqualTo("woken");
            assertThat(slept.await().stdout()).as(slept.stderr()).isEqualTo("woken");
        }
    }

    private static void awaitUntimedDoze() {
        await().atMost(Duration.ofSeconds(15))
                .until(() -> Thread.getAllStackTraces().keySet().stream()
                        .anyMatch(thread ->
                                thread.getName().equals("weft-watchdog") && thread.getState() == Thread.State.WAITING));
    }

    @Test
    void theWatchdogOfAnIdleSchedulerSleepsUntimedAndStillServesALaterRecording() {
        ForkedJvm.Result result =
                ForkedJvm.of(RecordedLate.class).withWeftFlags().run();

        assertThat(result.stdout()).as(result.stderr()).isEqualTo("forgotten");
    }

    @Test
    void shuttingDownAnIdleSchedulerWakesTheWatchdog() {
        ForkedJvm.Result result =
                ForkedJvm.of(ShutDownLate.class).withWeftFlags().run();

        assertThat(result.stdout()).as(result.stderr()).isEqualTo("woken");
    }

    @Test
    void dozesThatAreShorterThanATickAddUp() {
        ForkedJvm.Result result = ForkedJvm.of(Restless.class).run();

        assertThat(result.stdout()).as(result.stderr()).asInt().isGreaterThanOrEqualTo(3);
    }

    @Test
    void theWatchdogDozesWhileAllSchedulersAreIdleAndAnyOfThemWakesIt() {
        ForkedJvm.Result result = ForkedJvm.of(Idling.class).withWeftFlags().run();

        assertThat(result.stdout().lines())
                .as(result.stderr())
                .containsExactly("woken", "woken", "woken", "woken", "woken");
    }
}
