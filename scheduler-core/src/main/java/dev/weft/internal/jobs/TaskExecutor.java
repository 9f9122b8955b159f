package dev.weft.internal.jobs;

import dev.weft.Task;
import dev.weft.internal.calls.TaskCalls;
import dev.weft.internal.task.CancelBatch;
import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.JobOwner;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** An ExecutorService that runs each job as a task of one scheduler. Its life cycle concerns only its own jobs. */
public class TaskExecutor extends AbstractExecutorService {
    // Invariant: a job is in jobs from before its task exists until that has ended or been abandoned.
    // Whoever sets a job's taken flag first decides its fate: its task runs it, or shutdownNow returns it.
    // A job writes its task and then reads cancelled; cancelJobs does the reverse. So one of them cancels it.

    static final Operation AWAIT_TERMINATION = Operation.cancellable("awaitTermination");
    static final Operation CLOSE = Operation.cancellable("close");
    private static final Operation OUTLAST = Operation.uncancellable("close");

    final SchedulerCore scheduler;
    private final GuardState guard = GuardState.unnumbered("ExecutorService", this::describe);
    private final WaitQueue waiters = new WaitQueue(guard);
    private final Set<Entry> jobs = new LinkedHashSet<>(); // under guard
    private int closingJobs; // under guard: those that wait in close, and so must not be waited for there
    private volatile boolean refusing; // written under guard
    private volatile boolean cancelled;

    /** Makes an executor with no jobs. */
    public TaskExecutor(SchedulerCore scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public final void execute(Runnable job) {
        var entry = new Entry(Objects.requireNonNull(job, "the job is null"));
        if (!admit(entry)) throw rejection();
        try {
            scheduler.spawn(Waiter.ofCaller(), null, entry::run, entry);
        } catch (RuntimeException | Error e) {
            entry.leave();
            if (entry.take()) throw e;
        }
    }

    private boolean admit(Entry entry) {
        guard.lock();
        try {
            return !isShutdown() && jobs.add(entry);
        } finally {
            guard.unlock();
        }
    }

    RejectedExecutionException rejection() {
        return new RejectedExecutionException(
                "This executor was shut down and takes no more jobs. Make another with Weft.newExecutor().");
    }

    @Override
    protected final <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Callable<T> job) {
        return new ScopedFuture<>(job, scheduler);
    }

    @Override
    protected final <T extends @Nullable Object> RunnableFuture<T> newTaskFor(Runnable job, T result) {
        return newTaskFor(Executors.callable(job, result));
    }

