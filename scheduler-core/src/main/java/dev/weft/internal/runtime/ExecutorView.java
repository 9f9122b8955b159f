package dev.weft.internal.runtime;

import dev.weft.spi.Operation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A scheduler as an ExecutorService. Shutting it down shuts down the scheduler. */
public final class ExecutorView extends AbstractExecutorService {
    // Whoever empties a job's slot decides: its task runs it, or shutdownNow returns it.
    private static final Operation AWAIT_TERMINATION = Operation.cancellable("awaitTermination");

    private final SchedulerCore scheduler;
    private final Queue<AtomicReference<@Nullable Runnable>> unstarted = new ConcurrentLinkedQueue<>();

    /** Makes the view. */
    public ExecutorView(SchedulerCore scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public void execute(Runnable job) {
        var slot = new AtomicReference<@Nullable Runnable>(Objects.requireNonNull(job, "the job is null"));
        // The scheduler's own tasks may spawn until its end, but an ExecutorService refuses everyone alike.
        if (isShutdown()) throw scheduler.rejection();
        unstarted.add(slot);
        try {
            scheduler.spawn(Waiter.ofCaller(), null, () -> run(slot), null);
        } catch (RejectedExecutionException | IllegalStateException e) {
            if (take(slot) != null) throw e;
        }
    }

    private void run(AtomicReference<@Nullable Runnable> slot) {
        Runnable job = take(slot);
        if (job != null) job.run();
    }

    private @Nullable Runnable take(AtomicReference<@Nullable Runnable> slot) {
        Runnable job = slot.getAndSet(null);
        // Jobs start in about the order they came, so this finds the slot near the head.
        if (job != null) unstarted.remove(slot);
        return job;
    }

    @Override
    protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Callable<T> job) {
        return new ScopedFuture<>(job);
    }

    @Override
    protected <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Runnable job, T result) {
        return new ScopedFuture<>(Executors.callable(job, result));
    }

    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> jobs)
            throws InterruptedException, ExecutionException {
        try {
            return invokeAny(jobs, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("A wait without a limit timed out", e);
        }
    }

    /** The inherited one waits on a JDK queue, which stalls a carrier of continuations. */
    @Override
    public <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> jobs, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        List<ScopedFuture<T>> rivals = jobs.stream().map(ScopedFuture<T>::new).toList();
        Future<T> first = ScopedFuture.firstSuccessOf(rivals);
        try {
            rivals.forEach(this::execute);
            return first.get(timeout, unit);
        } finally {
            for (Future<T> rival : rivals) rival.cancel(true);
        }
    }

    @Override
    public void shutdown() {
        scheduler.shutdown.drain();
    }

    @Override
    public List<Runnable> shutdownNow() {
        // No shutdown() first: that would have the idle workers judged a deadlock before they are cancelled.
        var neverRun = new ArrayList<Runnable>();
        for (AtomicReference<@Nullable Runnable> slot : unstarted) {
            if (take(slot) instanceof Runnable job) neverRun.add(job);
        }
        scheduler.shutdown.stop();
        return neverRun;
    }

    @Override
    public boolean isShutdown() {
        return !scheduler.shutdown.isOpen();
    }

    @Override
    public boolean isTerminated() {
        return scheduler.shutdown.isFinished();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        if (isTerminated()) return true;
        try {
            Waiter caller = Waiter.ofCaller();
            caller.pass(AWAIT_TERMINATION, null);
            long deadline = caller.clock().deadlineAfter(unit.toNanos(timeout));
            return scheduler.shutdown.end().await(caller, AWAIT_TERMINATION, deadline);
        } catch (CancellationException e) {
            throw Waits.asInterruption(e);
        }
    }

    /** Waits for the tasks, as the JDK's contract says, and then throws an unowned failure as the scheduler does. */
    @Override
    public void close() {
        shutdown();
        if (Waiter.ofCaller().scheduler == scheduler) return;
        scheduler.dispatcher.unleash();
        scheduler.awaitEnd(this::shutdownNow);
    }
}
