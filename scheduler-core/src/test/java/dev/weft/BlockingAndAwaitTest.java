package dev.weft;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** The ways out of a task: work on another thread, and someone else's future. */
class BlockingAndAwaitTest {
    @OnEveryBackend
    void otherTasksRunWhileABlockingBodyWaits(Backend backend) throws InterruptedException {
        var latch = new CountDownLatch(1);
        String result = Runs.call(backend, () -> {
            go(latch::countDown);
            return blocking(() -> {
                latch.await();
                return "through";
            });
        });
        assertThat(result).isEqualTo("through");
    }

    @OnEveryBackend
    void aBlockingBodysCheckedExceptionIsRethrownUnchanged(Backend backend) {
        var boom = new IOException("boom");
        Body<IOException> failing = () -> {
            throw boom;
        };
        assertThatThrownBy(() -> Runs.run(backend, () -> blocking(failing))).isSameAs(boom);
    }

    @OnEveryBackend
    void cancellingNeverInterruptsTheBodyAndKeepsItsResult(Backend backend) {
        var result = new AtomicReference<String>();
        Runs.run(backend, () -> {
            var entered = new CompletableFuture<Boolean>();
            var cancelled = new CountDownLatch(1);
            Task task = go(() -> result.set(blocking(() -> {
                entered.complete(true);
                cancelled.await();
                return Thread.currentThread().isInterrupted() ? "interrupted" : "undisturbed";
            })));
            Weft.await(entered);
            task.cancel();
            cancelled.countDown();
            task.join();
        });
        assertThat(result).hasValue("undisturbed");
    }

    @Test
    void anOrdinaryThreadRunsABlockingBodyItself() {
        assertThat(blocking(Thread::currentThread)).isSameAs(Thread.currentThread());
    }

    @OnEveryBackend
    void awaitParksOnlyTheTaskAndGivesTheValue(Backend backend) {
        Runs.run(backend, () -> {
            var future = new CompletableFuture<String>();
            Task main = Task.current();
            go(() -> {
                awaitParked(main);
                future.complete("value");
            });
            assertThat(Weft.await(future.minimalCompletionStage())).isEqualTo("value");
            assertThat(Weft.await(future)).isEqualTo("value");
        });
    }

    @OnEveryBackend
    void awaitFailsLikeJoin(Backend backend) {
        var boom = new IOException("boom");
        Runs.run(backend, () -> {
            var failing = new CompletableFuture<String>();
            go(() -> failing.completeExceptionally(boom));
            assertThatThrownBy(() -> Weft.await(failing))
                    .isInstanceOf(CompletionException.class)
                    .cause()
                    .isSameAs(boom);
            var cancelled = new CompletableFuture<String>();
            go(() -> cancelled.cancel(false));
            assertThatThrownBy(() -> Weft.await(cancelled)).isInstanceOf(CancellationException.class);
        });
    }

    @OnEveryBackend
    void cancellingAnAwaitLeavesTheFutureAlone(Backend backend) {
        var future = new CompletableFuture<String>();
        Runs.run(backend, () -> awaitParked(go(() -> Weft.await(future))));
        assertThat(future).isNotDone();
    }

    @OnEveryBackend
    void aCancelledAwaitLeavesNothingOnTheFuture(Backend backend) {
        var longLived = new CompletableFuture<String>();
        Runs.run(backend, () -> Runs.awaitParked(Weft.go(() -> Weft.await(longLived))));
        assertThat(longLived.getNumberOfDependents()).isZero();
    }
}
