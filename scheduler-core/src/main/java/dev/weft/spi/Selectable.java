package dev.weft.spi;

import dev.weft.Task;
import dev.weft.internal.task.TaskState;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One operation of a primitive, in the form that a select needs. The select calls {@link #tryNow}, {@link #enqueue},
 * {@link #withdraw} and {@link #deadline} with the guard held, and passes the same node each time. None may switch.
 *
 * <p>A waker completes a queued case as it would any waiter, through {@link WaitQueue#claim}. {@link Outcome#RETRY}
 * makes the select start again instead of choosing the case.
 */
public interface Selectable {
    /** Returns {@link Task#join} in this form. Never switches. */
    static Selectable joining(Task task) {
        return TaskState.of(Objects.requireNonNull(task, "the task to join is null"))
                .joining();
    }

    /** Returns the primitive's guard, the same one every time. */
    Guard guard();

    /** Returns what this case does, for reports. */
    Operation operation();

    /**
     * A hint that saves taking the guard, read without it. It may be wrong while another thread changes the primitive,
     * but otherwise must be true whenever {@link #tryNow} would succeed.
     */
    default boolean mayBeReady() {
        return true;
    }

    /**
     * Completes the operation if that needs no waiting. A value comes and goes through the node's slot, and a waiter
     * that this claims goes to {@link WaitNode#readyLater}.
     *
     * @return {@link Outcome#WOKEN} or {@link Outcome#CLOSED} if the case is chosen; null if it is not ready
     */
    @Nullable
    Outcome tryNow(WaitNode node);

    /** Queues the node, whose waiter is armed. */
    void enqueue(WaitNode node);

    /** Unlinks the node, if it is still queued. */
    void withdraw(WaitNode node);

    /**
     * Returns when time alone will make this case ready, or {@link SchedulerClock#NEVER}. The select tries again then.
     *
     * @param clock the waiter's clock, which the result must be on
     */
    default long deadline(SchedulerClock clock) {
        return SchedulerClock.NEVER;
    }
}
