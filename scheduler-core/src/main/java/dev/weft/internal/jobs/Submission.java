package dev.weft.internal.jobs;

import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.internal.task.JobOwner;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The future of a submitted task, which owns the task's failure and passes a cancel on to it.
 *
 * @param <T> the task's result
 */
public final class Submission<T extends @Nullable Object> extends CompletableFuture<T> {
    // Nobody else has the future until task is set.
    private volatile @Nullable TaskState task;

    private volatile boolean stopsTask;
    private final JobOwner owner = new JobOwner() {
        @Override
        public boolean takeFailure(Task failed, Throwable failure) {
            // A future that was cancelled or timed out cannot hold the failure, so the scheduler gets it.
            return completeExceptionally(failure);
        }

        @Override
        public void ended(Task ended) {
            task = null;
            if (!isDone()) cancel(false);
        }

        @Override
        public void abandoned(Throwable why) {
            completeExceptionally(why);
        }
    };

    private Submission() {}

    /** Spawns the body, and returns its future. */
    public static <T extends @Nullable Object> CompletableFuture<T> submit(
            SchedulerCore scheduler, ValueBody<T, ?> body) {
        Objects.requireNonNull(body, "the task's body is null");
        var future = new Submission<T>();
        Task spawned = scheduler.spawn(Waiter.ofCaller(), null, () -> future.run(body), future.owner);
        future.task = TaskState.of(spawned);
        if (future.isDone()) future.task = null;
        return future;
    }

    private void run(ValueBody<T, ?> body) throws Exception {
        if (!isCancelled() || stopsTask) complete(body.call());
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (mayInterruptIfRunning) stopsTask = true;
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        TaskState running = task;
        if (cancelled && mayInterruptIfRunning && running != null) running.cancel();
        return cancelled;
    }
}
