package dev.weft.parallel;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.Runs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to the parallel backend. The tests for every backend cover the rest. */
class ParallelTest {
    @ParameterizedTest(name = "with the flag: {0}")
    @ValueSource(booleans = {true, false})
    void tasksShareTheJdksWorkersAndStarveNobody(boolean flag) {
        ForkedJvm jvm = ForkedJvm.of(OnTwoWorkers.class).flags("-Djdk.virtualThreadScheduler.parallelism=2");
        var result = (flag ? jvm.withWeftFlags() : jvm).run();
        assertThat(result.stdout().lines())
                .as(result.stderr())
                .containsExactly(
                        "two tasks run at once",
                        "a woken task runs while its waker computes",
                        "tasks that wake each other starve nobody",
                        "tasks that yield starve nobody",
                        "tasks that never wait starve nobody",
                        "tasks that spawn their successors starve nobody",
                        "a task has a named virtual thread and inherits no thread-local");
    }

    @ParameterizedTest(name = "with the flag: {0}")
    @ValueSource(booleans = {true, false})
    void aTaskThatComputesLeavesTheOtherWorkerToAll(boolean flag) {
        ForkedJvm jvm = ForkedJvm.of(OneWorkerKept.class).flags("-Djdk.virtualThreadScheduler.parallelism=2");
        var result = (flag ? jvm.withWeftFlags() : jvm).run();
        assertThat(result.stdout().lines()).as(result.stderr()).containsExactly("rally", "yield", "lock", "pinned");
    }

    @Test
    void aThreadFactoryIsRefused() {
        Scheduler.Builder builder = Scheduler.builder()
                .backend(Backend.PARALLEL)
                .threadFactory(Thread.ofVirtual().factory());
        assertThatIllegalStateException()
                .isThrownBy(builder::start)
                .withMessageContainingAll("not for parallel", "Remove it");
    }

    @Test
    void aHostedSchedulerIsRefused() {
        assertThatIllegalStateException()
                .isThrownBy(Scheduler.builder().backend(Backend.PARALLEL)::hosted)
                .withMessageContaining("Use the virtual or the continuation backend");
    }

    @Test
    void aSnapshotListsTasksOldestFirst() {
        try (var scheduler = Scheduler.builder().backend(Backend.PARALLEL).start()) {
            List<String> names = new ArrayList<>();
            var never = new Signal();
            for (int i = 0; i < 3_000; i++) names.add(scheduler.go(never::await).name());
            assertThat(scheduler.snapshot().tasks().stream().map(task -> task.name()))
                    .isEqualTo(names);
        }
    }

    /** One task keeps a worker until all that it needs has run beside a busy crowd. It hangs if something starves. */
    static final class OneWorkerKept {
        private static final int BUSY_TASKS = 40;

        public static void main(String[] args) throws Exception {
            check("rally", () -> {
                Chan<Integer> ball = Chan.unbuffered();
                go(() -> ball.forEach(_ -> {}));
                while (true) ball.send(1);
            });
            check("yield", () -> {
                while (true) yieldNow();
            });
            check("lock", () -> {
                var mutex = new Mutex();
                while (!Task.current().isCancelled()) mutex.hold().close();
            });
            Runs.run(Backend.PARALLEL, () -> {
                var stage = new AtomicInteger();
                go(() -> {
                    stage.set(1);
                    spinUntil(stage, 2);
                });
                spinUntil(stage, 1);
                System.out.println(BusyInitializer.NAME);
                stage.set(2);
            });
        }

        /** It cannot make way, and must not wait for those who need its worker. */
        private static final class BusyInitializer {
            static final String NAME = work();

            private static String work() {
                var mutex = new Mutex();
                for (int i = 0; i < 300_000; i++) mutex.hold().close();
                return "pinned";
            }
        }

