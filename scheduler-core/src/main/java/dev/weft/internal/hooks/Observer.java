package dev.weft.internal.hooks;

import dev.weft.Task;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import org.jspecify.annotations.Nullable;

/**
 * Hears what a scheduler's tasks do. Each call comes on the thread where the thing happens, with no guard held, so
 * calls are concurrent in threads mode and around outside wake-ups. None may throw, switch or use a primitive.
 */
public interface Observer {
    /** A task was spawned. Called in the spawner, before the task can run. */
    default void spawned(Task task, SchedulerWaiter spawner) {}

    /** A task is about to run its body. */
    default void started(Task task) {}

    /** A task has passed an operation's checkpoint. The guard is null for a select, a sleep and a yield. */
    default void operation(Task task, Operation operation, @Nullable Guard guard) {}

    /** An operation is about to throw in a cancelled task, without having waited. */
    default void refused(Task task, Operation operation, @Nullable Guard guard) {}

    /** A task is about to wait. The guard is null for a select and a sleep. */
    default void parking(Task task, Operation operation, @Nullable Guard guard) {}

    /**
     * A task's wait is being ended. Called in the waker, which is no task when a deadline or a shutdown wakes it. Never
     * called in threads mode.
     */
    default void readied(Task task, SchedulerWaiter waker) {}

    /**
     * Like {@link #readied}, in threads mode only. It passes the waiter, since reading its handle would miss the cache.
     */
    default void woken(SchedulerWaiter task, SchedulerWaiter waker) {}

    /** A task is back from a wait. An aborted wait counts as cancelled. */
    default void unparked(Task task, Outcome outcome) {}

    /** The carrier is about to run a task. Never called in threads mode. */
    default void switchedIn(Task task) {}

    /** A task has left the carrier: it parked, yielded, ended, or waits in the JDK. Never called in threads mode. */
    default void switchedOut(Task task) {}

    /** A task that left the carrier to wait in the JDK can run again. Never called in threads mode. */
    default void jdkWaitEnded(Task task) {}

    /** A task's body has ended, with a failure or without. */
    default void ended(Task task, @Nullable Throwable failure) {}
}
