package dev.weft.cleanup;

import static dev.weft.Weft.abandonable;
import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.scope.Group;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

/** The threads behind blocking calls. */
class BlockingPoolTest {
    private static final InheritableThreadLocal<String> USER = new InheritableThreadLocal<>();

    @OnEveryBackend
    void callsThatWaitForQueuedOnesGetMoreThreads(Backend backend) throws InterruptedException {
        int calls = 70;
        var allRunning = new CountDownLatch(calls);
        Runs.run(
                backend,
                () -> Group.<InterruptedException>run(group -> {
                    for (int i = 0; i < calls; i++) {
                        group.go(() -> blocking(() -> {
                            allRunning.countDown();
                            allRunning.await();
                        }));
                    }
                }));
        assertThat(allRunning.getCount()).isZero();
    }

    @OnEveryBackend
    void noCallSeesTheThreadLocalsOrTheMdcOfAnother(Backend backend) {
        assertThat(leftoversSeen(backend)).isEmpty();
    }

    private static List<String> leftoversSeen(Backend backend) {
        List<String> seen = new ArrayList<>();
        Runs.run(backend, () -> {
            for (int i = 0; i < 200; i++) {
                blocking(() -> {
                    if (MDC.get("request") != null) seen.add("MDC");
                    if (USER.get() != null) seen.add("thread-local");
                    if (Thread.currentThread().isInterrupted()) seen.add("interrupt");
                    MDC.put("request", "earlier");
                    USER.set("earlier");
                    Thread.currentThread().interrupt();
                });
            }
        });
        return seen;
    }

    /** With no flag, which is also when a thread's locals cannot be wiped. */
    @Test
    void aPoolAtItsLimitNamesWhatFillsItAndCloseStillWorks() {
        var result =
                ForkedJvm.of(SmallPool.class).flags("-Dweft.blocking.threads=2").run();
        assertThat(result.stdout())
                .as(result.stderr())
                .contains("leftovers: []", "saved by closes: 3", "withdrawn call ran: false", "queued call ran: true")
                .contains("the blocking pool is full: none of its 2 calls", "2 at BlockingPoolTest.java:")
                .contains("-Dweft.blocking.threads must be a number of threads above zero, not \"many\"");
    }

    static final class SmallPool {
        public static void main(String[] args) {
            System.out.println("leftovers: " + leftoversSeen(Backend.THREADS));
            Runs.run(Backend.THREADS, SmallPool::closeMoreSchedulersThanThereAreThreads);
            Runs.run(Backend.THREADS, SmallPool::fill);
            System.setProperty("weft.blocking.threads", "many");
            System.out.println(catchThrowable(() -> Runs.run(Backend.THREADS, () -> blocking(() -> {}))));
        }

        private static void closeMoreSchedulersThanThereAreThreads() {
            var saved = new AtomicInteger();
            var allClosing = new CountDownLatch(3);
            Group.run(closers -> {
                for (int i = 0; i < 3; i++) {
                    closers.go(() -> {
                        try (var room =
                                Scheduler.builder().backend(Backend.THREADS).start()) {
                            room.go(() -> {
                                try {
                                    sleep(ofDays(1));
                                } finally {
                                    allClosing.countDown();
                                    uncancellable(allClosing::await);
                                    blocking(saved::incrementAndGet);
                                }
                            });
                        }
                    });
                }
            });
            System.out.println("saved by closes: " + saved);
        }

        private static void fill() {
            var gate = new CountDownLatch(1);
            var running = new AtomicInteger();
            for (int i = 0; i < 2; i++) {
                go(() -> blocking(() -> {
                    running.incrementAndGet();
                    gate.await();
                }));
            }
            while (running.get() < 2) Thread.onSpinWait();
            var withdrawnRan = new AtomicBoolean();
            var queuedRan = new AtomicBoolean();
            try (var log = new WeftLog()) {
                Task withdrawn = go(() -> abandonable(() -> withdrawnRan.set(true)));
                Task queued = go(() -> blocking(() -> queuedRan.set(true)));
                awaitParked(withdrawn, queued);
                withdrawn.cancel();
                queued.cancel();
                withdrawn.join();
                System.out.println(log.await("blocking pool"));
                gate.countDown();
                queued.join();
            }
            System.out.println("withdrawn call ran: " + withdrawnRan + "\nqueued call ran: " + queuedRan);
        }
    }
}
