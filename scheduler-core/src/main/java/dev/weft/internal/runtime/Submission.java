package dev.weft.internal.runtime;

import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.spi.TaskOwner;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The future of a submitted task, which owns the task's failure and passes a cancel on to it.
 *
 * @param <T> the task's result
 */
public final class Submission<T extends @Nullable Object> extends CompletableFuture<T> {
    // cancel writes the result and then reads task; the spawner writes task and then reads the result.
    private volatile @Nullable TaskState task;

    private final TaskOwner owner = new TaskOwner() {
        @Override
        public boolean takeFailure(Task failed, Throwable failure) {
            // A future that was cancelled or timed out has no room for the failure, so the scheduler gets it.
            return completeExceptionally(failure);
        }

        @Override
        public void ended(Task ended) {
            task = null;
            if (!isDone()) cancel(false);
        }
    };

    private Submission() {}

    /** Spawns the body, and returns its future. */
    public static <T extends @Nullable Object> CompletableFuture<T> submit(
            SchedulerCore scheduler, ValueBody<T, ?> body) {
        Objects.requireNonNull(body, "the task's body is null");
        var future = new Submission<T>();
        Task spawned = scheduler.spawn(Waiter.ofCaller(), null, () -> future.deliver(body.call()), future.owner);
        future.task = TaskState.of(spawned);
        if (future.isCancelled()) future.cancel(false);
        return future;
    }

    private void deliver(T result) {
        complete(result);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        TaskState running = task;
        if (cancelled && running != null) running.cancel();
        return cancelled;
    }
}
