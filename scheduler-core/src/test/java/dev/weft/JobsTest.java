package dev.weft;

import static dev.weft.Weft.go;
import static dev.weft.Weft.newExecutor;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.Weft.yieldNow;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Jobs, which come through {@code submit} or an ExecutorService: their failures, their futures and their executors. */
class JobsTest {
    private static Scheduler start(Backend backend) {
        return Scheduler.builder().backend(backend).start();
    }

    private static void fail() {
        throw new IllegalStateException("one bad job");
    }

    @OnEveryBackend
    void aFailureAfterTheCallersTimeoutIsLoggedAndTheSchedulerGoesOn(Backend backend) {
        try (var log = new WeftLog();
                var scheduler = start(backend)) {
            var gate = new CompletableFuture<Boolean>();
            var late = scheduler
                    .submit(() -> {
                        Weft.await(gate);
                        throw new IOException("503");
                    })
                    .orTimeout(1, MILLISECONDS);
            assertThatThrownBy(late::join).hasCauseInstanceOf(TimeoutException.class);
            gate.complete(true);
            log.await("A job failed");
            assertThat(scheduler.submit(() -> "fine").join()).isEqualTo("fine");
        }
    }

    @OnEveryBackend
    void aThrowingJobOfAnExecutorIsLoggedAndTheOthersGoOn(Backend backend) throws Exception {
        try (var scheduler = start(backend)) {
            ExecutorService own = scheduler.submit(Weft::newExecutor).join();
            for (ExecutorService executor : List.of(own, scheduler.asExecutorService())) {
                try (var log = new WeftLog()) {
                    executor.execute(JobsTest::fail);
                    log.await("A job failed");
                }
                assertThat(executor.submit(() -> "accepted").get()).isEqualTo("accepted");
            }
        }
    }

    @OnEveryBackend
    void aFailureInTheCleanupOfACancelledJobReachesTheHandler(Backend backend) {
        var handled = new CompletableFuture<Throwable>();
        try (var scheduler = Scheduler.builder()
                .backend(backend)
                .onFailure((_, e) -> handled.complete(e))
                .start()) {
            var running = new CompletableFuture<Boolean>();
            Future<?> job = scheduler.asExecutorService().submit(() -> {
                try {
                    running.complete(true);
                    sleep(ofDays(1));
                } finally {
                    fail();
                }
            });
            running.join();
            job.cancel(true);
            assertThat(handled.join()).hasMessage("one bad job");
        }
    }

    @OnEveryBackend
    void cancelFalseLetsARunningJobFinish(Backend backend) {
        try (var scheduler = start(backend)) {
            for (boolean viaExecutor : new boolean[] {false, true}) {
                var running = new CompletableFuture<Task>();
                var gate = new CompletableFuture<Boolean>();
                var finished = new AtomicBoolean();
                ValueBody<Boolean, ?> body = () -> {
                    running.complete(Task.current());
                    return finished.getAndSet(Weft.await(gate));
                };
                Future<?> job = viaExecutor ? scheduler.asExecutorService().submit(body::call) : scheduler.submit(body);
                Task task = running.join();
                assertThat(job.cancel(false)).isTrue();
                gate.complete(true);
                task.join();
                assertThat(finished).isTrue();
            }
        }
    }

