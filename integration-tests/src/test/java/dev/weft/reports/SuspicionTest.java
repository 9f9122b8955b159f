package dev.weft.reports;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static dev.weft.reports.Programs.HOSTILE;
import static dev.weft.reports.Programs.HOSTILE_QUOTED;
import static dev.weft.reports.Programs.awaitWatchdog;
import static dev.weft.reports.Programs.lockCycle;
import static dev.weft.reports.Programs.watched;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.chan.Timer;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A deadlock that cannot be proven is logged once, and the run goes on. Backends run side by side, to save time. */
@SuppressWarnings("LockNotBeforeTry") // Locks stay held on purpose.
class SuspicionTest {
    @AutoClose
    private final WeftLog log = new WeftLog();

    private final List<CompletableFuture<Void>> runs = new ArrayList<>();

    private void start(Scheduler.Builder builder, Body<RuntimeException> main) {
        runs.add(CompletableFuture.runAsync(
                () -> builder.run(main), job -> Thread.ofPlatform().daemon().start(job)));
    }

    private void startOnEveryBackend(String name, Body<RuntimeException> main) {
        for (Backend backend : Backend.values()) start(watched(backend, name + " " + backend), main);
    }

    private List<String> awaitOnEveryBackend(String name) {
        return List.of(Backend.values()).stream()
                .map(backend -> log.await(name + " " + backend))
                .toList();
    }

    private void assertAllReturn() {
        assertThat(runs).allSatisfy(run -> assertThat(run).succeedsWithin(ofSeconds(30)));
    }

    @Test
    void aLockCycleIsLoggedOnceWhileOthersRunAndAThirdTaskMayStillUndoIt() {
        var undo = new Signal().shared();
        startOnEveryBackend("bank", () -> {
            go("heartbeat", Programs::heartbeat);
            var savings = new Mutex().named("savings");
            var checking = new Mutex().named("checking");
            List<Task> cycle = lockCycle("rent", "refund", checking, savings);
            undo.await();
            savings.unlock();
            checking.unlock();
            cycle.forEach(Task::join);
        });

        assertThat(awaitOnEveryBackend("bank"))
                .allSatisfy(report -> assertThat(report)
                        .startsWith("suspected deadlock in Scheduler \"bank")
                        .contains(
                                "Cycle: \"rent\" -> Mutex \"savings\" -> \"refund\" -> Mutex \"checking\" -> \"rent\"")
                        .contains("\"rent\" waits at Programs.transfer(", "\"refund\" waits at Programs.transfer(")
                        .doesNotContain("heartbeat"));
        awaitWatchdog(log);
        undo.fire();
        assertAllReturn();
        assertThat(log.containing("bank")).hasSameSizeAs(Backend.values());
    }

    @OnEveryBackend
    void anIdleStartedSchedulerReportsEachNewCycleAndItsNamesAsText(Backend backend) {
        var scheduler = watched(backend, HOSTILE).start();
        try (var _ = Runs.closingStuck(scheduler)) {
            scheduler.go(Programs::lockCycle);
            log.await("\"rent\"");
            scheduler.go(() -> lockCycle(HOSTILE, "second", new Mutex().named(HOSTILE), new Mutex()));

            assertThat(log.await("\"second\""))
                    .contains("Scheduler " + HOSTILE_QUOTED, "Cycle: " + HOSTILE_QUOTED, "Mutex " + HOSTILE_QUOTED)
                    .doesNotContain("\"rent\"", "\nHint", "\u001b");
        }
    }

    @Test
    void aReaderThatCameAndWentDoesNotHideTheCycleOfANestedRead() {
        var end = new Signal().shared();
        startOnEveryBackend("nested", () -> {
            go(Programs::heartbeat);
            var config = new RWMutex().named("config");
            go("A", () -> {
                config.readLock().lock();
                go("B", () -> config.holdRead().close()).join();
                awaitParked(go("W", config.writeLock()::lockInterruptibly));
                config.readLock().lockInterruptibly();
            });
            end.await();
        });

        assertThat(awaitOnEveryBackend("nested"))
                .allSatisfy(report -> assertThat(report)
                        .contains("queued behind the writer \"W\"", "held for reading by \"A\"")
                        .doesNotContain("\"B\""));
        end.fire();
        assertAllReturn();
    }

    @Test
    void aSleepOnAChannelFromOutsideIsLoggedOnceHoweverOftenTheRunComesBackToIt() {
        List<Chan<String>> channels = new ArrayList<>();
        for (Backend backend : Backend.values()) {
            var requests = Chan.<String>unbuffered().named("requests");
            channels.add(requests);
            start(watched(backend, "server " + backend), () -> requests.forEach(_ -> {}));
        }

        assertThat(awaitOnEveryBackend("server"))
                .allSatisfy(report -> assertThat(report)
                        .contains("\"main\" waits at SuspicionTest.java:", "might still wake a task:", "shared()"));
        channels.forEach(requests -> requests.send("late"));
        awaitWatchdog(log);
        channels.forEach(Chan::close);
        assertAllReturn();
        assertThat(log.containing("server")).hasSameSizeAs(Backend.values());
    }

