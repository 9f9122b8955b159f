package dev.weft.spi;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.util.Suppression;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Hears how the tasks that it spawned end. Both methods run in the ending task, and should not block. */
public interface TaskOwner {
    /**
     * Spawns an owned task on the caller's scheduler. Never switches. If this throws, there is no task and the owner
     * hears nothing.
     *
     * @param name null for a numbered name
     * @throws IllegalStateException outside a task
     */
    static Task go(TaskOwner owner, @Nullable String name, Body<?> body) {
        return TaskState.spawnFromCaller(name, body, Objects.requireNonNull(owner, "the task's owner is null"));
    }

    /**
     * Returns the first of the failures that an owner took, with the others suppressed on it. If the first is {@linkplain
     * #markShared shared}, or ignores suppression as a {@link StackOverflowError} does, the others are logged. Never
     * switches.
     *
     * @throws IllegalArgumentException if there is none
     */
    static Throwable combine(List<? extends Throwable> failures) {
        if (failures.isEmpty()) throw new IllegalArgumentException("there is no failure to combine: pass one or more");
        return Suppression.combine(failures);
    }

    /**
     * Says that several callers may be given this very exception. Weft then suppresses nothing on it, so that no caller
     * sees another's failures. Call it before the first of them can throw it, with no guard held. Never switches.
     */
    static void markShared(Throwable failure) {
        Suppression.markShared(Objects.requireNonNull(failure, "the exception to mark as shared is null"));
    }

    /**
     * Offers a task's failure. A cancelled task's clean exit is none.
     *
     * @return true to take it; false to leave it to the scheduler, which ends the run unless it has a handler
     */
    default boolean takeFailure(Task task, Throwable failure) {
        return false;
    }

    /** Says that a task has ended. Its failure has been dealt with, and it has not yet been joined. */
    void ended(Task task);
}
