package dev.weft.internal.task;

import dev.weft.Task;
import dev.weft.TaskFailedException;
import dev.weft.internal.util.Log;
import dev.weft.internal.util.MemoryReserve;
import dev.weft.internal.util.Suppression;
import dev.weft.internal.util.Text;
import dev.weft.internal.util.TinyLock;
import dev.weft.spi.TaskOwner;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes each failure to its owner, and keeps those that end the run. None is ever dropped. */
public final class FailureRouter {
    private final SchedulerCore scheduler;
    private final TinyLock lock = Waiter.newLock();
    private final List<Throwable> fatal = new ArrayList<>(); // under lock, oldest first
    private boolean taken; // under lock

    private volatile @Nullable Consumer<Throwable> witnessOfJobs;

    FailureRouter(SchedulerCore scheduler) {
        this.scheduler = scheduler;
    }

    /** Has someone besides the log hear of each job that fails with no owner and no handler. */
    public void alsoTellOfJobs(Consumer<Throwable> witness) {
        witnessOfJobs = witness;
    }

    /** In the failed task. */
    void route(TaskState task, @Nullable TaskOwner owner, Throwable failure) {
        scheduler.tally.failures.incrementAndGet();
        addHint(failure);
        try {
            if (owner != null && owner.takeFailure(task.handle, failure)) return;
            BiConsumer<Task, Throwable> handler = scheduler.settings.onFailure();
            if (handler != null) {
                // Shielded, or the handler of a cancelled task could not even wait to report the failure.
                task.uncancellable(() -> handler.accept(task.handle, failure));
                return;
            }
            // A test must not pass while its jobs fail.
            if (owner instanceof JobOwner && !scheduler.isSimulated()) {
                Log.error("A job failed in " + task + " of " + scheduler + ", which runs on", failure);
                if (witnessOfJobs instanceof Consumer<Throwable> witness) witness.accept(failure);
                return;
            }
        } catch (Throwable broken) {
            endRun(task, failure);
            endRun(task, broken);
            return;
        }
        endRun(task, failure);
    }

    /** Ends the run for a task's failure, which the caller of run cannot have declared if it is checked. */
    public void endRun(TaskState task, Throwable failure) {
        if (failure instanceof RuntimeException || failure instanceof Error) endRun(failure);
        else endRun(new TaskFailedException(task.name(), task + " failed: " + Text.describe(failure), failure));
    }

    public void endRun(Throwable failure) {
        MemoryReserve.releaseAfter(failure);
        boolean late;
        boolean first;
        lock.lock();
        try {
            late = taken;
            first = fatal.isEmpty();
            if (!late) fatal.add(failure);
        } finally {
            lock.unlock();
        }
        if (late) {
            Log.error("A task failed after " + scheduler + " had ended", failure);
        } else if (first
                && !scheduler.hasMain()
                && !scheduler.lifecycle.isStopping()
                && !scheduler.lifecycle.isDeadlocked()) {
            // Nobody is waiting for this scheduler, and a service must not stop in silence.
            Log.error(scheduler + " is shutting down after a failure. To carry on instead, set onFailure.", failure);
        }
        scheduler.lifecycle.stop();
    }

    /** Returns the failure that is ending the run, or null. */
    public @Nullable Throwable first() {
        lock.lock();
        try {
            return fatal.isEmpty() ? null : fatal.getFirst();
        } finally {
            lock.unlock();
        }
    }

    /** Returns the first failure with the later ones suppressed on it, to the first caller only; otherwise null. */
    public @Nullable Throwable take() {
        lock.lock();
        try {
            if (taken) return null;
            taken = true;
        } finally {
            lock.unlock();
        }
        return fatal.isEmpty() ? null : Suppression.combine(fatal);
    }

    /** {@code group.wait()} compiles, and the JDK's message for it does not help. */
    private static void addHint(Throwable failure) {
        if (!(failure instanceof IllegalMonitorStateException) || Suppression.isShared(failure)) return;
        StackTraceElement[] stack = failure.getStackTrace();
        if (stack.length > 0
                && stack[0].getClassName().equals("java.lang.Object")
                && stack[0].getMethodName().startsWith("wait")) {
            var hint = new IllegalStateException("Hint: wait() is Object.wait. A WaitGroup or a Cond has await().");
            hint.setStackTrace(new StackTraceElement[0]);
            failure.addSuppressed(hint);
        }
    }
}
