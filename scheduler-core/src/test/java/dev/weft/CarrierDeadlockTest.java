package dev.weft;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.testing.ForkedJvm;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A task that can never give up the carrier fails whoever waits for its scheduler, with the tasks and the class. */
class CarrierDeadlockTest {
    private static final String SEPARATOR = "=====";

    /** What each case threw. They run in a JVM of their own, since their threads and classes stay stuck. */
    private static Map<String, String> thrown;

    private static String logged;

    @BeforeAll
    static void runTheCases() {
        var result = ForkedJvm.of(Cases.class).withWeftFlags().run();
        assertThat(result.status()).as(result.stderr()).isZero();
        logged = result.stderr();
        thrown = Stream.of(result.stdout().split(SEPARATOR))
                .map(part -> part.split(": ", 2))
                .collect(Collectors.toMap(part -> part[0], part -> part[1]));
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "close", "future", "join", "pump"})
    void anInitializerQueuedBehindASiblingFails(String waiter) {
        assertThat(thrown.get(waiter))
                .contains("dev.weft.DeadlockException: deadlock in Scheduler")
                .contains("\"loader\" waits at CarrierDeadlockTest.", "in the class initializer of dev.weft.")
                .contains("for a ReentrantLock that goes next to \"writer\"", "\"writer\" needs the carrier")
                .doesNotContain("shutdownGrace");
    }

    @Test
    void theReportIsAlsoLoggedAsAnError() {
        assertThat(logged).containsPattern("ERROR.*deadlock in Scheduler \"run\"");
    }

    @Test
    void anInitializerThatNeedsAParkedSiblingsLockFails() {
        assertThat(thrown.get("held")).contains("DeadlockException", "$LogsWhileHeld,", "held by \"holder\"");
    }

    @Test
    @EnabledForJreRange(minVersion = 27)
    void anInitializerThatNeedsAParkedSiblingsMonitorFails() {
        assertThat(thrown.get("monitor")).contains("DeadlockException", "$Synchronizes,", "for monitor ", "\"holder\"");
    }

    @Test
    void aWaitForAClassWhoseInitializerIsQueuedBehindASiblingFails() {
        assertThat(thrown.get("class"))
                .contains("DeadlockException", "\"user\" keeps the carrier")
                .contains("$LogsOnAThread, which is being initialized by thread \"starter\"")
                .contains("for a ReentrantLock that goes next to \"writer\"");
    }

    @Test
    void anInitializerThatWaitsForASlowThreadIsOnlyAStall() {
        SlowlyFreed.LOCK.lock();
        try (var log = new WeftLog();
                var scheduler = watched("slow").start()) {
            var done = scheduler.submit(() -> {
                go(() -> {});
                return new SlowlyFreed.User();
            });
            try {
                // The first checks for a deadlock come before this warning.
                log.await("it is pinned");
            } finally {
                SlowlyFreed.LOCK.unlock();
            }
            assertThat(done.join()).isNotNull();
        }
    }

    private static final class SlowlyFreed {
        static final ReentrantLock LOCK = new ReentrantLock();

        static final class User {
            static {
                writeLine(LOCK);
            }
        }
    }

    private static Scheduler.Builder watched(String name) {
        return Scheduler.builder()
                .backend(Backend.VIRTUAL)
                .name(name)
                .stallThreshold(ofMillis(200))
                .shutdownGrace(ofHours(1));
    }

    @SuppressWarnings("LockNotBeforeTry") // only the wait for the lock matters
    private static void writeLine(ReentrantLock appender) {
        appender.lock();
        appender.unlock();
    }

    static final class Cases {
        private static final Object MONITOR = new Object();
        private static volatile ReentrantLock appender;

        static final class LogsOnAThread {
            static {
                try {
                    appender.lockInterruptibly();
                } catch (InterruptedException _) {
                    // The case is over. A stuck initializer would be in the way of the next ones.
                }
            }
        }

        static final class LogsInRun {
            static {
                writeLine(appender);
            }
        }

        static final class LogsInStarted {
            static {
                writeLine(appender);
            }
        }

        static final class LogsInHosted {
            static {
                writeLine(appender);
            }
        }

        static final class LogsWhileHeld {
            static {
                writeLine(appender);
            }
        }

        static final class Synchronizes {
            static int count;

            static {
                synchronized (MONITOR) {
                    count++;
                }
            }
        }

        public static void main(String[] args) throws InterruptedException {
            var starter = Thread.ofPlatform().name("starter").daemon().unstarted(LogsOnAThread::new);
            attempt(
                    "class",
                    () -> watched("class").run(() -> {
                        queueAWriter();
                        starter.start();
                        while (!appender.hasQueuedThread(starter)) Thread.onSpinWait();
                        go("user", LogsOnAThread::new).join();
                    }));
            starter.interrupt();
            starter.join();

            attempt("run", () -> watched("run").run(() -> loadBehindAWriter(LogsInRun::new)));

            var started = watched("started").start();
            var future = started.submit(() -> {
                sleep(ofHours(1));
                return true;
            });
            Task task = started.go(() -> loadBehindAWriter(LogsInStarted::new));
            attempt("join", task::join);
            attempt("future", future::join);
            attempt("close", started::close);

            var hosted = watched("hosted").hosted();
            hosted.go(() -> loadBehindAWriter(LogsInHosted::new));
            attempt("pump", () -> hosted.pump(ofHours(1)));

            appender = new ReentrantLock();
            attempt(
                    "held",
                    () -> watched("held").run(() -> {
                        Runs.awaitParked(go("holder", () -> {
                            appender.lock();
                            sleep(ofHours(1));
                        }));
                        go("loader", LogsWhileHeld::new).join();
                    }));

            if (Runtime.version().feature() < 27) return;
            attempt(
                    "monitor",
                    () -> watched("monitor").run(() -> {
                        Runs.awaitParked(go("holder", () -> {
                            synchronized (MONITOR) {
                                sleep(ofHours(1));
                            }
                        }));
                        go("loader", Synchronizes::new).join();
                    }));
        }

        private static void loadBehindAWriter(Body<?> load) {
            queueAWriter();
            go("loader", load).join();
        }

        /** Leaves a task queued for a lock that a thread holds while it waits. */
        private static void queueAWriter() {
            var lock = new ReentrantLock();
            appender = lock;
            Thread.ofPlatform().daemon().start(() -> {
                lock.lock();
                new CompletableFuture<Void>().join();
            });
            while (!lock.isLocked()) Thread.onSpinWait();
            go("writer", () -> writeLine(lock));
            while (!lock.hasQueuedThreads()) yieldNow();
        }

        private static void attempt(String name, Runnable waiter) {
            System.out.print(name + ": ");
            try {
                waiter.run();
                System.out.println("returned");
            } catch (RuntimeException e) {
                e.printStackTrace(System.out);
            }
            System.out.print(SEPARATOR);
        }
    }
}
