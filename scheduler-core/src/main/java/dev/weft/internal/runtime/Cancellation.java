package dev.weft.internal.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Which of a waiter's regions are cancelled, which are shielded, and the interrupts that go with that. */
@SuppressWarnings("NonAtomicVolatileUpdate") // the counters are written under the lock, and volatile for their readers
final class Cancellation {
    // Invariant: the waiter's CANCELLED flag is set exactly if the current level has a cancelled region.
    // Invariant: regions change only under the lock, and a wait is claimed as cancelled under it too, so a late
    // canceller cannot hit a wait outside its region.
    // Thread.interrupt can block, so it is called outside the lock and counted in interruptsInFlight. The waiter
    // lets those land before it clears its flag, so none arrives after the region has ended.
    private final Waiter waiter;
    private final GuardState lock = GuardState.spinLock();
    private volatile Level level = new Level(null);
    private final Level outermost = level;
    private volatile boolean wholeTask;
    private volatile int interruptsInFlight; // written under the lock
    private volatile boolean interruptIsOurs;
    private boolean thrown; // the waiter's own
    private @Nullable Scope innermostWithAction; // under the lock

    /** The innermost open scope; the waiter's own. */
    @Nullable
    Scope innermost;

    /** The regions between one shield and the next. Its fields are under the lock. */
    static final class Level {
        final @Nullable Level outer;
        volatile int cancelledRegions;
        volatile int pendingDeadlines;
        boolean cancelledWhileHidden;
        boolean interruptedBeforeHidden;
        boolean interruptWasOurs;

        Level(@Nullable Level outer) {
            this.outer = outer;
        }
    }

    Cancellation(Waiter waiter) {
        this.waiter = waiter;
    }

    Level level() {
        return level;
    }

    boolean isTaskCancelled() {
        return wholeTask;
    }

    boolean isShielded() {
        return level != outermost;
    }

    /** Notes that a CancellationException is being thrown, and returns whether one was already. */
    boolean thrownBefore() {
        // Code that hears of it as an InterruptedException sets the flag again, which must end with the region too.
        if (!Thread.currentThread().isInterrupted()) interruptIsOurs = true;
        boolean before = thrown;
        thrown = true;
        return before;
    }

    /** Cancels a scope or, given null, the whole task. From any thread. */
    void cancel(@Nullable Scope scope) {
        Waiter canceller = Waiter.ofCaller();
        boolean claimed = false;
        boolean hidden;
        List<Runnable> actions;
        Thread toInterrupt = null;
        lock.lock();
        try {
            if (scope == null ? wholeTask : !scope.markCancelled()) return;
            if (scope == null) wholeTask = true;
            Level target = scope == null ? outermost : scope.level;
            target.cancelledRegions = target.cancelledRegions + 1;
            actions = takeActions(target, scope == null ? 0 : scope.depth);
            hidden = target != level;
            if (hidden) {
                target.cancelledWhileHidden = true;
            } else {
                // A task with no thread yet finds the owed interrupt when it starts.
                waiter.raise(Waiter.CANCELLED | Waiter.INTERRUPT_OWED);
                claimed = waiter.claimCancellation();
                Thread thread = waiter.thread;
                if (thread != null && !waiter.interruptsItself() && clearOwed()) {
                    toInterrupt = thread;
                    interruptsInFlight = interruptsInFlight + 1;
                }
            }
        } finally {
            lock.unlock();
        }
        if (actions == null && !CancelBatch.isOpenIn(canceller)) wake(toInterrupt, claimed, hidden);
        else wakeAfter(actions, canceller, toInterrupt, claimed, hidden);
    }

    private void wakeAfter(
            @Nullable List<Runnable> actions,
            Waiter canceller,
            @Nullable Thread toInterrupt,
            boolean claimed,
            boolean hidden) {
        CancelBatch.run(canceller, batch -> {
            // An action may have to wait for the interrupts in flight to its own thread.
            if (canceller == waiter) wake(toInterrupt, claimed, hidden);
            else batch.wakeUps.add(() -> wake(toInterrupt, claimed, hidden));
            if (actions != null) batch.actions.addAll(actions);
        });
    }

    private void wake(@Nullable Thread toInterrupt, boolean claimed, boolean hidden) {
        try {
            // Before the wake-up, so that the flag is set by the time the wait throws.
            if (toInterrupt != null) interruptFromOutside(toInterrupt);
        } finally {
            if (claimed) waiter.ready();
            else if (!hidden) waiter.nudge();
        }
    }

