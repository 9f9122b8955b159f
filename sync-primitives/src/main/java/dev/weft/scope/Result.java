package dev.weft.scope;

import dev.weft.Task;
import dev.weft.chan.Case;
import dev.weft.chan.Select;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * The value that a member of a {@link Group} will return. It stays readable after the group has ended.
 *
 * @param <T> the type of the value
 */
public final class Result<T extends @Nullable Object> {
    private final Task task;
    private final Returned<T> returned;

    Result(Task task, Returned<T> returned) {
        this.task = task;
        this.returned = returned;
    }

    /**
     * Waits for the member to end, and returns its value. May switch; cancelling the caller leaves the member alone.
     *
     * @throws CancellationException also if the member ended without a value. If it failed, the group throws that
     */
    public T await() {
        task.join();
        return returned.orCancelled(task, "it was cancelled, or it failed and its group throws that failure");
    }

    /** Returns a new select case that is ready once the member has ended. Never switches. */
    public Case awaiting() {
        return Select.joining(task);
    }

    /** Returns the member's task. */
    public Task task() {
        return task;
    }
}
