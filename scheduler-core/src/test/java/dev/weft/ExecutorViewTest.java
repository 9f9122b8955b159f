package dev.weft;

import static dev.weft.Weft.sleep;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** A scheduler as an ExecutorService. */
class ExecutorViewTest {
    private static ExecutorService start(Backend backend) {
        return Scheduler.builder().backend(backend).start().asExecutorService();
    }

    private static String sleepForADay() {
        sleep(ofDays(1));
        return "late";
    }

    @OnEveryBackend
    void jobsRunAsTasksAndFailuresGoToTheirFutures(Backend backend) throws Exception {
        try (var executor = start(backend)) {
            List<Future<String>> futures =
                    executor.invokeAll(List.of(() -> Task.current().name(), () -> {
                        throw new IOException("boom");
                    }));
            assertThat(futures.get(0).get()).startsWith("task#");
            assertThatThrownBy(futures.get(1)::get)
                    .isInstanceOf(ExecutionException.class)
                    .hasRootCauseMessage("boom");
        }
    }

    @OnEveryBackend
    void invokeAnyCancelsTheLosers(Backend backend) throws Exception {
        try (var executor = start(backend)) {
            List<Callable<String>> jobs = List.of(ExecutorViewTest::sleepForADay, () -> "first");
            assertThat(executor.invokeAny(jobs)).isEqualTo("first");
        }
    }

    @OnEveryBackend
    void aTaskCanWaitForAnotherJobsFuture(Backend backend) throws Exception {
        try (var executor = start(backend)) {
            assertThat(executor.submit(() -> executor.submit(() -> 7).get()).get())
                    .isEqualTo(7);
        }
    }

    @OnEveryBackend
    void cancellingAFutureStopsItsJobAndNoOther(Backend backend) throws Exception {
        try (var executor = start(backend)) {
            Future<String> slow = executor.submit(ExecutorViewTest::sleepForADay);
            assertThatThrownBy(() -> slow.get(1, TimeUnit.MILLISECONDS)).isInstanceOf(TimeoutException.class);
            Future<Boolean> canceller = executor.submit(() -> slow.cancel(true) && !Thread.interrupted());
            assertThat(canceller.get()).isTrue();
            assertThatThrownBy(slow::get).isInstanceOf(CancellationException.class);
        }
    }

    @OnEveryBackend
    void shutdownLetsJobsFinishAndRefusesNewOnes(Backend backend) throws Exception {
        var executor = start(backend);
        var gate = new CompletableFuture<String>();
        Future<String> job = executor.submit(() -> Weft.await(gate));
        executor.shutdown();
        assertThatThrownBy(() -> executor.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        assertThat(executor.isShutdown()).isTrue();
        assertThat(executor.awaitTermination(1, TimeUnit.MILLISECONDS)).isFalse();
        gate.complete("done");
        assertThat(executor.awaitTermination(1, TimeUnit.DAYS)).isTrue();
        assertThat(executor.isTerminated()).isTrue();
        assertThat(job.get()).isEqualTo("done");
    }

    @OnCarrierBackends
    void shutdownNowCancelsStartedJobsAndReturnsTheRest(Backend backend) {
        var ran = new AtomicBoolean();
        Runnable unstarted = () -> ran.set(true);
        Future<String> started;
        try (var scheduler = Scheduler.builder().backend(backend).hosted()) {
            var executor = scheduler.asExecutorService();
            started = executor.submit(ExecutorViewTest::sleepForADay);
            scheduler.pump(ofDays(1));
            executor.execute(unstarted);
            assertThat(executor.shutdownNow()).containsExactly(unstarted);
        }
        assertThat(started.exceptionNow()).isInstanceOf(CancellationException.class);
        assertThat(ran).isFalse();
    }

    @OnEveryBackend
    void anInterruptedWaitThrowsInterruptedExceptionAndClearsTheFlag(Backend backend) {
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> scheduler.asExecutorService().awaitTermination(1, TimeUnit.DAYS))
                    .isInstanceOf(InterruptedException.class);
            assertThat(Thread.interrupted()).isFalse();
        }
    }

    @OnEveryBackend
    void invokeAnyInATaskParksOnlyThatTask(Backend backend) throws Exception {
        Callable<String> failing = () -> {
            throw new IOException("boom");
        };
        Runs.run(backend, () -> {
            var executor = Scheduler.current().asExecutorService();
            assertThat(executor.invokeAny(List.of(failing, () -> "second"))).isEqualTo("second");
            assertThatThrownBy(() -> executor.invokeAny(List.of(failing, failing)))
                    .isInstanceOf(ExecutionException.class)
                    .hasRootCauseMessage("boom");
            assertThatThrownBy(
                            () -> executor.invokeAny(List.of(ExecutorViewTest::sleepForADay), 1, TimeUnit.MILLISECONDS))
                    .isInstanceOf(TimeoutException.class);
            assertThatThrownBy(() -> executor.invokeAny(List.of())).isInstanceOf(IllegalArgumentException.class);
        });
    }

    @OnEveryBackend
    void cancellingATaskThatIsClosingItStopsTheJobs(Backend backend) {
        var executor = start(backend);
        Future<String> job = executor.submit(ExecutorViewTest::sleepForADay);
        Runs.run(backend, () -> Runs.awaitParked(Weft.go(executor::close)));
        assertThat(executor.isTerminated()).isTrue();
        assertThat(job.state()).isNotEqualTo(Future.State.SUCCESS);
    }
}
