package dev.weft.cleanup;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static dev.weft.testing.Runs.awaitParked;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.spi.CancelScope;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnEveryBackend;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;

/** A close from another thread is one step: no task takes another's cleanup for the end of its work. */
class ShutdownStepTest {
    private static final int CLOSES = 60;

    @OnEveryBackend
    void aTaskThatNoticesItsCancellationFindsEveryOtherCancelled(Backend backend) {
        var scheduler = Scheduler.builder().backend(backend).start();
        var jobs = Chan.<Integer>unbuffered();
        var start = new Signal();
        var running = new CompletableFuture<Boolean>();
        var closed = new CompletableFuture<Boolean>();
        Thread closer = Thread.currentThread();
        Task producer = scheduler.go(() -> {
            start.await();
            running.complete(true);
            while (!Task.current().isCancelled()) Thread.onSpinWait();
            jobs.close();
            closed.complete(true);
        });
        Task delaysTheCloser = scheduler.go(() -> {
            try (var scope = CancelScope.open()) {
                scope.onCancel(() -> {
                    if (Thread.currentThread() == closer) closed.join();
                });
                new Signal().await();
            }
        });
        Task consumer = scheduler.go(jobs::receive);
        awaitParked(producer, delaysTheCloser, consumer);
        start.fire();
        running.join();
        scheduler.close();
        assertThat(consumer.isCancelled()).isTrue();
    }

    @OnEveryBackend
    void noRacingCloseCompletesAFutureWithAShortSum(Backend backend) {
        List<IntSupplier> pipelines =
                List.of(ShutdownStepTest::sumByRange, ShutdownStepTest::sumBySelect, ShutdownStepTest::sumByWaiting);
        for (IntSupplier pipeline : pipelines) {
            for (int close = 0; close < CLOSES; close++) {
                var rounds = new AtomicInteger();
                CompletableFuture<Integer> wrongSum;
                try (var scheduler = Scheduler.builder().backend(backend).start()) {
                    wrongSum = scheduler.submit(() -> {
                        for (; ; rounds.incrementAndGet()) {
                            int sum = pipeline.getAsInt();
                            if (sum != 3) return sum;
                        }
                    });
                    while (rounds.get() <= close % 4 && !wrongSum.isDone()) Thread.onSpinWait();
                }
                assertThat(wrongSum).isCancelled();
            }
        }
    }

    private static Chan<Integer> rows() {
        var rows = Chan.<Integer>buffered(2);
        go(() -> {
            try {
                rows.send(1);
                rows.send(2);
            } finally {
                rows.close();
            }
        });
        return rows;
    }

    private static int sumByRange() {
        int sum = 0;
        for (int row : rows()) sum += row;
        return sum;
    }

    private static int sumBySelect() {
        var row = rows().receiving();
        int sum = 0;
        for (select(row); row.ok(); select(row)) sum += row.value();
        return sum;
    }

    private static int sumByWaiting() {
        var sum = new AtomicInteger();
        var first = new WaitGroup();
        first.go(() -> sum.addAndGet(rows().receive()));
        first.await();
        var second = new Signal();
        go(() -> {
            try {
                sum.addAndGet(rows().receive());
            } finally {
                second.fire();
            }
        });
        second.await();
        go(() -> sum.addAndGet(rows().receive())).join();
        return sum.get();
    }
}
