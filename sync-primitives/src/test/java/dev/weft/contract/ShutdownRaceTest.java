package dev.weft.contract;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.spi.CancelScope;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.concurrent.CancellationException;

/** Shutdown cancels all tasks as one step, however slow the thread that does it. */
class ShutdownRaceTest {
    /** Waits until cancelled, and holds up its canceller, which leaves a wrong outcome the time to come first. */
    private static void delayTheCanceller() {
        try (var scope = CancelScope.open()) {
            scope.onCancel(() -> {
                long end = System.nanoTime() + ofMillis(50).toNanos();
                while (System.nanoTime() < end) Thread.onSpinWait();
            });
            new Signal().await();
        }
    }

    @OnEveryBackend
    void aWaitThatCloseHasYetToCancelIsNotAborted(Backend backend) {
        var ending = Chan.<Throwable>buffered(1);
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            awaitParked(scheduler.go(ShutdownRaceTest::delayTheCanceller));
            awaitParked(scheduler.go(() -> ending.trySend(catchThrowable(new Signal()::await))));
        }
        assertThat(ending.receive()).isInstanceOf(CancellationException.class);
    }

    @OnEveryBackend
    void aParkedTaskIsCancelledBeforeAnothersCleanupCanReachIt(Backend backend) {
        var ending = Chan.<Throwable>buffered(1);
        Runs.run(backend, () -> {
            var jobs = Chan.<Integer>unbuffered();
            Task producer = go(() -> {
                try {
                    delayTheCanceller();
                } finally {
                    jobs.close();
                }
            });
            awaitParked(producer, go(() -> ending.trySend(catchThrowable(jobs::receive))));
        });
        assertThat(ending.receive()).isInstanceOf(CancellationException.class);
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