    @OnCarrierBackends
    void cancelFalseKeepsAJobFromBeginning(Backend backend) {
        var ran = new AtomicBoolean();
        try (var scheduler = Scheduler.builder().backend(backend).hosted()) {
            scheduler.submit(() -> ran.getAndSet(true)).cancel(false);
            scheduler.pump(ofDays(1));
        }
        assertThat(ran).isFalse();
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    void cancelTrueAndShutdownNowSetTheInterruptFlagOfAJobThatOnlyComputes(Backend backend) {
        for (boolean ownExecutor : new boolean[] {false, true}) {
            for (boolean byFuture : new boolean[] {false, true}) {
                try (var scheduler = start(backend)) {
                    ExecutorService executor =
                            ownExecutor ? scheduler.submit(Weft::newExecutor).join() : scheduler.asExecutorService();
                    var running = new CompletableFuture<Boolean>();
                    var sawFlag = new CompletableFuture<Boolean>();
                    Future<?> job = executor.submit(() -> {
                        running.complete(true);
                        while (!Thread.currentThread().isInterrupted()) Thread.onSpinWait();
                        sawFlag.complete(true);
                    });
                    running.join();
                    if (byFuture) job.cancel(true);
                    else executor.shutdownNow();
                    assertThat(sawFlag.join()).isTrue();
                }
            }
        }
    }

    @OnEveryBackend
    void theFutureOfAnAbandonedTaskFails(Backend backend) {
        var scheduler =
                Scheduler.builder().backend(backend).shutdownGrace(ofMillis(20)).start();
        ValueBody<Integer, ?> stubborn = () -> {
            uncancellable(() -> sleep(ofDays(1)));
            return 1;
        };
        List<Future<Integer>> futures = List.of(
                scheduler.submit(stubborn), scheduler.asExecutorService().submit(stubborn::call));
        assertThatIllegalStateException().isThrownBy(scheduler::close);
        for (Future<Integer> future : futures) assertThat(future.exceptionNow()).hasMessageContaining("gave up on");
    }

    @OnCarrierBackends
    void theFutureOfAJobThatShutdownNowReturnsIsCancelled(Backend backend) {
        try (var scheduler = Scheduler.builder().backend(backend).hosted()) {
            Future<Integer> job = scheduler.asExecutorService().submit(() -> 1);
            assertThat(scheduler.asExecutorService().shutdownNow())
                    .singleElement()
                    .isSameAs(job);
            assertThat(job).isCancelled();
        }
    }

    @OnEveryBackend
    void anExecutorsLifeCycleConcernsOnlyItsOwnJobs(Backend backend) throws Exception {
        Runs.run(backend, () -> {
            Task bystander = go(() -> sleep(ofDays(1)));
            var done = new AtomicInteger();
            ExecutorService first = newExecutor();
            try (first) {
                for (int i = 0; i < 3; i++) first.execute(() -> countAfterAWait(done));
                assertThat(first.submit(Scheduler::current).get()).isSameAs(Scheduler.current());
            }
            assertThat(done).hasValue(3);
            assertThat(first.isTerminated()).isTrue();
            assertThatThrownBy(() -> first.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);

            ExecutorService second = newExecutor();
            second.execute(() -> sleep(ofDays(1)));
            assertThat(second.awaitTermination(1, MILLISECONDS)).isFalse();
            second.shutdownNow();
            assertThat(second.awaitTermination(1, DAYS)).isTrue();
            assertThat(bystander.isCancelled()).isFalse();
        });
    }

    private static void countAfterAWait(AtomicInteger done) {
        sleep(ofMillis(1));
        done.incrementAndGet();
    }

    @OnEveryBackend
    void theSchedulersViewClosedByItsOwnTaskWaitsForTheJobs(Backend backend) throws Exception {
        Runs.run(backend, () -> {
            var done = new AtomicInteger();
            ExecutorService view = Scheduler.current().asExecutorService();
            try (view) {
                view.execute(() -> countAfterAWait(done));
            }
            assertThat(done).hasValue(1);
            assertThat(view.awaitTermination(1, DAYS)).isTrue();
        });
    }

    @OnEveryBackend
    void jobsThatCloseTheirOwnExecutorWaitOnlyForTheOthers(Backend backend) throws Exception {
        Runs.run(backend, () -> {
            var done = new AtomicInteger();
            var submitted = new CompletableFuture<Boolean>();
            ExecutorService executor = newExecutor();
            ValueBody<Integer, ?> closer = () -> {
                Weft.await(submitted);
                executor.close();
                return done.get();
            };
            List<Future<Integer>> closers = List.of(executor.submit(closer::call), executor.submit(closer::call));
            executor.execute(() -> countAfterAWait(done));
            submitted.complete(true);
            for (Future<Integer> seen : closers) assertThat(seen.get()).isOne();
        });
    }

    @OnEveryBackend
    void cancellingATaskInCloseCancelsTheJobsAndDoesNotPassForSuccess(Backend backend) {
        Runs.run(backend, () -> {
            for (ExecutorService executor :
                    List.of(newExecutor(), start(backend).asExecutorService())) {
                executor.execute(() -> sleep(ofDays(1)));
                Task closer = go(() -> assertThatThrownBy(executor::close).isInstanceOf(CancellationException.class));
                awaitParked(closer);
                closer.cancel();
                closer.join();
                assertThat(executor.isTerminated()).isTrue();
            }
        });
    }

    @OnEveryBackend
    void aCloseInCleanupLetsTheJobsFinish(Backend backend) {
        var done = new AtomicInteger();
        Runs.run(backend, () -> {
            for (ExecutorService executor :
                    List.of(newExecutor(), start(backend).asExecutorService())) {
                go(() -> assertThatThrownBy(() -> {
                                    try (executor) {
                                        executor.execute(() -> countAfterAWait(done));
                                        Task.current().cancel();
                                        yieldNow();
                                    }
                                })
                                .isInstanceOf(CancellationException.class))
                        .join();
            }
        });
        assertThat(done).hasValue(2);
    }

    @Test
    void anExecutorNeedsATask() {
        assertThatIllegalStateException().isThrownBy(Weft::newExecutor).withMessageContaining("not a Weft task");
    }
}
