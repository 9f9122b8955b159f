package dev.weft.contract;

import static dev.weft.Weft.go;
import static dev.weft.Weft.uncancellable;
import static dev.weft.contract.Verdicts.assertDeadlocks;
import static dev.weft.contract.Verdicts.lateSend;
import static dev.weft.contract.Verdicts.once;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.contract.Verdicts.OlderThread;
import dev.weft.sync.Mutex;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What keeps a sleep of all tasks from being a proof, and what happens instead. */
@SuppressWarnings("LockNotBeforeTry") // A lock that stays held is how these tests get stuck.
class OutsidersTest {
    /** Runs a program that is stuck, and whose outsider lives for a while and ends without touching anything. */
    private static void assertDeadlocksAfter(Backend backend, Executor starter) {
        var outlived = new AtomicBoolean();
        assertDeadlocks(backend, () -> {
            Task main = Task.current();
            starter.execute(once(main, () -> outlived.set(!main.isCancelled())));
            new Signal().await();
        });
        assertThat(outlived).as("the verdict waited for the outsider").isTrue();
    }

    @OnEveryBackend
    void theVerdictFollowsOnceTheLastOutsiderHasEnded(Backend backend) {
        assertDeadlocksAfter(backend, job -> new Thread(job).start());
        assertDeadlocksAfter(backend, Thread::startVirtualThread);
        assertDeadlocksAfter(backend, ForkJoinPool.commonPool());
        assertDeadlocksAfter(backend, CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS));
        assertDeadlocksAfter(backend, job -> runAndShutDown(Executors.newSingleThreadExecutor(), job));
        assertDeadlocksAfter(
                backend,
                job -> runAndShutDown(
                        Scheduler.builder().backend(backend).start().asExecutorService(), job));
    }

    private static void runAndShutDown(ExecutorService pool, Runnable job) {
        pool.execute(job);
        pool.shutdown();
    }

    @OnEveryBackend
    void aRunThatJUnitTimesStillGetsItsVerdict(Backend backend) {
        assertTimeoutPreemptively(ofSeconds(30), () -> assertDeadlocks(backend, Deadlocks::receiveTwice));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theThreadsOfAFactoryAreTasksAndTheirChildrenAreOutsiders(boolean virtual) {
        Thread.Builder threads = virtual ? Thread.ofVirtual() : Thread.ofPlatform();
        var scheduler = Scheduler.builder().threadFactory(threads.factory());
        scheduler.run(() -> {
            var chan = Chan.<Integer>unbuffered();
            threads.start(lateSend(chan));
            assertThat(chan.receive()).isOne();
        });
        assertThatThrownBy(
                        () -> scheduler.run(() -> go(() -> new Signal().await()).join()))
                .isInstanceOf(DeadlockException.class);
    }

    @OnEveryBackend
    void aTaskThatAnEarlierShutdownGaveUpOnHidesNoDeadlock(Backend backend) {
        var impatient = Scheduler.builder().backend(backend).shutdownGrace(ofMillis(20));
        assertThatThrownBy(() -> impatient.run(() -> awaitParked(go(() -> uncancellable(() -> Weft.sleep(ofDays(1)))))))
                .hasMessageContaining("gave up");
        assertDeadlocks(backend, Deadlocks::receiveTwice);
    }

    @Test
    void everyDeadlockIsLoggedOnceBesideOtherThreads() throws InterruptedException {
        List<String> names = new ArrayList<>();
        List<Thread> callers = new ArrayList<>();
        List<Scheduler> running = new CopyOnWriteArrayList<>();
        try (var log = new WeftLog()) {
            try {
                for (Backend backend : Backend.values()) {
                    Deadlocks.all().forEach((name, program) -> {
                        var scheduler = Scheduler.builder().backend(backend).name(name + " on " + backend);
                        names.add("suspected deadlock in Scheduler \"" + name + " on " + backend);
                        callers.add(Thread.ofPlatform().start(() -> {
                            var _ = catchThrowable(() -> scheduler.run(() -> {
                                running.add(Scheduler.current());
                                program.run();
                            }));
                        }));
                    });
                }
                for (String name : names) {
                    assertThat(log.await(name)).contains("\"main\" waits", "might still wake a task:", "and more");
                }
            } finally {
                running.forEach(Scheduler::close);
                for (Thread caller : callers) caller.join();
            }
            assertThat(names)
                    .allSatisfy(name -> assertThat(log.containing(name)).hasSize(1));
        }
    }

    @Test
    void aSuspicionNamesEachPossibleWakerAsText() throws InterruptedException {
        var end = new Signal();
        Thread poller = Thread.ofPlatform().name("mail\npoller").start(end::await);
        Thread request = Thread.ofVirtual().start(end::await);
        Thread hook = Thread.ofPlatform().name("goodbye").unstarted(() -> {});
        Runtime.getRuntime().addShutdownHook(hook);
        var pending = new CompletableFuture<Boolean>().orTimeout(1, TimeUnit.HOURS);
        try (var _ = Scheduler.builder().name("other").start()) {
            var scheduler = Scheduler.builder().failOnSuspicion().suspicionThreshold(ofMillis(100));

            assertThatThrownBy(() -> scheduler.run(Deadlocks::receiveTwice))
                    .isInstanceOf(DeadlockException.class)
                    .hasMessageContainingAll(
                            "to receive from Chan \"words\"",
                            "\n      thread \"mail\\npoller\"\n",
                            "\n      virtual thread #" + request.threadId() + "\n",
                            "\n      shutdown hook \"goodbye\" (dev.weft.contract.OutsidersTest)\n",
                            "\n      a delayed job of the common pool, such as an orTimeout\n",
                            "\n      Scheduler \"other\"\n");
        } finally {
            Runtime.getRuntime().removeShutdownHook(hook);
            pending.complete(true);
            end.fire();
            poller.join();
            request.join();
        }
    }

    /** In a task: leaves a task that does this once it is cancelled. */
    private static void leaveCleanup(Body<RuntimeException> cleanup) {
        awaitParked(go(() -> {
            assertThatThrownBy(new Signal()::await).isInstanceOf(CancellationException.class);
            uncancellable(cleanup);
        }));
    }

    @OnEveryBackend
    void shutdownFreesALockCycleBesideOtherThreadsWithoutWaitingForThem(Backend backend) {
        var scheduler = Scheduler.builder().backend(backend).shutdownGrace(ofDays(1));
        var unwound = new AtomicBoolean();
        try (var _ = new OlderThread()) {
            var _ = catchThrowable(() -> scheduler.run(() -> leaveCleanup(() -> {
                try {
                    Deadlocks.oppositeOrders();
                } finally {
                    unwound.set(true);
                }
            })));
        }
        assertThat(unwound).isTrue();
    }

    @OnEveryBackend
    void shutdownFreesAnyOtherStuckWaitBesideOtherThreadsAfterTheGracePeriod(Backend backend) {
        var scheduler = Scheduler.builder().backend(backend).shutdownGrace(ofMillis(100));
        var unwound = new AtomicBoolean();
        try (var _ = new OlderThread()) {
            var _ = catchThrowable(() -> scheduler.run(() -> leaveCleanup(() -> {
                try {
                    Chan.unbuffered().receive();
                } finally {
                    unwound.set(true);
                }
            })));
        }
        assertThat(unwound).isTrue();
    }

    @OnEveryBackend
    void shutdownSparesCleanupThatWaitsForAPoolAndTheTasksBehindIt(Backend backend) {
        var finished = new AtomicBoolean();
        try (var older = new OlderThread()) {
            Runs.run(
                    backend,
                    () -> leaveCleanup(() -> {
                        var lock = new Mutex();
                        try (var _ = lock.hold()) {
                            awaitParked(go(() -> {
                                lock.hold().close();
                                finished.set(true);
                            }));
                            var flushed = Chan.<Integer>unbuffered();
                            older.run(lateSend(flushed));
                            flushed.receive();
                        }
                    }));
        }
        assertThat(finished).isTrue();
    }

    @OnEveryBackend
    void shutdownSparesAWaitForALockThatIsSharedOrThatAnOutsiderHolds(Backend backend) {
        var outsiders = new Mutex();
        outsiders.lock();
        var finished = new AtomicBoolean();
        try (var older = new OlderThread()) {
            Runs.run(
                    backend,
                    () -> leaveCleanup(() -> {
                        var shared = new Mutex().shared();
                        shared.lock();
                        for (Mutex lock : List.of(outsiders, shared)) {
                            older.run(once(Task.current(), lock::unlock));
                            lock.lock();
                        }
                        finished.set(true);
                    }));
        }
        assertThat(finished).isTrue();
    }
}