    /** Under the lock: takes the actions of a level's scopes from a depth inward, outermost first. */
    private @Nullable List<Runnable> takeActions(Level target, int depth) {
        List<Runnable> taken = null;
        for (Scope scope = innermostWithAction; scope != null && scope.depth >= depth; scope = scope.outerWithAction) {
            Runnable action = scope.action;
            if (action == null || scope.level != target) continue;
            scope.action = null;
            if (taken == null) taken = new ArrayList<>();
            taken.addFirst(action);
        }
        return taken;
    }

    /** In the waiter: gives its innermost scope an action. Returns false if that has had one. */
    boolean addAction(Scope scope, Runnable action) {
        boolean due;
        lock.lock();
        try {
            if (innermostWithAction == scope) return false;
            scope.outerWithAction = innermostWithAction;
            innermostWithAction = scope;
            due = scope.level.cancelledRegions > 0;
            if (!due) scope.action = action;
        } finally {
            lock.unlock();
        }
        if (due) action.run();
        return true;
    }

    private void interruptFromOutside(Thread thread) {
        try {
            interrupt(thread);
        } finally {
            lock.lock();
            interruptsInFlight = interruptsInFlight - 1;
            lock.unlock();
        }
    }

    private void interrupt(@Nullable Thread thread) {
        if (thread == null) return;
        if (!thread.isInterrupted()) interruptIsOurs = true;
        thread.interrupt();
    }

    private boolean clearOwed() {
        int before = waiter.lower(Waiter.INTERRUPT_OWED);
        return (before & Waiter.INTERRUPT_OWED) != 0;
    }

    /** In the waiter: delivers the interrupt that a canceller left to it. */
    void takeOwedInterrupt() {
        if (clearOwed()) interrupt(waiter.thread);
    }

    /** In the waiter: closes its innermost scope. */
    void leave(Scope scope) {
        boolean lastCancelled = false;
        lock.lock();
        try {
            if (innermostWithAction == scope) innermostWithAction = scope.outerWithAction;
            if (scope.markClosed()) {
                scope.level.cancelledRegions = scope.level.cancelledRegions - 1;
                lastCancelled = level.cancelledRegions == 0;
                if (lastCancelled) clearFlags();
            }
        } finally {
            lock.unlock();
        }
        if (lastCancelled) withdrawInterrupt();
    }

    private void withdrawInterrupt() {
        thrown = false;
        awaitInterrupts();
        if (!interruptIsOurs) return;
        interruptIsOurs = false;
        Thread.interrupted();
        // An outer region may have been cancelled just now, and its interrupt cleared with ours.
        if ((waiter.attention & Waiter.CANCELLED) != 0) interrupt(waiter.thread);
    }

    /** In the waiter: hides every cancellation and interrupt so far, and those to come, until {@link #unshield}. */
    void shield() {
        Level hidden = level;
        var inner = new Level(hidden);
        lock.lock();
        try {
            level = inner;
            hidden.cancelledWhileHidden = (waiter.attention & Waiter.INTERRUPT_OWED) != 0;
            clearFlags();
        } finally {
            lock.unlock();
        }
        awaitInterrupts();
        hidden.interruptedBeforeHidden = Thread.interrupted();
        hidden.interruptWasOurs = interruptIsOurs;
        interruptIsOurs = false;
    }

    void unshield() {
        boolean cancelledMeanwhile;
        Level outer = Objects.requireNonNull(level.outer);
        lock.lock();
        try {
            level = outer;
            cancelledMeanwhile = outer.cancelledWhileHidden;
            if (outer.cancelledRegions > 0) waiter.raise(Waiter.CANCELLED);
        } finally {
            lock.unlock();
        }
        if (outer.interruptWasOurs) interruptIsOurs = true;
        if (outer.interruptedBeforeHidden) Thread.currentThread().interrupt();
        if (cancelledMeanwhile) interrupt(waiter.thread);
    }

    private void clearFlags() {
        waiter.lower(Waiter.CANCELLED | Waiter.INTERRUPT_OWED);
    }

    private void awaitInterrupts() {
        while (interruptsInFlight != 0) ThreadParking.yieldThread();
    }
}
