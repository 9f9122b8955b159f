package dev.weft.internal.runtime;

import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A FutureTask that is safe among tasks: it cancels its job through a scope, where an interrupt could hit the carrier
 * that all tasks share, and waiting for it parks only the task.
 *
 * @param <T> the job's result
 */
final class ScopedFuture<T extends @Nullable Object> extends FutureTask<T> {
    private static final Operation GET = Operation.cancellable("get");

    private final Latch done = Latch.external("Future");
    private volatile @Nullable Scope running;

    ScopedFuture(Callable<T> job) {
        super(job);
    }

    @Override
    public void run() {
        try (Scope scope = Scope.openUntil(SchedulerClock.NEVER)) {
            running = scope;
            super.run();
        } finally {
            running = null;
        }
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!super.cancel(false)) return false;
        Scope scope = running;
        if (mayInterruptIfRunning && scope != null) scope.cancel();
        return true;
    }

    @Override
    protected void done() {
        done.open();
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
            throw Waits.asInterruption(e);
        }
    }
}