    @Override
    public final <T extends @Nullable Object> T invokeAny(Collection<? extends Callable<T>> jobs)
            throws InterruptedException, ExecutionException {
        try {
            return invokeAny(jobs, Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("A wait without a limit timed out", e);
        }
    }

    /** The inherited one waits on a JDK queue, which stalls a carrier of continuations. */
    @Override
    public final <T extends @Nullable Object> T invokeAny(
            Collection<? extends Callable<T>> jobs, long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        List<ScopedFuture<T>> rivals =
                jobs.stream().map(job -> new ScopedFuture<T>(job, scheduler)).toList();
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
        change(() -> refusing = true);
    }

    @Override
    public final List<Runnable> shutdownNow() {
        refuseBeforeInterrupting();
        var neverRun = new ArrayList<Runnable>();
        for (Entry entry : jobs()) {
            if (entry.take()) neverRun.add(entry.job);
        }
        for (Runnable job : neverRun) {
            if (job instanceof Future<?> future) future.cancel(false);
        }
        cancelJobs(true);
        return neverRun;
    }

    void refuseBeforeInterrupting() {
        shutdown();
    }

    /** Cancels the jobs in one step. One that has yet to start will run cancelled. */
    void cancelJobs(boolean interrupting) {
        cancelled = true;
        CancelBatch.run(() -> {
            for (Entry entry : jobs()) {
                if (entry.task instanceof TaskState task) task.cancelUnlessDone(interrupting);
            }
        });
    }

    @Override
    public boolean isShutdown() {
        return refusing;
    }

    @Override
    public boolean isTerminated() {
        guard.lock();
        try {
            return isShutdown() && jobs.isEmpty();
        } finally {
            guard.unlock();
        }
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        if (isTerminated()) return true;
        try {
            Waiter caller = Waiter.ofCaller();
            caller.pass(AWAIT_TERMINATION, null);
            return awaitJobs(caller, AWAIT_TERMINATION, caller.clock().deadlineAfter(unit.toNanos(timeout)), false);
        } catch (CancellationException e) {
            throw TaskCalls.asInterruption(e);
        }
    }

    @Override
    public void close() {
        shutdown();
        Waiter caller = Waiter.ofCaller();
        boolean isOwnJob = jobs().stream().anyMatch(entry -> entry.task == caller);
        if (isOwnJob) change(() -> closingJobs++);
        try {
            awaitJobsToClose(caller, isOwnJob);
        } finally {
            if (isOwnJob) change(() -> closingJobs--);
        }
    }

    private void awaitJobsToClose(Waiter caller, boolean isOwnJob) {
        caller.pass(OUTLAST, null);
        // Code that has heard of its cancellation is cleaning up, and wants its jobs done.
        boolean cleaningUp = caller.cold().cancellation.isTold();
        try {
            awaitJobs(caller, cleaningUp ? OUTLAST : CLOSE, SchedulerClock.NEVER, isOwnJob);
        } catch (CancellationException e) {
            boolean interrupted = Thread.currentThread().isInterrupted();
            cancelJobs(interrupted);
            awaitJobs(caller, OUTLAST, SchedulerClock.NEVER, isOwnJob);
            // The flag, or else this exception, tells the caller that its jobs were cut short.
            if (!interrupted) throw e;
        }
    }

    /** Waits until it is shut down and has no jobs, or none but those in close. Returns false on timeout. */
    private boolean awaitJobs(Waiter caller, Operation operation, long deadline, boolean butClosers) {
        while (true) {
            WaitNode node;
            guard.lock();
            try {
                if (isShutdown() && jobs.size() <= (butClosers ? closingJobs : 0)) return true;
                node = caller.arm(operation);
                waiters.add(node);
            } finally {
                guard.unlock();
            }
            if (waiters.await(node, deadline) == Outcome.TIMED_OUT) return false;
        }
    }

    /** Makes a change under the guard, and wakes the waiters if it may concern them. */
    private void change(Runnable step) {
        WaitNode woken = null;
        guard.lock();
        try {
            step.run();
            if (isShutdown() && jobs.size() <= closingJobs) woken = waiters.claimAll(Outcome.RETRY);
        } finally {
            guard.unlock();
        }
        if (woken != null) woken.ready();
    }

    private List<Entry> jobs() {
        guard.lock();
        try {
            return List.copyOf(jobs);
        } finally {
            guard.unlock();
        }
    }

    private void describe(WaitDescription wait) {
        List<Entry> left = jobs();
        wait.detail(left.size() == 1 ? "1 job left" : left.size() + " jobs left");
        for (Entry entry : left) {
            if (entry.task instanceof TaskState task && task.waitingOn() != guard) wait.heldBy(task, "kept busy");
        }
    }

    private final class Entry implements JobOwner {
        final Runnable job;
        volatile @Nullable TaskState task;
        private final AtomicBoolean taken = new AtomicBoolean();

        Entry(Runnable job) {
            this.job = job;
        }

        boolean take() {
            return taken.compareAndSet(false, true);
        }

        void run() {
            var own = (TaskState) Waiter.ofCaller();
            task = own;
            if (!take()) return;
            if (cancelled) own.cancelUnlessDone();
            job.run();
        }

        void leave() {
            change(() -> jobs.remove(this));
        }

        /** A task can fail before it reaches its job, in a decorator's wrapper. The job's future must hear of that. */
        @Override
        public boolean takeFailure(Task failed, Throwable failure) {
            if (!(job instanceof ScopedFuture<?> future) || !take()) return false;
            future.abandon(failure);
            return !future.isCancelled();
        }

        @Override
        public void ended(Task ended) {
            if (take() && job instanceof Future<?> neverRun) neverRun.cancel(false);
            leave();
        }

        @Override
        public void abandoned(Throwable why) {
            if (job instanceof ScopedFuture<?> future) future.abandon(why);
            else if (job instanceof Future<?> future) future.cancel(false);
            leave();
        }
    }
}
