package dev.weft.internal.task;

import dev.weft.internal.time.DeadlineAction;
import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.SchedulerClock;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A stretch of one waiter's code that can be cancelled by itself. The seam exports it as {@link CancelScope}. */
@SuppressWarnings("NonAtomicVolatileUpdate") // only the owner counts its pending deadlines
public final class CancelRegion extends CancelScope {
    // cancelled and closed change under the owner's cancellation lock. A closed region is never cancelled afterwards.
    final CancelLevel level;
    private final Waiter owner;
    private final Cancellation cancellation;
    private final @Nullable CancelRegion outer;
    private final @Nullable GuardState canceller;
    final int depth;
    private @Nullable DeadlineAction expiry;
    private volatile boolean cancelled;
    private volatile boolean closed;

    /** The action to run on cancellation, until it is taken. Written under the cancellation lock. */
    volatile @Nullable Runnable action;

    /** The next region outward that was given an action. Written under the cancellation lock. */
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

    /** Opens a region in the caller, with no deadline. */
    public static CancelRegion openPlain() {
        return openUntil(SchedulerClock.NEVER, null);
    }

    /** Opens a region in the caller, which the users of a guard's primitive can cancel. */
    public static CancelRegion openUntil(long deadline, @Nullable Guard canceller) {
        var region = new CancelRegion(Waiter.ofCaller(), (GuardState) canceller);
        if (deadline != SchedulerClock.NEVER) region.cancelAt(deadline);
        region.cancellation.innermost = region;
        return region;
    }

    private void cancelAt(long deadline) {
        if (deadline <= owner.clock().nanoTime()) {
            cancel();
            return;
        }
        expiry = new DeadlineAction(deadline) {
            @Override
            protected void fire() {
                cancel();
            }
        };
        owner.deadlineKeeper().set(expiry);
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

    /**
     * Returns whether a context that was declared shared can still cancel a parked task's wait, or run an action that
     * cancels other tasks. An outsider may then end the wait, so it is no deadlock.
     */
    public static boolean hasSharedCanceller(TaskState task) {
        ColdState coldState = task.coldIfAny();
        if (coldState == null) return false;
        CancelLevel listening = task.waitsCancellably() ? coldState.cancellation.level() : null;
        for (CancelRegion region = coldState.cancellation.innermost; region != null; region = region.outer) {
            if (region.action != null) listening = region.level;
            GuardState guard = region.canceller;
            if (guard == null || region.cancelled || region.level != listening) continue;
            if (guard.isShared()) return true;
        }
        return false;
    }

    /** Returns whether it, or a region around it, has a deadline that has yet to cancel it. */
    boolean hasDeadlineAhead() {
        for (CancelRegion region = this; region != null; region = region.outer) {
            if (region.expiry != null && !region.cancelled) return true;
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
        if (expiry != null) {
            owner.deadlineKeeper().clear(expiry);
            level.pendingDeadlines = level.pendingDeadlines - 1;
        }
        cancellation.leave(this, outer);
    }
}