    @Test
    void healthyWaitsAreNeverSuspected() {
        var undeclared = new Signal();
        var declared = new Signal().shared();
        var future = new CompletableFuture<String>();
        var stop = new AtomicBoolean();
        startOnEveryBackend("healthy: shared", () -> {
            go(undeclared::await);
            declared.await();
        });
        startOnEveryBackend("healthy: timed", () -> undeclared.awaitWithin(ofHours(1)));
        startOnEveryBackend("healthy: future", () -> Weft.await(future));
        startOnEveryBackend("healthy: blocking", () -> blocking(() -> future.join()));
        startOnEveryBackend("healthy: alarm", () -> {
            Timer.afterFunc(ofHours(1), () -> {});
            undeclared.await();
        });
        startOnEveryBackend("healthy: slow holder", () -> {
            var lock = new Mutex();
            try (var _ = lock.hold()) {
                go(() -> lock.hold().close());
                declared.await();
            }
        });
        start(watched(Backend.VIRTUAL, "healthy: contended"), () -> {
            var lock = new Mutex();
            Body<RuntimeException> work = () -> {
                while (!stop.get()) {
                    try (var _ = lock.hold()) {
                        yieldNow();
                    }
                }
            };
            go(work);
            work.run();
        });
        try (var idle = watched(Backend.VIRTUAL, "healthy: idle").start()) {
            idle.go(undeclared::await);
            awaitWatchdog(log);
            assertThat(log.containing("deadlock in Scheduler \"healthy")).isEmpty();
        } finally {
            stop.set(true);
            future.complete("done");
            declared.fire();
            undeclared.fire();
        }
        assertAllReturn();
    }

    @Test
    void aSleepLongAfterACycleWasLoggedIsLoggedToo() {
        var serving = new Signal().shared();
        var end = new Signal().named("end");
        startOnEveryBackend("later", () -> {
            lockCycle();
            serving.await();
            end.await();
        });

        awaitOnEveryBackend("later");
        serving.fire();
        await().pollInSameThread().until(() -> log.containing("Signal \"end\"").size() == Backend.values().length);
        end.fire();
        for (var run : runs) assertThatThrownBy(run::join).hasMessageContaining("had to abort waits");
    }

    @Test
    void aSchedulerThatIsShutDownLongAfterItFellAsleepIsSuspected() {
        var fromOutside = Chan.<String>unbuffered();
        var schedulers = Stream.of(Backend.values())
                .map(backend -> watched(backend, "drained " + backend).start())
                .toList();
        try {
            schedulers.forEach(scheduler -> scheduler.go("waiter", fromOutside::receive));
            awaitWatchdog(log);
            assertThat(log.containing("drained")).isEmpty();
            schedulers.forEach(scheduler -> scheduler.asExecutorService().shutdown());

            assertThat(awaitOnEveryBackend("drained")).allMatch(report -> report.contains("\"waiter\" waits"));
        } finally {
            schedulers.forEach(Scheduler::close);
        }
    }

    @Test
    void failOnSuspicionEndsTheRunInsteadOfLogging() {
        var undeclared = new Signal();
        for (Backend backend : Backend.values()) {
            start(watched(backend, "fatal").failOnSuspicion(), undeclared::await);
            start(watched(backend, "fatal").failOnSuspicion(), () -> {
                lockCycle();
                Programs.heartbeat();
            });
        }

        for (var run : runs) {
            assertThatThrownBy(run::join).cause().isInstanceOfSatisfying(DeadlockException.class, deadlock -> {
                assertThat(deadlock)
                        .hasMessageStartingWith("suspected deadlock")
                        .hasNoSuppressedExceptions();
                assertThat(deadlock.snapshot().tasks().getFirst().name()).isEqualTo("main");
            });
        }
        assertThat(log.containing("fatal")).isEmpty();
    }

    private static void withSuspicionProperty(String value, Runnable test) {
        System.setProperty("weft.suspicion", value);
        try {
            test.run();
        } finally {
            System.clearProperty("weft.suspicion");
        }
    }

    @Test
    void thePropertyTurnsSuspicionsOffUnlessTheBuilderFailsOnThem() {
        var end = new Signal();
        var started = new Signal();
        withSuspicionProperty("oFf", () -> {
            start(watched(Backend.VIRTUAL, "muted"), () -> {
                started.fire();
                end.await();
            });
            started.await();
            assertThatThrownBy(() ->
                            watched(Backend.VIRTUAL, "strict").failOnSuspicion().run(end::await))
                    .hasMessageStartingWith("suspected deadlock");
        });

        awaitWatchdog(log);
        end.fire();
        assertAllReturn();
        assertThat(log.containing("muted")).isEmpty();
    }

    @Test
    void aWrongValueOfThePropertyListsTheRightOnes() {
        withSuspicionProperty(
                "true",
                () -> assertThatThrownBy(() -> Weft.run(() -> {}))
                        .hasMessage("Unknown value \"true\" in -Dweft.suspicion. Use log, fail or off."));
    }

    @Test
    void aLongerThresholdIsKeptTo() {
        var builder = watched(Backend.VIRTUAL, "patient").suspicionThreshold(ofHours(1));
        var patient = builder.start();
        try (var _ = Runs.closingStuck(patient)) {
            patient.submit(Programs::lockCycle).join();
            awaitWatchdog(log);
            assertThat(log.containing("patient")).isEmpty();
        }
    }

    @Test
    void aThresholdThatMakesNoSenseIsRefused() {
        assertThatThrownBy(() -> Scheduler.builder().suspicionThreshold(ZERO))
                .hasMessage("The suspicion threshold must be longer than zero, not PT0S");
        assertThatThrownBy(() -> Scheduler.builder().stallThreshold(null)).hasMessage("the stall threshold is null");
        System.setProperty("weft.stall.millis", "2s");
        try {
            assertThatThrownBy(() -> Weft.run(() -> {}))
                    .hasMessageContaining(
                            "-Dweft.stall.millis must be a number of milliseconds above zero, not \"2s\"");
        } finally {
            System.clearProperty("weft.stall.millis");
        }
    }
}
