package dev.weft.internal.snapshot;

import dev.weft.diagnostics.TaskInfo.State;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.OutsideWaiter;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Someone who can wait and hold locks: a task of any scheduler, or else an ordinary thread. */
public record Party(@Nullable TaskState task, @Nullable Thread ordinary) {
    public static Party of(Waiter waiter) {
        return waiter instanceof TaskState task ? new Party(task, null) : new Party(null, waiter.thread());
    }

    /** Returns the thread that shows its JDK waits. A bare continuation has one only while it keeps the carrier. */
    public @Nullable Thread thread() {
        if (task == null) return ordinary;
        if (task.thread() != null) return task.thread();
        Carrier carrier = task.core().dispatcher.carrier;
        return carrier.running() == task ? carrier : null;
    }

    /** Returns its waiter, which for an ordinary thread is known only while that is parked on a primitive. */
    @Nullable
    Waiter waiter() {
        if (task != null) return task;
        return LockSupport.getBlocker(Objects.requireNonNull(ordinary)) instanceof OutsideWaiter own ? own : null;
    }

    /** Returns what it is doing, which is a guess unless the caller is on its carrier. */
    State state() {
        if (task != null) return task.observedState();
        if (waiter() instanceof Waiter own) return own.isUnclaimed() ? State.PARKED : State.RUNNING;
        return Objects.requireNonNull(ordinary).getState() == Thread.State.RUNNABLE ? State.RUNNING : State.IN_JDK_WAIT;
    }

    boolean hasEnded() {
        if (task == null) return !Objects.requireNonNull(ordinary).isAlive();
        return task.isDone();
    }

    // Written out, since a record's generated methods are slow until compiled, and a Thread subclass may override its
    // own.
    @Override
    @SuppressWarnings("ReferenceEquality")
    public boolean equals(@Nullable Object other) {
        return other instanceof Party that && task == that.task && ordinary == that.ordinary;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(task != null ? task : ordinary);
    }

    /** Returns it as the reports of another scheduler show it. */
    @Override
    public String toString() {
        return task != null ? task + " of " + task.core() : OutsideWaiter.label(Objects.requireNonNull(ordinary));
    }
}