        private static void check(String what, Body<RuntimeException> busy) throws Exception {
            Runs.run(Backend.PARALLEL, () -> {
                var begun = new AtomicInteger();
                for (int i = 0; i < BUSY_TASKS; i++) {
                    go(() -> {
                        begun.incrementAndGet();
                        busy.run();
                    });
                }
                spinUntil(begun, BUSY_TASKS);
                var ran = new AtomicInteger();
                for (int round = 1; round <= 3; round++) {
                    go(ran::incrementAndGet);
                    Thread.ofPlatform().start(() -> Thread.startVirtualThread(ran::incrementAndGet));
                    spinUntil(ran, 2 * round);
                }
            });
            System.out.println(what);
        }

        private static void spinUntil(AtomicInteger count, int goal) {
            while (count.get() < goal) Thread.onSpinWait();
        }
    }

    /** Each check hangs if it fails. */
    static final class OnTwoWorkers {
        private static final int BUSY_TASKS = 8;

        public static void main(String[] args) throws Exception {
            check("two tasks run at once", OnTwoWorkers::meet);
            check("a woken task runs while its waker computes", OnTwoWorkers::wakeAndCompute);
            check(
                    "tasks that wake each other starve nobody",
                    () -> beside(() -> {
                        Chan<Integer> ball = Chan.unbuffered();
                        go(() -> ball.forEach(_ -> {}));
                        while (true) ball.send(1);
                    }));
            check(
                    "tasks that yield starve nobody",
                    () -> beside(() -> {
                        while (true) yieldNow();
                    }));
            check(
                    "tasks that never wait starve nobody",
                    () -> beside(() -> {
                        var mutex = new Mutex();
                        while (!Task.current().isCancelled()) mutex.hold().close();
                    }));
            check("tasks that spawn their successors starve nobody", () -> beside(OnTwoWorkers::spawnSuccessor));
            check("a task has a named virtual thread and inherits no thread-local", OnTwoWorkers::inheritNothing);
        }

        private static void check(String what, Body<Exception> program) throws Exception {
            Runs.run(Backend.PARALLEL, program);
            System.out.println(what);
        }

        private static void meet() {
            var arrived = new AtomicInteger();
            Body<RuntimeException> arrive = () -> {
                arrived.incrementAndGet();
                while (arrived.get() < 2) Thread.onSpinWait();
            };
            Task other = go(arrive);
            arrive.run();
            other.join();
        }

        /** The rallies teach the waker that it parks soon after a wake-up, and then it does not. */
        private static void wakeAndCompute() {
            Chan<Integer> ping = Chan.unbuffered();
            Chan<Integer> pong = Chan.unbuffered();
            var woken = new AtomicInteger();
            Task partner = go(() -> {
                for (int ball : ping) {
                    if (ball == 0) pong.send(ball);
                    else woken.set(ball);
                }
            });
            for (int round = 1; round <= 30; round++) {
                for (int rally = 0; rally < 1_000; rally++) {
                    ping.send(0);
                    pong.receive();
                }
                awaitParked(partner);
                ping.send(round);
                while (woken.get() != round) Thread.onSpinWait();
            }
        }

        /** Keeps both workers busy, and then needs the JDK's timer and a thread that comes from outside the pool. */
        private static void beside(Body<RuntimeException> busy) throws InterruptedException {
            for (int i = 0; i < BUSY_TASKS; i++) go(busy);
            for (int i = 0; i < 3; i++) sleep(ofMillis(1));
            var ran = new AtomicBoolean();
            var stranger = new AtomicReference<Thread>();
            Thread.ofPlatform()
                    .start(() -> stranger.set(Thread.startVirtualThread(() -> ran.set(true))))
                    .join();
            stranger.get().join();
            assertThat(ran).isTrue();
        }

        private static void spawnSuccessor() {
            if (!Task.current().isCancelled()) go(OnTwoWorkers::spawnSuccessor);
        }

        private static void inheritNothing() {
            var local = new InheritableThreadLocal<String>();
            local.set("the spawner's");
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            Thread.currentThread().setContextClassLoader(null);
            go("child", () -> {
                        Thread own = Thread.currentThread();
                        assertThat(own.isVirtual()).isTrue();
                        assertThat(own.getName()).isEqualTo("child");
                        assertThat(own.getContextClassLoader()).isSameAs(loader);
                        assertThat(local.get()).isNull();
                    })
                    .join();
        }
    }
}
