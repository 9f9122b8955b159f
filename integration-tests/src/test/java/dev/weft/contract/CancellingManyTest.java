package dev.weft.contract;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.scope.Context;
import dev.weft.scope.Group;
import dev.weft.spi.CancelScope;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/** Shutdown, a group and a context cancel all their tasks as one step, however slow the thread that does it. */
class CancellingManyTest {
    private final Chan<Throwable> ending = Chan.buffered(1);

    /** Waits until cancelled, and holds up its canceller, which leaves a wrong outcome the time to come first. */
    private static void delayTheCanceller() {
        try (var scope = CancelScope.open()) {
            scope.onCancel(() -> {
                long end = System.nanoTime() + ofMillis(25).toNanos();
                while (System.nanoTime() < end) Thread.onSpinWait();
            });
            new Signal().await();
        }
    }

    @OnEveryBackend
    void aWaitThatCloseHasYetToCancelIsNotAborted(Backend backend) {
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            awaitParked(scheduler.go(CancellingManyTest::delayTheCanceller));
            awaitParked(scheduler.go(() -> ending.trySend(catchThrowable(new Signal()::await))));
        }
        assertThat(ending.receive()).isInstanceOf(CancellationException.class);
    }

    /** Spawns a producer that closes its channel when cancelled, and a consumer that reports how its wait ended. */
    private void parkAPipeline(Function<Body<RuntimeException>, Task> spawner) {
        var jobs = Chan.<Integer>unbuffered();
        awaitParked(spawner.apply(() -> {
            try {
                delayTheCanceller();
            } finally {
                jobs.close();
            }
        }));
        awaitParked(spawner.apply(() -> ending.trySend(catchThrowable(jobs::receive))));
    }

    @OnEveryBackend
    void shutdownCancelsAParkedTaskBeforeAnothersCleanupCanReachIt(Backend backend) {
        Runs.run(backend, () -> parkAPipeline(Weft::go));
        assertThat(ending.receive()).isInstanceOf(CancellationException.class);
    }

    @OnEveryBackend
    void aGroupCancelsAParkedTaskBeforeAnothersCleanupCanReachIt(Backend backend) {
        Runs.run(
                backend,
                () -> Group.<RuntimeException>run(group -> {
                    parkAPipeline(group::go);
                    group.cancel();
                }));
        assertThat(ending.receive()).isInstanceOf(CancellationException.class);
    }

    @OnEveryBackend
    void aContextCancelsAParkedTaskBeforeAnothersCleanupCanReachIt(Backend backend) {
        Throwable ended = Runs.call(backend, () -> {
            try (var context = Context.background().withCancel()) {
                parkAPipeline(body -> go(() -> {
                    var _ = catchThrowable(() -> context.run(body));
                }));
            }
            return ending.receive();
        });
        assertThat(ended).isInstanceOf(CancellationException.class);
    }

    @OnEveryBackend
    void shutdownNowTakesIdleWorkersForNoDeadlock(Backend backend) {
        for (int round = 0; round < 20; round++) {
            Task worker;
            try (var scheduler = Scheduler.builder().backend(backend).start()) {
                worker = scheduler.go(() -> new Signal().await());
                awaitParked(worker);
                scheduler.asExecutorService().shutdownNow();
            }
            assertThat(worker.isCancelled()).isTrue();
        }
    }
}
