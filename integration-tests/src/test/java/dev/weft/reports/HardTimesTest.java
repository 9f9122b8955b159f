package dev.weft.reports;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.reports.Programs.lockCycle;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.testing.ForkedJvm;
import java.io.File;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** The watchdog does its work when the logger, the JDK's modules or the heap fail it. */
class HardTimesTest {
    private static ForkedJvm jvm(Class<?> main) {
        return ForkedJvm.of(main).withWeftFlags().flags("-Dweft.suspicion.millis=100", "-Dweft.stall.millis=100");
    }

    private static void assertLogs(ForkedJvm jvm, String... texts) {
        try (var running = jvm.start()) {
            await().atMost(ofSeconds(30))
                    .pollInterval(ofMillis(20))
                    .untilAsserted(() -> assertThat(running.stderr()).contains(texts));
            assertThat(running.stderr()).doesNotContain("Exception", "Error");
        }
    }

    @Test
    void withNoProviderAndOnlyTheBaseModuleItWritesToStandardError() {
        String withoutLogback = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains("logback"))
                .collect(Collectors.joining(File.pathSeparator));
        assertLogs(
                jvm(Cycle.class).flags("-cp", withoutLogback, "--limit-modules=java.base"),
                "No SLF4J providers",
                "WARN dev.weft: suspected deadlock");
    }

    static final class Cycle {
        public static void main(String[] args) throws InterruptedException {
            Scheduler.builder().start().go(() -> lockCycle());
            Thread.sleep(ofHours(1));
        }
    }

    @Test
    void aParkedTaskThatHoldsTheLoggersLockDoesNotSilenceIt() {
        assertLogs(jvm(HeldLogger.class).args("cycle"), "suspected deadlock");
    }

    @Test
    void aDeadlockOnTheLoggersLockIsLoggedPastThatLock() {
        assertLogs(
                jvm(HeldLogger.class).args("initializer"),
                "ERROR dev.weft: deadlock in",
                "\"B\" keeps the carrier in a wait that cannot end",
                "held by \"A\"");
    }

    /** A sleeps in the middle of writing a line, with the appender's lock. Then other tasks get stuck. */
    static final class HeldLogger {
        static final class Chatty {
            static final Object READY = new Object();

            static {
                LoggerFactory.getLogger("app").info("initializing");
            }
        }

        public static void main(String[] args) {
            var writing = new Signal();
            System.setErr(new PrintStream(OutputStream.nullOutputStream()) {
                @Override
                public void write(byte[] bytes, int offset, int length) {
                    writing.fire();
                    sleep(ofHours(1));
                }
            });
            var log = LoggerFactory.getLogger("app");
            Weft.run(() -> {
                go("A", () -> log.info("holding the lock"));
                writing.await();
                if (args[0].equals("cycle")) lockCycle();
                else go("B", () -> System.out.println(Chatty.READY));
                sleep(ofHours(1));
            });
        }
    }

    @Test
    void aMessageJustBeforeTheExitIsNotLost() {
        assertThat(jvm(LastWords.class).run().stderr()).contains("the verdict was wrong");
    }

    static final class LastWords {
        public static void main(String[] args) {
            var reply = new AtomicReference<Signal>();
            try {
                Weft.run(() -> {
                    reply.set(new Signal());
                    reply.get().await();
                });
            } catch (DeadlockException _) {
                reply.get().fire();
                System.exit(0);
            }
        }
    }

    @Test
    void aTaskThatAFullHeapPinnedGoesOnOnceThereIsRoom() {
        var result = ForkedJvm.of(FullHeap.class)
                .withWeftFlags()
                .flags("-Xmx16m", "-XX:+UseSerialGC")
                .run();
        assertThat(result.stdout()).as(result.stderr()).isEqualToIgnoringNewLines("pinned, then received 2");
    }

    /** Main parks with no room for its stack, and only a task that it keeps from the carrier can wake it. */
    static final class FullHeap {
        static volatile Object[] hoard;
        static volatile Thread parking;
        static volatile boolean senderRan;
        static volatile boolean wasPinned;

        public static void main(String[] args) {
            Thread.ofPlatform().daemon().start(FullHeap::makeRoomOncePinned);
            int received = Scheduler.builder().stallThreshold(ofHours(1)).call(() -> {
                var numbers = Chan.<Integer>buffered(1);
                go(() -> numbers.send(1));
                receiveDeep(numbers, 0); // links every call that the second receive makes
                go(() -> {
                    senderRan = true;
                    numbers.send(2);
                });
                try {
                    while (true) hoard = new Object[] {hoard};
                } catch (OutOfMemoryError _) {
                    parking = Thread.currentThread();
                    return receiveDeep(numbers, 500);
                }
            });
            System.out.println((wasPinned ? "pinned" : "not pinned") + ", then received " + received);
        }

        private static int receiveDeep(Chan<Integer> numbers, int depth) {
            return depth == 0 ? numbers.receive() : receiveDeep(numbers, depth - 1);
        }

        private static void makeRoomOncePinned() {
            Thread self = Thread.currentThread();
            while ((parking == null ? self : parking).getState() != Thread.State.WAITING) {
                LockSupport.parkNanos(1_000_000);
            }
            wasPinned = !senderRan;
            hoard = null;
        }
    }
}
