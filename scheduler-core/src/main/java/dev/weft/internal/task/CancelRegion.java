package dev.weft.internal.task;

import dev.weft.internal.time.DeadlineAction;
import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.SchedulerClock;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One open cancel scope of a waiter. */
@SuppressWarnings("NonAtomicVolatileUpdate") // only the owner counts its pending deadlines
public final class CancelRegion extends CancelScope {
    // cancelled and closed change under the owner's cancellation lock. A closed scope is never cancelled afterwards.
    final CancelLevel level;
    private final Waiter owner;
    private final Cancellation cancellation;
    private final @Nullable CancelRegion outer;
    private final @Nullable GuardState canceller;
    final int depth;
    private @Nullable DeadlineAction alarm;
    private volatile boolean cancelled;
    private volatile boolean closed;

    /** The action that has yet to run, and the next scope outward that was given one; under that lock too. */
    volatile @Nullable Runnable action;

    @Nullable
    CancelRegion outerWithAction;

    private CancelRegion(Waiter owner, @Nullable GuardState canceller) {
        this.canceller = canceller;
        this.owner = owner;
        this.cancellation = owner.cold().cancellation;
        this.level = cancellation.level();
        this.outer = cancellation.innermost;
        this.depth = outer == null ? 0 : outer.depth + 1;
    }

    /** Opens a scope in the caller, with no deadline. */
    public static CancelRegion openPlain() {
        return openUntil(SchedulerClock.NEVER, null);
    }

    /** Opens a scope in the caller, which the users of a guard's primitive can cancel. */
    public static CancelRegion openUntil(long deadline, @Nullable Guard canceller) {
        var scope = new CancelRegion(Waiter.ofCaller(), (GuardState) canceller);
        if (deadline != SchedulerClock.NEVER) scope.cancelAt(deadline);
        scope.cancellation.innermost = scope;
        return scope;
    }

    private void cancelAt(long deadline) {
        if (deadline <= owner.clock().nanoTime()) {
            cancel();
            return;
        }
        alarm = new DeadlineAction(deadline) {
            @Override
            protected void fire() {
                cancel();
            }
        };
        owner.deadlineKeeper().set(alarm);
        level.pendingDeadlines = level.pendingDeadlines + 1;
    }

    @Override
    public void cancel() {
        cancellation.cancel(this, false);
    }

    /** Cancels it, and sets its owner's interrupt flag at once, as an ExecutorService promises. */
    public void cancelAndInterrupt() {
        cancellation.cancel(this, true);
    }

    @Override
    public void onCancel(Runnable action) {
        Objects.requireNonNull(action, "the action is null");
        if (Waiter.ofCaller() != owner || cancellation.innermost != this || !cancellation.addAction(this, action)) {
            throw new IllegalStateException("A cancel scope takes one action: give it right after opening the scope.");
        }
    }

    /** Returns whether cancelling a shared context could set a parked task, or the tasks that it owns, going again. */
    public static boolean hasSharedCanceller(TaskState task) {
        ColdState coldState = task.coldIfAny();
        if (coldState == null) return false;
        CancelLevel listening = task.waitsCancellably() ? coldState.cancellation.level() : null;
        for (CancelRegion scope = coldState.cancellation.innermost; scope != null; scope = scope.outer) {
            if (scope.action != null) listening = scope.level;
            GuardState guard = scope.canceller;
            if (guard == null || scope.cancelled || scope.level != listening) continue;
            if (guard.isShared()) return true;
        }
        return false;
    }

    /** Returns whether it, or a scope around it, has a deadline that has yet to cancel it. */
    boolean hasDeadlineAhead() {
        for (CancelRegion scope = this; scope != null; scope = scope.outer) {
            if (scope.alarm != null && !scope.cancelled) return true;
        }
        return false;
    }

    /** Returns false if it was cancelled or closed already. */
    boolean markCancelled() {
        if (cancelled || closed) return false;
        cancelled = true;
        return true;
    }

    boolean isClosed() {
        return closed;
    }

    /** Returns whether it was cancelled. */
    boolean markClosed() {
        closed = true;
        if (action != null) action = null;
        return cancelled;
    }

    @Override
    public boolean isCancelled() {
        return cancelled;
    }

    @Override
    public boolean isCancelledFromOutside() {
        if (closed) return level.cancelledRegions > 0;
        for (CancelRegion around = outer; around != null && around.level == level; around = around.outer) {
            if (around.cancelled) return true;
        }
        return level.outer == null && cancellation.isTaskCancelled();
    }

    @Override
    public void close() {
        if (closed) return;
        Waiter caller = Waiter.ofCaller();
        if (caller != owner) {
            throw new IllegalStateException(
                    "This cancel scope belongs to " + owner + ", so " + caller + " may cancel it but not close it.");
        }
        if (cancellation.innermost != this || cancellation.level() != level) {
            throw new IllegalStateException("Cancel scopes close innermost first: use try-with-resources for each.");
        }
        if (alarm != null) {
            owner.deadlineKeeper().clear(alarm);
            level.pendingDeadlines = level.pendingDeadlines - 1;
        }
        cancellation.leave(this, outer);
    }
}
