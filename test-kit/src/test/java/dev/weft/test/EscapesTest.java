package dev.weft.test;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.Explorer.options;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ofHours;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.testing.OnCarrierBackends;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** What a body does in the real world is named, and fails the test if it fails. */
@SuppressWarnings("ThreadPriorityCheck") // real threads spin until a task waits
class EscapesTest {
    private static void bug() {
        throw new AssertionError("the bug");
    }

    private static void assertFailsOutside(Backend backend, String what, Body<?> body) {
        assertThat(failureOf(options().backend(backend).runs(1), body))
                .hasMessageContainingAll(what, "failed outside the simulation", "the bug", "escaped the search")
                .hasRootCauseMessage("the bug");
    }

    /** Returns what a search that passes says of itself. */
    private static String escapesOf(Backend backend, Body<?> body) {
        Exploration search = options().backend(backend).exhaustive(1).explore(body);
        assertThat(search.exhausted()).isFalse();
        return search.toString();
    }

    /** Returns once a task has left the carrier to wait, so that the wait is sure to be ended from outside. */
    private static void awaitWaiting(Thread thread) {
        while (thread.getState() != Thread.State.WAITING) Thread.yield();
    }

    @OnCarrierBackends
    void aThreadThatFailsFailsTheTest(Backend backend) {
        assertFailsOutside(backend, "thread \"helper\"", () -> {
            var thread = new Thread(EscapesTest::bug, "helper");
            thread.start();
            thread.join();
        });
    }

    @OnCarrierBackends
    void aThreadThatFailsAfterTheRunFailsTheTest(Backend backend) {
        assertFailsOutside(backend, "thread \"late\"", () -> {
            var bodyEnded = new CountDownLatch(1);
            Thread.ofPlatform().name("late").start(() -> {
                while (bodyEnded.getCount() > 0) Thread.yield();
                LockSupport.parkNanos(20_000_000);
                bug();
            });
            bodyEnded.countDown();
        });
    }

    @OnCarrierBackends
    void aPoolsJobOrAThreadsChildThatFailsFailsTheTest(Backend backend) {
        assertFailsOutside(backend, "thread \"pool-", () -> {
            try (var pool = Executors.newSingleThreadExecutor()) {
                pool.execute(EscapesTest::bug);
            }
        });
        assertFailsOutside(
                backend, "\"child\"", () -> new Thread(() -> new Thread(EscapesTest::bug, "child").start()).start());
    }

    @OnCarrierBackends
    void aVirtualThreadThatFailsFailsTheTest(Backend backend) {
        assertFailsOutside(backend, "a virtual thread", () -> Thread.startVirtualThread(EscapesTest::bug));
    }

    @Test
    void aFailureThatTheThreadsOwnHandlerTakesIsTheBodysBusiness() {
        options().runs(2).explore(() -> {
            var caught = new AtomicReference<Throwable>();
            Thread.ofPlatform()
                    .uncaughtExceptionHandler((_, thrown) -> caught.set(thrown))
                    .start(EscapesTest::bug)
                    .join();
            assertEquals("the bug", caught.get().getMessage());
        });
    }

    @OnCarrierBackends
    void aSchedulerThatFailsFailsTheTest(Backend backend) {
        var started = new AtomicReference<Scheduler>();
        assertFailsOutside(backend, "Scheduler \"own\"", () -> {
            started.set(Scheduler.builder().name("own").start());
            started.get().go(EscapesTest::bug);
        });
        started.get().close();
        assertFailsOutside(backend, "a job of Scheduler \"own\"", () -> {
            try (var jobs = Scheduler.builder().name("own").start().asExecutorService()) {
                jobs.execute(EscapesTest::bug);
            }
        });
    }

    @Test
    void aSchedulersFailureThatTheBodyCatchesIsTheBodysBusiness() {
        String said = escapesOf(Backend.VIRTUAL, () -> {
            Scheduler own = Scheduler.builder().start();
            own.go(EscapesTest::bug);
            assertThrows(AssertionError.class, own::close);
        });
        assertThat(said).contains("a Scheduler started at EscapesTest.java:", "Scheduler.current()");
    }

    @OnCarrierBackends
    void aThreadIsNamedWithTheOptionThatWouldControlIt(Backend backend) {
        assertThat(escapesOf(backend, () -> Thread.ofPlatform().start(() -> {}).join()))
                .contains("passed, but this escaped the search", "EscapesTest.java:", "jdkThreads()", "-javaagent");
    }

    @Test
    void aVirtualThreadIsNamed() {
        assertThat(escapesOf(
                        Backend.VIRTUAL,
                        () -> Thread.startVirtualThread(() -> {}).join()))
                .contains("a virtual thread, started at EscapesTest.java:", "jdkThreads() makes it a task");
    }

    @Test
    void aJobOfTheCommonPoolIsNamedAlthoughNobodyWaitsForIt() {
        assertThat(escapesOf(Backend.VIRTUAL, () -> {
                    var _ = CompletableFuture.runAsync(() -> {});
                }))
                .contains("ForkJoinPool", "jdkThreads()");
    }

    @Test
    void aPoolOlderThanTheRunIsWaitedForWhileTimeStandsStill() {
        try (var pool = Executors.newSingleThreadExecutor()) {
            pool.execute(() -> {});
            String said = escapesOf(Backend.VIRTUAL, () -> {
                go(() -> sleep(ofHours(1)));
                Thread own = Thread.currentThread();
                pool.submit(() -> awaitWaiting(own)).get();
                assertEquals(0, Weft.nanoTime());
            });
            assertThat(said).contains("a real thread that ended FutureTask.get at EscapesTest.java:");
        }
    }

    @Test
    void aTaskMaySpinUntilARealThreadHasAnsweredAnother() {
        Exploration search = options().backend(Backend.VIRTUAL).runs(2).explore(() -> {
            var answered = new AtomicBoolean();
            go(() -> {
                Thread own = Thread.currentThread();
                var answer = new CountDownLatch(1);
                Thread.ofPlatform().start(() -> {
                    awaitWaiting(own);
                    answer.countDown();
                });
                answer.await();
                answered.set(true);
            });
            while (!answered.get()) yieldNow();
        });
        assertThat(search.toString()).contains("a thread made at EscapesTest.java:");
    }

    @Test
    void twoTasksCanTalkOverARealSocketWhichIsNamed() {
        String said = escapesOf(Backend.VIRTUAL, () -> {
            try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                    var client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                    var server = listener.accept()) {
                Task writer = go(() -> server.getOutputStream().write(7));
                assertEquals(7, client.getInputStream().read());
                writer.join();
            }
        });
        assertThat(said).contains("a real socket", "EscapesTest.java:").doesNotContain("Poller");
    }

    @Test
    void aRealTimeoutThatEagerTimersCannotTryIsNamed() {
        Exploration search = options()
                .backend(Backend.VIRTUAL)
                .eagerTimers()
                .exhaustive(1)
                .explore(() -> {
                    var latch = new CountDownLatch(1);
                    go(latch::countDown);
                    assertTrue(latch.await(1, HOURS));
                });
        assertThat(search.exhausted()).isFalse();
        assertThat(search.toString()).contains("real time, in CountDownLatch.await at EscapesTest.java:");
    }

    @Test
    void aRealSleepBesideAVirtualOneIsNamed() {
        String said = escapesOf(Backend.VIRTUAL, () -> {
            go(() -> sleep(ofHours(1)));
            Explorer.settle();
            Thread.sleep(1);
        });
        assertThat(said).contains("real time, in Thread.sleep at EscapesTest.java:", "jdkThreads()");
    }
}
