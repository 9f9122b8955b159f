package dev.weft.internal.runtime;

import dev.weft.spi.CancelScope;
import dev.weft.spi.SchedulerClock;
import org.jspecify.annotations.Nullable;

/** One open cancel scope of a waiter. */
public final class Scope extends CancelScope {
    // cancelled and closed change under the owner's cancellation lock. A closed scope is never cancelled afterwards.
    final Cancellation.Level level;
    private final Waiter owner;
    private final Cancellation cancellation;
    private final @Nullable Scope outer;
    private @Nullable Alarm alarm;
    private volatile boolean cancelled;
    private volatile boolean closed;

    private Scope(Waiter owner) {
        this.owner = owner;
        this.cancellation = owner.extras().cancellation;
        this.level = cancellation.level();
        this.outer = cancellation.innermost;
    }

    /** Opens a scope in the caller. */
    public static Scope openUntil(long deadline) {
        var scope = new Scope(Waiter.ofCaller());
        if (deadline != SchedulerClock.NEVER) scope.cancelAt(deadline);
        scope.cancellation.innermost = scope;
        return scope;
    }

    private void cancelAt(long deadline) {
        if (deadline <= owner.clock().nanoTime()) {
            cancel();
            return;
        }
        alarm = new Alarm(deadline) {
            @Override
            void fire() {
                cancel();
            }
        };
        owner.alarms().set(alarm);
        level.pendingDeadlines = level.pendingDeadlines + 1;
    }

    @Override
    public void cancel() {
        cancellation.cancel(this);
    }

    /** Returns false if it was cancelled or closed already. */
    boolean markCancelled() {
        if (cancelled || closed) return false;
        cancelled = true;
        return true;
    }

    /** Returns whether it was cancelled. */
    boolean markClosed() {
        closed = true;
        return cancelled;
    }

    @Override
    public boolean isCancelled() {
        return cancelled;
    }

    @Override
    public boolean isCancelledFromOutside() {
        if (closed) return level.cancelledRegions > 0;
        for (Scope around = outer; around != null && around.level == level; around = around.outer) {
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
        cancellation.innermost = outer;
        if (alarm != null) {
            owner.alarms().clear(alarm);
            level.pendingDeadlines = level.pendingDeadlines - 1;
        }
        cancellation.leave(this);
    }
}
