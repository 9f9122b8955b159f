package dev.weft.contract;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.contract.Verdicts.assertDeadlocks;
import static dev.weft.contract.Verdicts.lateSend;
import static dev.weft.contract.Verdicts.once;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.contract.Verdicts.OlderThread;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An outsider that the program plainly started keeps every wait open, with no need for shared(). */
class StartedOutsidersTest {
    /** Runs a program that has {@code starter} send to it late, on a channel that looks closed until then. */
    private static void assertWaitsFor(Scheduler.Builder scheduler, Consumer<Runnable> starter) {
        int received = scheduler.call(() -> {
            var chan = Chan.<Integer>unbuffered();
            starter.accept(lateSend(chan));
            return chan.receive();
        });
        assertThat(received).isOne();
    }

    private static void assertWaitsFor(Backend backend, Consumer<Runnable> starter) {
        assertWaitsFor(Scheduler.builder().backend(backend), starter);
    }

    /** Runs a program that is stuck, and whose outsider lives for a while and ends without touching anything. */
    private static void assertDeadlocksAfter(Backend backend, Consumer<Runnable> starter) {
        var outlived = new AtomicBoolean();
        assertDeadlocks(backend, () -> {
            Task main = Task.current();
            starter.accept(once(main, () -> outlived.set(!main.isCancelled())));
            new Signal().await();
        });
        assertThat(outlived).as("the verdict waited for the outsider").isTrue();
    }

    @OnEveryBackend
    void aThreadThatATaskStartedIsWaitedFor(Backend backend) {
        assertWaitsFor(backend, job -> new Thread(job).start());
    }

    @OnEveryBackend
    void theVerdictFollowsOnceThatThreadHasEnded(Backend backend) {
        assertDeadlocksAfter(backend, job -> new Thread(job).start());
    }

    @OnEveryBackend
    void aThreadStartedByThatThreadIsWaitedFor(Backend backend) {
        assertWaitsFor(backend, job -> new Thread(() -> new Thread(job).start()).start());
    }

    @OnEveryBackend
    void aThreadStartedInABlockingCallIsWaitedFor(Backend backend) {
        assertWaitsFor(backend, job -> blocking(() -> new Thread(job).start()));
    }

    @OnEveryBackend
    void aNewPoolIsWaitedFor(Backend backend) {
        assertWaitsFor(backend, StartedOutsidersTest::runInNewPool);
    }

    @OnEveryBackend
    void theVerdictFollowsOnceThatPoolHasTerminated(Backend backend) {
        assertDeadlocksAfter(backend, StartedOutsidersTest::runInNewPool);
    }

    private static void runInNewPool(Runnable job) {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.execute(job);
        pool.shutdown();
    }

    @OnEveryBackend
    void workInTheCommonPoolIsWaitedFor(Backend backend) {
        assertWaitsFor(backend, ForkJoinPool.commonPool()::execute);
    }

    @OnEveryBackend
    void theVerdictFollowsOnceTheCommonPoolIsIdle(Backend backend) {
        assertDeadlocksAfter(backend, ForkJoinPool.commonPool()::execute);
    }

    @OnEveryBackend
    void aCommonPoolJobThatWaitsForAFutureIsWaitedFor(Backend backend) {
        try (var older = new OlderThread()) {
            assertWaitsFor(backend, job -> {
                var answer = new CompletableFuture<Boolean>();
                older.run(once(Task.current(), () -> answer.complete(true)));
                ForkJoinPool.commonPool().execute(() -> {
                    if (answer.join()) job.run();
                });
            });
        }
    }

    @OnEveryBackend
    void delayedWorkInTheCommonPoolIsWaitedFor(Backend backend) {
        for (int round = 0; round < 3; round++) {
            assertWaitsFor(backend, CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS)::execute);
        }
    }

    @OnEveryBackend
    void theVerdictFollowsOnceTheDelayedWorkIsDone(Backend backend) {
        assertDeadlocksAfter(backend, CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS)::execute);
    }

    @OnEveryBackend
    void aRunCalledFromTheCommonPoolStillGetsItsVerdict(Backend backend) throws InterruptedException {
        var thrown = new AtomicReference<Throwable>();
        var done = new CountDownLatch(1);
        ForkJoinPool.commonPool().execute(() -> {
            thrown.set(catchThrowable(() -> Runs.run(backend, () -> new Signal().await())));
            done.countDown();
        });
        done.await();
        assertThat(thrown.get()).isInstanceOf(DeadlockException.class);
    }

    @OnEveryBackend
    void aVirtualThreadThatATaskStartedIsWaitedFor(Backend backend) {
        assertWaitsFor(backend, Thread::startVirtualThread);
        assertWaitsFor(backend, Executors.newVirtualThreadPerTaskExecutor()::execute);
    }

    @OnEveryBackend
    void someoneElsesThreadsHoldNothingOff(Backend backend) {
        var release = new Signal();
        try (var older = new OlderThread()) {
            assertDeadlocks(backend, () -> {
                var started = new CompletableFuture<Boolean>();
                older.run(() -> {
                    new Thread(release::await).start();
                    Thread.startVirtualThread(release::await);
                    started.complete(true);
                });
                Weft.await(started);
                new Signal().await();
            });
        } finally {
            release.fire();
        }
    }

    @OnEveryBackend
    void aSchedulerThatATaskStartedIsWaitedFor(Backend backend) {
        var inner = new AtomicReference<Scheduler>();
        assertWaitsFor(backend, job -> {
            inner.set(Scheduler.builder().backend(backend).start());
            inner.get().execute(job);
        });
        inner.get().close();
    }

    @OnEveryBackend
    void theVerdictFollowsOnceThatSchedulerHasEnded(Backend backend) {
        assertDeadlocksAfter(backend, job -> {
            ExecutorService inner = Scheduler.builder().backend(backend).start().asExecutorService();
            inner.execute(job);
            inner.shutdown();
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theThreadsOfAFactoryAreTasksAndTheirChildrenAreOutsiders(boolean virtual) {
        Thread.Builder threads = virtual ? Thread.ofVirtual() : Thread.ofPlatform();
        var scheduler = Scheduler.builder().threadFactory(threads.factory());
        assertWaitsFor(scheduler, job -> new Thread(job).start());
        assertWaitsFor(scheduler, Thread::startVirtualThread);
        assertThatThrownBy(
                        () -> scheduler.run(() -> go(() -> new Signal().await()).join()))
                .isInstanceOf(DeadlockException.class);
    }

    @OnEveryBackend
    void aSchedulerStartedInABlockingCallIsWaitedFor(Backend backend) {
        assertDeadlocksAfter(
                backend,
                job -> blocking(() -> {
                    ExecutorService inner =
                            Scheduler.builder().backend(backend).start().asExecutorService();
                    inner.execute(job);
                    inner.shutdown();
                }));
    }

    @OnEveryBackend
    @DisabledOnOs(OS.WINDOWS)
    void theVerdictFollowsOnceAChildProcessHasReportedItsExit(Backend backend) {
        var exited = new AtomicBoolean();
        assertDeadlocks(backend, () -> {
            var exit = new Signal();
            var _ = new ProcessBuilder("sleep", "0.1").start().onExit().thenRun(exit::fire);
            exit.await();
            exited.set(true);
            new Signal().await();
        });
        assertThat(exited).isTrue();
    }
}
