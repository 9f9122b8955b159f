package dev.weft.internal.jobs;

import dev.weft.internal.calls.TaskCalls;
import dev.weft.internal.task.CancelRegion;
import dev.weft.internal.task.CleanExits;
import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.Latch;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.Unchecked;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.WaitDescription;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A FutureTask that is safe among tasks. It cancels its job through a region, since a plain interrupt could hit the
 * carrier that all tasks share. Waiting for it parks only the task.
 *
 * @param <T> the job's result
 */
final class ScopedFuture<T extends @Nullable Object> extends FutureTask<T> {
    private static final Operation GET = Operation.cancellable("get");

    private final Latch done = new Latch(GuardState.unnumbered("Future", this::describe));
    private final @Nullable SchedulerCore scheduler;
    private volatile @Nullable Waiter runner;
    private @Nullable Throwable lateFailure; // the runner's own
    private volatile @Nullable CancelRegion running;
    private volatile @Nullable Runnable whenDone;

    /** The scheduler is the one whose task will run the job, if any. */
    ScopedFuture(Callable<T> job, @Nullable SchedulerCore scheduler) {
        super(job);
        this.scheduler = scheduler;
    }

    /** Returns a future for the first result of jobs that have not started, or for the last failure if all fail. */
    static <T extends @Nullable Object> Future<T> firstSuccessOf(List<ScopedFuture<T>> rivals) {
        if (rivals.isEmpty()) throw new IllegalArgumentException("invokeAny needs at least one job");
        var first = new ScopedFuture<T>(
                () -> {
                    throw new AssertionError("Its rivals complete it");
                },
                rivals.getFirst().scheduler);
        var left = new AtomicInteger(rivals.size());
        for (ScopedFuture<T> rival : rivals) {
            rival.whenDone = () -> {
                if (rival.state() == State.SUCCESS) first.set(rival.resultNow());
                else if (left.decrementAndGet() == 0)
                    first.setException(rival.isCancelled() ? new CancellationException() : rival.exceptionNow());
            };
        }
        return first;
    }

    @Override
    public void run() {
        try (CancelRegion region = CancelRegion.openPlain()) {
            running = region;
            runner = Waiter.ofCaller();
            super.run();
        } finally {
            running = null;
            runner = null;
        }
        Throwable unheard = lateFailure;
        lateFailure = null;
        if (unheard != null) throw Unchecked.<RuntimeException>rethrow(unheard);
    }

    /** A cancelled future cannot hold a failure, so {@link #run} throws it to the task instead. */
    @Override
    protected void setException(Throwable thrown) {
        super.setException(thrown);
        if (runner != Waiter.ofCaller()) return;
        Throwable failure = Waiter.ofCaller().seesCancellation(false) ? CleanExits.failureIn(thrown) : thrown;
        if (isCancelled()) lateFailure = failure;
        else if (failure != null && scheduler != null) scheduler.tally.failures.incrementAndGet();
    }

    void abandon(Throwable why) {
        super.setException(why);
    }

    private void describe(WaitDescription wait) {
        if (runner instanceof Waiter task) wait.heldBy(task, "computed");
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!super.cancel(false)) return false;
        CancelRegion region = running;
        if (mayInterruptIfRunning && region != null) region.cancelAndInterrupt();
        return true;
    }

    @Override
    protected void done() {
        done.open();
        if (whenDone instanceof Runnable next) next.run();
    }

    @Override
    public T get() throws InterruptedException, ExecutionException {
        if (!isDone()) await(Long.MAX_VALUE);
        return super.get();
    }

    @Override
    public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        long nanos = unit.toNanos(timeout);
        if (!isDone() && !await(nanos)) throw new TimeoutException();
        return super.get();
    }

    private boolean await(long nanos) throws InterruptedException {
        try {
            Waiter caller = Waiter.ofCaller();
            caller.pass(GET, null);
            return done.await(
                    caller,
                    GET,
                    nanos <= 0 ? SchedulerClock.PAST : caller.clock().deadlineAfter(nanos));
        } catch (CancellationException e) {
            throw TaskCalls.asInterruption(e);
        }
    }
}
