package dev.weft.reports;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.reports.Programs.lockCycle;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.run;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.TaskInfo.State;
import dev.weft.sync.Mutex;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SnapshotTest {
    private static TaskInfo task(Snapshot snapshot, String name) {
        return snapshot.tasks().stream()
                .filter(task -> task.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    private static void until(Callable<Boolean> condition) {
        await().pollInterval(ofMillis(10)).until(condition);
    }

    @OnEveryBackend
    void itShowsEachTasksStateWaitHolderAndLine(Backend backend) {
        run(backend, () -> {
            go("ended", () -> {}).join();
            var lock = new Mutex().named("lock");
            try (var _ = lock.hold()) {
                awaitParked(go("locker", () -> lock.hold().close()), go("sleeper", () -> sleep(ofHours(1))));
                Snapshot snapshot = Scheduler.current().snapshot();

                assertThat(snapshot.tasks()).extracting(TaskInfo::name).containsExactly("main", "locker", "sleeper");
                assertThat(task(snapshot, "main").state()).isEqualTo(State.RUNNING);
                assertThat(task(snapshot, "sleeper").isTimed()).isTrue();
                TaskInfo locker = task(snapshot, "locker");
                assertThat(locker.state()).isEqualTo(State.PARKED);
                assertThat(locker.site().getFileName()).isEqualTo("SnapshotTest.java");
                assertThat(locker.waits()).singleElement().satisfies(wait -> {
                    assertThat(wait.primitive()).isEqualTo("Mutex \"lock\"");
                    assertThat(wait.blockers().getFirst().taskId())
                            .hasValue(Task.current().id());
                });
                assertThat(snapshot.cycles()).isEmpty();
                assertThat(snapshot.toText())
                        .contains(
                                "\"sleeper\"", "sleeps at SnapshotTest.java:", "for Mutex \"lock\", held by \"main\"");
            }
        });
    }

    @OnEveryBackend
    void tasksInMethodsThatLookAlikeEachHaveTheirOwnStack(Backend backend) {
        run(backend, () -> {
            var silent = Chan.<Integer>unbuffered();
            awaitParked(
                    go("left", () -> waitOnTheLeft(silent)),
                    go("right", () -> waitOnTheRight(silent)),
                    go("left again", () -> waitOnTheLeft(silent)));
            Snapshot snapshot = Scheduler.current().snapshot();

            assertThat(Stream.of("left", "right", "left again"))
                    .map(name -> task(snapshot, name).site().getMethodName())
                    .containsExactly("waitOnTheLeft", "waitOnTheRight", "waitOnTheLeft");
            assertThat(task(snapshot, "left").stack())
                    .isNotEqualTo(task(snapshot, "left again").stack());
        });
    }

    private static void waitOnTheLeft(Chan<Integer> channel) {
        channel.receive();
    }

    private static void waitOnTheRight(Chan<Integer> channel) {
        channel.receive();
    }

    @Test
    void aVirtualTasksStackIsTheOneThatItsThreadGivesHoweverDeep() {
        run(Backend.VIRTUAL, () -> {
            var threads = Chan.<Thread>buffered(1);
            awaitParked(go("deep", () -> {
                threads.send(Thread.currentThread());
                atDepth(300, () -> sleep(ofHours(1)));
            }));

            assertThat(task(Scheduler.current().snapshot(), "deep").stack())
                    .hasSizeGreaterThan(300)
                    .containsExactly(threads.receive().getStackTrace());
        });
    }

    @Test
    void anUnparkThatMeetsTheReadingOfItsStackIsNotLost() throws InterruptedException {
        try (var scheduler = Scheduler.builder().backend(Backend.VIRTUAL).start()) {
            var permits = new Semaphore(0);
            var taken = new Semaphore(0);
            scheduler.go(() -> atDepth(1_000, () -> {
                while (true) {
                    permits.acquire();
                    taken.release();
                }
            }));
            for (int round = 0; round < 50; round++) {
                var snapshot = CompletableFuture.runAsync(scheduler::snapshot);
                // Waking it ever later, since only the carrier knows when it reads.
                long wakeAt = System.nanoTime() + round * 20_000L;
                while (System.nanoTime() < wakeAt) Thread.onSpinWait();
                permits.release();

                assertThat(taken.tryAcquire(30, TimeUnit.SECONDS)).isTrue();
                snapshot.join();
            }
        }
    }

    private static void atDepth(int depth, Body<InterruptedException> body) throws InterruptedException {
        if (depth == 0) body.run();
        else atDepth(depth - 1, body);
    }

    @OnCarrierBackends
    void itCountsTasksSwitchesAndTheRunQueue(Backend backend) {
        run(backend, () -> {
            go(() -> {}).join();
            go(() -> {});
            go(() -> {});
            assertThat(Scheduler.current().snapshot().counters())
                    .hasToString("3 tasks, 2 ready to run, 1 ended, 3 switches");
        });
    }

    @OnCarrierBackends
    void itWorksWhileATaskKeepsTheCarrier(Backend backend) throws InterruptedException {
        var spinning = new CountDownLatch(1);
        var stop = new AtomicBoolean();
        var scheduler = Scheduler.builder().backend(backend).start();
        try (var _ = Runs.closingStuck(scheduler)) {
            scheduler.go("hog", () -> {
                lockCycle();
                spinning.countDown();
                while (!stop.get()) Thread.onSpinWait();
            });
            try {
                spinning.await();
                scheduler.go("late", () -> {});
                Snapshot snapshot = scheduler.snapshot();

                assertThat(task(snapshot, "hog").state()).isEqualTo(State.RUNNING);
                assertThat(task(snapshot, "hog").site().getFileName()).isEqualTo("SnapshotTest.java");
                assertThat(task(snapshot, "late").state()).isEqualTo(State.RUNNABLE);
                assertThat(task(snapshot, "rent").site().getMethodName()).isEqualTo("transfer");
                assertThat(snapshot.cycles()).hasSize(1);
            } finally {
                stop.set(true);
            }
        }
    }

    @OnCarrierBackends
    void itNeedsNoPumpAndWorksAfterTheEnd(Backend backend) {
        var scheduler = Scheduler.builder().backend(backend).hosted();
        try (scheduler) {
            scheduler.go("waiting", () -> new Signal().await());
            assertThat(scheduler.dump()).contains("\"waiting\" has not started");
        }
        assertThat(scheduler.snapshot().tasks()).isEmpty();
    }

    @OnEveryBackend
    void takingManyWhileTasksComeAndGoLosesNoTaskAndNoValue(Backend backend) {
        var stop = new AtomicBoolean();
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            scheduler.go("steady", () -> new Signal().await());
            var churn = scheduler.submit(() -> {
                var numbers = Chan.<Integer>unbuffered();
                for (int i = 0; !stop.get(); i++) {
                    int sent = i;
                    go(() -> numbers.send(sent));
                    assertThat(numbers.receive()).isEqualTo(sent);
                }
                return true;
            });
            for (int i = 0; i < 100; i++) {
                assertThat(scheduler.snapshot().tasks())
                        .extracting(TaskInfo::name)
                        .containsOnlyOnce("steady");
            }
            stop.set(true);
            assertThat(churn.join()).isTrue();
        }
    }

    @OnEveryBackend
    void longParkedTasksAreGroupedByStackWithoutTheBusyOnes(Backend backend) {
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            scheduler.go("heartbeat", Programs::heartbeat);
            scheduler.go("sender", () -> Chan.<String>unbuffered().send("to nobody"));
            for (int i = 0; i < 3; i++) scheduler.go("idler", () -> new Signal().await());

            until(() -> scheduler.snapshot().parkedLongerThan(ofMillis(100)).stream()
                    .map(group -> group.stream().map(TaskInfo::name).toList())
                    .toList()
                    .equals(List.of(List.of("idler", "idler", "idler"), List.of("sender"))));
            assertThat(scheduler.snapshot().parkedLongerThan(ofHours(1))).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    void aTaskInAcceptIsShownInItsJdkWait(Backend backend) throws IOException {
        try (var scheduler = Scheduler.builder().backend(backend).start();
                var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var _ = scheduler.submit(() -> listener.accept());

            until(() -> scheduler.snapshot().tasks().getFirst().state() == State.IN_JDK_WAIT
                    && scheduler.dump().contains("in ServerSocket.accept"));
            assertThat(scheduler.dump()).contains("waits in the JDK at SnapshotTest.java:");
        }
    }
}
