package dev.weft.internal.jobs;

import dev.weft.internal.calls.TaskCalls;
import dev.weft.internal.launch.Termination;
import dev.weft.internal.task.CancelBatch;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.Waiter;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * A scheduler as an ExecutorService, whose shutdown is the scheduler's. One of the scheduler's own tasks can never see
 * that end, so for it the view has terminated once the jobs have.
 */
public final class ExecutorView extends TaskExecutor {
    /** Makes the view. */
    public ExecutorView(SchedulerCore scheduler) {
        super(scheduler);
    }

    @Override
    RejectedExecutionException rejection() {
        return scheduler.rejection();
    }

    @Override
    public void shutdown() {
        scheduler.lifecycle.drain();
        super.shutdown();
    }

    /**
     * Unlike shutdown it does not drain the scheduler, or idle jobs could be judged a deadlock before they are
     * cancelled.
     */
    @Override
    void refuseBeforeInterrupting() {
        super.shutdown();
    }

    @Override
    void cancelJobs(boolean interrupting) {
        CancelBatch.run(() -> {
            scheduler.lifecycle.stop();
            super.cancelJobs(interrupting);
        });
    }

    @Override
    public boolean isShutdown() {
        return super.isShutdown() || !scheduler.lifecycle.isOpen();
    }

    @Override
    public boolean isTerminated() {
        return isCallerItsTask() ? super.isTerminated() : scheduler.lifecycle.isFinished();
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
        if (isCallerItsTask() || isTerminated()) return super.awaitTermination(timeout, unit);
        try {
            Waiter caller = Waiter.ofCaller();
            caller.pass(AWAIT_TERMINATION, null);
            long deadline = caller.clock().deadlineAfter(unit.toNanos(timeout));
            return scheduler.lifecycle.end().await(caller, AWAIT_TERMINATION, deadline);
        } catch (CancellationException e) {
            throw TaskCalls.asInterruption(e);
        }
    }

    /** Waits for the tasks, as the JDK's contract says, and then throws an unowned failure as the scheduler does. */
    @Override
    public void close() {
        if (isCallerItsTask()) {
            super.close();
            return;
        }
        shutdown();
        Waiter caller = Waiter.ofCaller();
        boolean cleaningUp = caller.cold().cancellation.isTold();
        Termination.awaitEnd(scheduler, () -> cancelJobs(true));
        // The caller's cancellation stopped the jobs, which must not pass for their having finished.
        if (!cleaningUp && scheduler.lifecycle.isStopping()) caller.throwIfCancelled(CLOSE, null);
    }

    private boolean isCallerItsTask() {
        return Waiter.ofCaller().scheduler == scheduler;
    }
}
