package dev.weft;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static dev.weft.testing.Runs.awaitParked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The ways out of a task: work on another thread, and someone else's future. */
class BlockingAndAwaitTest {
    private static final int MOST_THREADS = 64;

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
    void cancellingInterruptsTheBodyAndStillWaitsForItsResult(Backend backend) {
        var result = new AtomicReference<Throwable>();
        Runs.run(backend, () -> {
            var entered = new CompletableFuture<Boolean>();
            Task task = go(() -> result.set(blocking(() -> {
                entered.complete(true);
                return catchThrowable(new CountDownLatch(1)::await);
            })));
            Weft.await(entered);
            task.cancel();
            task.join();
            assertThat(blocking(() -> Thread.currentThread().isInterrupted())).isFalse();
        });
        assertThat(result.get()).isInstanceOf(InterruptedException.class);
    }

    @OnEveryBackend
    void itsThreadsAreBoundedAndAQueuedCallCanBeWithdrawn(Backend backend) {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        var ran = new AtomicInteger();
        var gate = new CountDownLatch(1);
        Runs.run(backend, () -> {
            Body<InterruptedException> call = () -> blocking(() -> {
                threads.add(Thread.currentThread());
                ran.incrementAndGet();
                gate.await();
            });
            List<Task> callers =
                    Stream.generate(() -> go(call)).limit(MOST_THREADS + 10).toList();
            while (ran.get() < MOST_THREADS) yieldNow();
            Task withdrawn = go(call);
            awaitParked(withdrawn);
            withdrawn.cancel();
            withdrawn.join();
            gate.countDown();
            callers.forEach(Task::join);
        });
        assertThat(ran).hasValue(MOST_THREADS + 10);
        assertThat(threads).hasSize(MOST_THREADS);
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
