package dev.weft.reports;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.reports.Programs.HOSTILE;
import static dev.weft.reports.Programs.HOSTILE_QUOTED;
import static dev.weft.reports.Programs.SOON;
import static dev.weft.reports.Programs.awaitWatchdog;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A task that keeps the carrier is named once, with its line, the cause and the remedy. The run goes on. */
class StallTest {
    private static final ReentrantLock LOGGERS_LOCK = new ReentrantLock();

    @AutoClose
    private final WeftLog log = new WeftLog();

    private volatile boolean stop;

    private static Scheduler.Builder watched(Backend backend) {
        // A stall is never fatal, even so.
        return Scheduler.builder().backend(backend).stallThreshold(SOON).failOnSuspicion();
    }

    /** Runs the hog with another task waiting, until a stall with this cause is logged, and then frees it. */
    private String stallOf(Backend backend, String cause, Body<?> hog, Runnable free) {
        try (var scheduler = watched(backend).start()) {
            var done = scheduler.submit(() -> {
                var task = go("hog", hog);
                go("waiting", () -> {});
                task.join();
                return true;
            });
            try {
                return log.await("Likely cause: " + cause);
            } finally {
                free.run();
                done.join();
            }
        }
    }

    private void compute() {
        while (!stop) Thread.onSpinWait();
    }

    @OnCarrierBackends
    void computingIsNamedWithItsLine(Backend backend) {
        assertThat(stallOf(backend, "computing", this::compute, () -> stop = true))
                .contains(
                        "\"hog\" has kept the carrier for ", " at StallTest.compute(StallTest.java:", "Weft.blocking");
    }

    @OnCarrierBackends
    void aLoopOnTryReceiveIsNamedThoughOnlyASleeperWaits(Backend backend) {
        try (var scheduler = watched(backend).stallThreshold(ofMillis(400)).start()) {
            var jobs = Chan.<String>buffered(1).named("jobs");
            scheduler.go("sleeper", Programs::heartbeat);
            scheduler.go("poller", () -> {
                while (jobs.tryReceive() == null) Thread.onSpinWait();
            });
            try {
                assertThat(log.await("\"poller\""))
                        .contains("at StallTest.java:", "a loop on tryReceive on Chan \"jobs\"", "yieldNow");
            } finally {
                jobs.send("stop");
            }
        }
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void readingAPipeIsNamedAsFileIo() throws IOException {
        Process silent = new ProcessBuilder("cat").start();
        try {
            Runnable endOfInput = () -> silent.toHandle().destroy();
            assertThat(stallOf(
                            Backend.VIRTUAL,
                            "file",
                            () -> silent.getInputStream().read(),
                            endOfInput))
                    .contains("file or pipe I/O, in BufferedInputStream.read", "Weft.blocking");
        } finally {
            silent.destroy();
        }
    }

    @Test
    void aJdkWaitOnContinuationIsNamedEvenIfAllOthersAreParked() {
        var latch = new CountDownLatch(1);
        try (var scheduler = watched(Backend.CONTINUATION).start()) {
            scheduler.go(() -> new Signal().await());
            scheduler.go("hog", () -> latch.await());
            try {
                assertThat(log.await("Likely cause: a JDK wait"))
                        .contains("in CountDownLatch.await", "virtual backend");
            } finally {
                latch.countDown();
            }
        }
    }

    private static final class Pinning {
        static final Object READY = underTheLoggersLock();
    }

    private static Object underTheLoggersLock() {
        LOGGERS_LOCK.lock();
        try {
            return new Object();
        } finally {
            LOGGERS_LOCK.unlock();
        }
    }

    @Test
    void aJdkLockPinsInAClassInitializerAndNotUnderAMonitor() {
        var monitor = new Object();
        watched(Backend.VIRTUAL).run(() -> {
            LOGGERS_LOCK.lock();
            try {
                go(() -> {
                    synchronized (monitor) {
                        underTheLoggersLock();
                    }
                });
                while (!LOGGERS_LOCK.hasQueuedThreads()) sleep(ofMillis(1));
            } finally {
                LOGGERS_LOCK.unlock();
            }
        });

        LOGGERS_LOCK.lock();
        assertThat(stallOf(
                        Backend.VIRTUAL,
                        "it is pinned",
                        () -> assertThat(Pinning.READY).isNotNull(),
                        LOGGERS_LOCK::unlock))
                .contains("\"hog\"", "class initializer of " + Pinning.class.getName());
    }

    @Test
    void aHostThatWaitsInItsPumpCountsAsHeldUpAndTheStallIsLoggedOnce() throws InterruptedException {
        try (var scheduler = watched(Backend.VIRTUAL).hosted()) {
            scheduler.go(HOSTILE, this::compute);
            var pump = Thread.ofPlatform().start(() -> scheduler.pump(ofMillis(1)));
            try {
                assertThat(log.await(HOSTILE_QUOTED)).doesNotContain("\nHint", "\u001b");
                awaitWatchdog(log);
            } finally {
                stop = true;
                pump.join();
            }
            assertThat(log.containing(HOSTILE_QUOTED)).hasSize(1);
        }
    }

    @Test
    void aCancelledTaskDoesNotHoldUpItself() throws InterruptedException {
        var running = new CountDownLatch(2);
        try (var virtual = watched(Backend.VIRTUAL).start();
                var continuation = watched(Backend.CONTINUATION).start()) {
            Body<?> deaf = () -> {
                running.countDown();
                compute();
            };
            var tasks = List.of(virtual.go("deaf", deaf), continuation.go("deaf", deaf));
            try {
                running.await();
                tasks.forEach(Task::cancel);
                awaitWatchdog(log);
                assertThat(log.containing("deaf")).isEmpty();
            } finally {
                stop = true;
            }
        }
    }

    @Test
    void aTaskThatHoldsUpNobodyOrKeepsWithinTheThresholdIsNoStall() {
        var latch = new CountDownLatch(1);
        try (var alone = watched(Backend.VIRTUAL).start();
                var patient =
                        watched(Backend.CONTINUATION).stallThreshold(ofHours(1)).start()) {
            alone.go("parked", () -> go("harmless", this::compute).join());
            patient.go("harmless", () -> latch.await());
            patient.go(() -> {});
            try {
                awaitWatchdog(log);
                assertThat(log.containing("harmless")).isEmpty();
            } finally {
                stop = true;
                latch.countDown();
            }
        }
    }
}
