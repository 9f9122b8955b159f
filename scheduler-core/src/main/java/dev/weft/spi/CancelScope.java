package dev.weft.spi;

import dev.weft.Task;
import dev.weft.internal.calls.TaskCalls;
import dev.weft.internal.task.CancelBatch;
import dev.weft.internal.task.CancelRegion;
import dev.weft.internal.task.CleanExits;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A region of one task or thread that can be cancelled without cancelling what surrounds it. Inside a cancelled scope
 * every cancellable wait throws, as after {@link Task#cancel}. Scopes nest, and closing one clears
 * only its own cancellation. No method here is a switch point.
 */
public abstract sealed class CancelScope implements AutoCloseable permits CancelRegion {
    /** For the scheduler's own subclass. */
    protected CancelScope() {}

    /** Opens a scope around what the caller does next. Close it with try-with-resources. */
    public static CancelScope open() {
        return CancelRegion.openPlain();
    }

    /**
     * Like {@link #open()}, for a scope that users of a primitive can cancel. If that primitive is shared, a
     * wait that the cancellation would end is no deadlock.
     *
     * @param deadline when it cancels itself, on the caller's clock, or {@link SchedulerClock#NEVER}. Until then it
     *     holds off a deadlock.
     */
    public static CancelScope open(long deadline, Guard canceller) {
        return CancelRegion.openUntil(
                deadline, Objects.requireNonNull(canceller, "the guard is null: pass that of the primitive"));
    }

    /**
     * Sorts out what the caller's cancelled code threw; call it before the scope closes. The cancellation itself, or the
     * exception of the JDK wait that it ended, is no failure, also when wrapped. Whatever else was suppressed on it is.
     *
     * @return the real failure, or null for a clean exit
     */
    public static @Nullable Throwable failureIn(Throwable thrown) {
        return CleanExits.failureIn(thrown);
    }

    /**
     * Throws if the operation is cancellable and the caller has been cancelled since its checkpoint. Call it, with no
     * guard held, before reporting without a wait that others have finished: they may only have been cancelled too.
     */
    public static void throwIfCancelled(Operation operation, Guard guard) {
        Waiter.ofCaller().throwIfCancelled(operation, guard);
    }

    /**
     * Turns the caller's cancellation into what an interruptible method of the JDK throws, and clears the interrupt flag
     * as those do. If the catcher sets the flag again, that ends with the cancelled scope.
     */
    public static InterruptedException asInterruption(CancellationException cancellation) {
        return TaskCalls.asInterruption(Objects.requireNonNull(cancellation, "the cancellation is null"));
    }

    /** Returns whether the first to cancel a task was its scheduler's shutdown. */
    public static boolean wasShutDown(Task task) {
        return TaskState.of(task).wasCancelledByShutdown();
    }

    /**
     * Runs code that cancels several scopes or tasks, and wakes none of them until all are cancelled. So a task that
     * was waiting sees its own cancellation, and not what another's cleanup did. The code must not block.
     */
    public static void together(Runnable cancellations) {
        CancelBatch.run(Objects.requireNonNull(cancellations, "the code that cancels is null"));
    }

    /** Cancels the region, from any thread, with no guard held. Does nothing the second time, or once closed. */
    public abstract void cancel();

    /**
     * Has an action run once, when this scope or the code around it is cancelled, whatever its owner is doing then. It
     * runs in the canceller with no guard held, or in this call if that has happened already. It must not block, and
     * may cancel other things: actions that this sets off run after it, and not inside it.
     *
     * @throws IllegalStateException unless this is the caller's innermost scope and has no action yet
     */
    public abstract void onCancel(Runnable action);

    /** Returns whether this scope itself was cancelled, by {@link #cancel} or its deadline, before it closed. */
    public abstract boolean isCancelled();

    /** Returns whether the code around this scope is cancelled too, so that cancellation must go on unwinding. */
    public abstract boolean isCancelledFromOutside();

    /**
     * Leaves the region. Does nothing the second time.
     *
     * @throws IllegalStateException unless the caller opened this scope and has closed those inside it
     */
    @Override
    public abstract void close();
}
