package dev.weft.internal.task;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitNode;
import org.jspecify.annotations.Nullable;

/** A join, as a select sees it. The latch exists before the task's stage is read, so the end is never missed. */
record TaskEnd(TaskState task, Latch joiners, Operation operation) implements Selectable {
    @Override
    public Guard guard() {
        return joiners.guard;
    }

    /** This is the one call made with no guard held, so it is where a join's DeadlockException is thrown. */
    @Override
    public boolean mayBeReady() {
        if (!task.isDone()) task.core().lifecycle.throwIfDeadlocked();
        return task.hasReleasedJoiners();
    }

    /**
     * Returns CLOSED if a shutdown cut the task short. That makes the select check its own cancellation, as a join
     * does.
     */
    @Override
    public @Nullable Outcome tryNow(WaitNode node) {
        if (!task.hasReleasedJoiners()) return null;
        return task.wasCancelledByShutdown() ? Outcome.CLOSED : Outcome.WOKEN;
    }

    @Override
    public void enqueue(WaitNode node) {
        joiners.waiters.add(node);
    }

    @Override
    public void withdraw(WaitNode node) {
        joiners.waiters.remove(node);
    }

    /** A deadlock that was found since {@link #mayBeReady} has woken the joiners already, so the select must not park. */
    @Override
    public long deadline(SchedulerClock clock) {
        return task.core().lifecycle.isDeadlocked() ? SchedulerClock.PAST : SchedulerClock.NEVER;
    }
}
