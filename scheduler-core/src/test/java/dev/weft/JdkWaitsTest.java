package dev.weft;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.testing.ForkedJvm;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The JDK's own waits inside tasks, and the JVM's other threads beside them. */
class JdkWaitsTest {
    private static void assertOthersRunDuring(Body<?> jdkWait, Body<?> release) throws Exception {
        var thread = new AtomicReference<Thread>();
        Task blocked = go(() -> {
            thread.set(Thread.currentThread());
            jdkWait.run();
        });
        while (thread.get() == null || thread.get().getState() == Thread.State.RUNNABLE) yieldNow();
        go(() -> sleep(ofMillis(1))).join();
        assertThat(blocked.isDone()).isFalse();
        release.run();
        blocked.join();
    }

    @Test
    void aSocketReadHoldsUpNoOtherTask() throws Exception {
        try (var pair = new SocketPair()) {
            Runs.run(Backend.VIRTUAL, () -> assertOthersRunDuring(pair::read, pair::write));
        }
    }

    @Test
    void aJdkLockOrMonitorHoldsUpNoOtherTask() throws Exception {
        Runs.run(Backend.VIRTUAL, () -> {
            var lock = new ReentrantLock();
            lock.lock();
            assertOthersRunDuring(lock::lockInterruptibly, lock::unlock);
            var entries = new ArrayList<String>();
            Task entering;
            synchronized (entries) {
                entering = go(() -> {
                    synchronized (entries) {
                        entries.add("second");
                    }
                });
                sleep(ofMillis(1));
                entries.add("first");
            }
            entering.join();
            assertThat(entries).containsExactly("first", "second");
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    void threadSleepHoldsUpNoOtherTaskAndACancelEndsIt(Backend backend) throws Exception {
        Runs.run(backend, () -> {
            var sleeper = new AtomicReference<Task>();
            assertOthersRunDuring(
                    () -> {
                        sleeper.set(Task.current());
                        Thread.sleep(ofDays(1));
                    },
                    () -> sleeper.get().cancel());
        });
    }

    @Test
    void aVirtualThreadStartedInATaskIsNoTaskAndOutlivesTheRun() throws InterruptedException {
        var gate = new CountDownLatch(1);
        var refusal = new AtomicReference<Throwable>();
        Thread child = Runs.call(
                Backend.VIRTUAL,
                () -> Thread.startVirtualThread(() -> refusal.set(catchThrowable(() -> {
                    gate.await();
                    Task.current();
                }))));
        gate.countDown();
        child.join();
        assertThat(refusal.get()).hasMessageContaining("not a Weft task");
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    void tasksHaveTheirOwnThreadLocalsAndInheritNone(Backend backend) {
        var local = new InheritableThreadLocal<String>();
        local.set("caller");
        Runs.run(backend, () -> {
            assertThat(local.get()).isNull();
            local.set("main");
            go(() -> assertThat(local.get()).isNull()).join();
        });
    }

    /** In a JVM of its own, because the pollers belong to whichever thread first blocks on a socket. */
    @Test
    void otherVirtualThreadsSocketsWorkWhileTheCarrierIsBusyAndAfterTheRun() throws Exception {
        var result = ForkedJvm.of(FirstSocketInATask.class).withWeftFlags().run();
        assertThat(result.stdout().lines()).as(result.stderr()).containsExactly("during", "after");
    }

    @Test
    @EnabledForJreRange(minVersion = 27)
    void aPollerForEachCarrierHidesNoDeadlock() {
        var result = ForkedJvm.of(SocketThenDeadlock.class)
                .withWeftFlags()
                .flags("-Djdk.pollerMode=3")
                .run();
        assertThat(result.stdout()).as(result.stderr()).contains("all tasks are asleep");
    }

    static final class SocketThenDeadlock {
        public static void main(String[] args) throws Exception {
            try (var pair = new SocketPair()) {
                System.out.print(Runs.deadlockReport(Backend.VIRTUAL, () -> {
                    assertOthersRunDuring(pair::read, pair::write);
                    Task main = Task.current();
                    Weft.go(() -> main.join()).join();
                }));
            }
        }
    }

    static final class FirstSocketInATask {
        public static void main(String[] args) throws Exception {
            try (var pair = new SocketPair()) {
                Runs.run(Backend.VIRTUAL, () -> {
                    assertOthersRunDuring(pair::read, pair::write);
                    var outside = CompletableFuture.runAsync(() -> echoOnVirtualThread(pair, "during"));
                    while (!outside.isDone()) Thread.onSpinWait();
                });
                echoOnVirtualThread(pair, "after");
            }
        }

        private static void echoOnVirtualThread(SocketPair pair, String word) {
            Thread reader = Thread.startVirtualThread(() -> {
                pair.read();
                System.out.println(word);
            });
            while (reader.getState() != Thread.State.WAITING) Thread.onSpinWait();
            pair.write();
            while (reader.isAlive()) Thread.onSpinWait();
        }
    }

    private static final class SocketPair implements AutoCloseable {
        private final Socket near;
        private final Socket far;

        SocketPair() throws IOException {
            try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                near = new Socket(server.getInetAddress(), server.getLocalPort());
                far = server.accept();
            }
        }

        void write() {
            try {
                near.getOutputStream().write(7);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        void read() {
            try {
                assertThat(far.getInputStream().read()).isEqualTo(7);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void close() throws IOException {
            near.close();
            far.close();
        }
    }
}
