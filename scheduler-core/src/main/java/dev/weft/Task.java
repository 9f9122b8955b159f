package dev.weft;

import dev.weft.internal.task.TaskHandle;
import dev.weft.internal.task.TaskState;
import java.time.Duration;
import java.util.Objects;

/** A running body, like a goroutine. Its methods work from any task or thread, and only the joins may switch. */
public sealed class Task permits TaskHandle {
    /** For the scheduler's own subclass. */
    protected Task() {}

    private TaskState state() {
        return TaskState.of(this);
    }

    /**
     * Returns the calling task.
     *
     * @throws IllegalStateException outside a task
     */
    public static Task current() {
        return TaskState.ofCaller("Task.current").handle();
    }

    /** Returns a number that no other task of its scheduler has. */
    public long id() {
        return state().id();
    }

    /** Returns the name it was spawned with, or one like {@code task#7}. */
    public String name() {
        return state().name();
    }

    /** Returns whether its body has ended, finally blocks and all. */
    public boolean isDone() {
        return state().isDone();
    }

    /** Returns whether it was cancelled before it ended. */
    public boolean isCancelled() {
        return state().reportsCancelled();
    }

    /**
     * Asks it to stop. From now on each of its cancellable waits throws {@link
     * java.util.concurrent.CancellationException}, except one that has already been handed its value or lock. If it is
     * in an interruptible wait of the JDK's, or comes to one first, an interrupt ends that one wait, and closes the socket
     * if it was for one. It is interrupted nowhere else, and never on the {@code continuation} backend. A task cancelled
     * before it starts still runs its body. Cancelling again, or after the end, does nothing.
     */
    public void cancel() {
        state().cancel();
    }

    /**
     * Waits until it has ended, and never rethrows its failure. Everything it did happens-before the return. May
     * switch; cancelling the caller leaves this task alone.
     *
     * @throws IllegalStateException if a task joins itself
     * @throws DeadlockException if the task can never end because its scheduler's carrier is deadlocked
     */
    public void join() {
        state().join(null);
    }

    /** Like {@link #join}, but returns false if the task has not ended within the limit. */
    public boolean joinWithin(Duration limit) {
        return state().join(Objects.requireNonNull(limit, "the limit is null: use join() to wait without one"));
    }

    @Override
    public String toString() {
        return state().toString();
    }
}
