package dev.weft.internal.jobs;

import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.internal.calls.TaskCalls;
import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.JobOwner;
import dev.weft.internal.task.Latch;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The future of a submitted task, which owns the task's failure and passes a cancel on to it.
 *
 * @param <T> the task's result
 */
public final class Submission<T extends @Nullable Object> extends CompletableFuture<T> {
    // Nobody else has the future until task is set.

    private static final Operation GET = Operation.cancellable("get");
    private static final Operation JOIN = Operation.uncancellable("join");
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

    private final boolean simulated;

    private Submission(boolean simulated) {
        this.simulated = simulated;
    }

    /** Spawns the body, and returns its future. */
    public static <T extends @Nullable Object> CompletableFuture<T> submit(
            SchedulerCore scheduler, ValueBody<T, ?> body) {
        Objects.requireNonNull(body, "the task's body is null");
        var future = new Submission<T>(scheduler.dispatcher.simulatesJdkWaits());
        Task spawned = scheduler.spawn(Waiter.ofCaller(), null, () -> future.run(body), future.owner);
        future.task = TaskState.of(spawned);
        if (future.isDone()) future.task = null;
        return future;
    }

    private void run(ValueBody<T, ?> body) throws Exception {
        if (!isCancelled() || stopsTask) complete(body.call());
    }

    // A simulation cannot tell who will complete a future, and so lets no time pass while a task waits for one. Here
    // it is a task, so the wait is made a Weft wait.

    @Override
    public T get() throws InterruptedException, ExecutionException {
        if (needsWeftWait()) awaitInterruptibly(SchedulerClock.NEVER);
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        if (needsWeftWait() && !awaitInterruptibly(Waiter.ofCaller().clock().deadlineAfter(unit.toNanos(timeout)))) {
            throw new TimeoutException();
        }
        return super.get(timeout, unit);
    }

    @Override
    public T join() {
        if (needsWeftWait()) await(JOIN, SchedulerClock.NEVER);
        return super.join();
    }

    private boolean needsWeftWait() {
        return simulated
                && !isDone()
                && task instanceof TaskState running
                && Waiter.ofCaller().scheduler == running.scheduler;
    }

    private boolean awaitInterruptibly(long deadline) throws InterruptedException {
        try {
            return await(GET, deadline);
        } catch (CancellationException e) {
            throw TaskCalls.asInterruption(e);
        }
    }

    private boolean await(Operation operation, long deadline) {
        var done = new Latch(GuardState.unnumbered("Future", wait -> {
            if (task instanceof TaskState running) wait.heldBy(running, "computed");
        }));
        var _ = whenComplete((_, _) -> done.open());
        Waiter caller = Waiter.ofCaller();
        caller.pass(operation, null);
        return done.await(caller, operation, deadline);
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
