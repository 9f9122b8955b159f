package dev.weft.internal.task;

import dev.weft.Body;
import dev.weft.ValueBody;
import dev.weft.internal.jdk.Interrupts;
import dev.weft.internal.jdk.JdkWaits;
import dev.weft.internal.util.TinyLock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which of a waiter's regions are cancelled, which are shielded, and the interrupts that go with that. */
@SuppressWarnings("NonAtomicVolatileUpdate") // the counter is written under the lock, and volatile for its reader
public final class Cancellation {
    // Invariant: the waiter's CANCELLED, END_JDK_WAIT and INTERRUPT_OWED bits match the current level.
    // Invariant: regions change only under the lock, and a wait is claimed as cancelled under it too, so a late
    // canceller cannot hit a wait outside its region.
    // An interrupt closes any NIO channel that its thread uses next, so a cancel sends none. It sets END_JDK_WAIT, and
    // whoever then finds the thread in an interruptible wait calls endJdkWait. Only an ExecutorService forces one.
    // Thread.interrupt can block, so it is called outside the lock and counted in interruptsInFlight. The waiter
    // lets those land before it clears its flag, so none arrives after the region has ended.

    private final Waiter waiter;
    private final TinyLock lock = Waiter.newLock();
    private volatile CancelLevel level = new CancelLevel(null);
    private final CancelLevel outermost = level;
    private volatile boolean wholeTask;
    private volatile int interruptsInFlight; // written under the lock
    /** Whether the thread's interrupt flag stems from a cancellation, and so must be cleared when the region ends. */
    private volatile boolean interruptIsOurs;

    private boolean thrown; // the waiter's own
    private @Nullable CancelRegion innermostWithAction; // under the lock

    /** The innermost open region. Only the waiter writes it. */
    volatile @Nullable CancelRegion innermost;

    /** Set by the shutdown that finds this task, and cleared under the lock when the task is next told. */
    volatile boolean hearingIsProgress;

    Cancellation(Waiter waiter) {
        this.waiter = waiter;
    }

    public CancelLevel level() {
        return level;
    }

    boolean isTaskCancelled() {
        return wholeTask;
    }

    boolean isShielded() {
        return level != outermost;
    }

    private int depth() {
        return innermost instanceof CancelRegion region ? region.depth : CancelLevel.TASK;
    }

    /** In the waiter: notes that a CancellationException is being thrown, and returns whether one was already. */
    boolean thrownBefore() {
        tell();
        boolean before = thrown;
        thrown = true;
        return before;
    }

    /** In the waiter: notes that its code has heard of the cancellation, so that its cleanup runs uninterrupted. */
    public void tell() {
        if (level.cancelledRegions == 0) return;
        if (waiter.scheduler != null) waiter.scheduler.lifecycle.finishCancelling();
        lock.lock();
        try {
            markTold();
            publish();
        } finally {
            lock.unlock();
        }
        awaitInterrupts();
        if (interruptIsOurs && !level.forced) Thread.interrupted();
    }

    /**
     * In the waiter, before a cancellation is thrown as an InterruptedException. Code that catches one usually sets the
     * interrupt flag again, and that flag must be cleared when the region ends.
     */
    public void expectFlagToBeRestored() {
        if (level.cancelledRegions > 0 && !Thread.currentThread().isInterrupted()) interruptIsOurs = true;
    }

    /**
     * Cancels a region or, given null, the whole task. From any thread.
     *
     * @param force whether to set the interrupt flag at once, also if the region is cancelled already
     */
    void cancel(@Nullable CancelRegion region, boolean force) {
        Waiter canceller = Waiter.ofCaller();
        CancelLevel target = region == null ? outermost : region.level;
        int depth = region == null ? CancelLevel.TASK : region.depth;
        boolean claimed = false;
        boolean hidden;
        List<Runnable> actions = null;
        Thread toInterrupt = null;
        lock.lock();
        try {
            boolean fresh = region == null ? !wholeTask : region.markCancelled();
            boolean forcing = force && !target.forced && (region == null || !region.isClosed());
            if (!fresh && !forcing) return;
            if (fresh) {
                target.cancel(depth);
                actions = takeActions(target, depth);
            }
            if (forcing) target.forced = target.forcedInterruptOwed = true;
            hidden = target != level;
            if (!hidden) {
                publish();
                claimed = waiter.claimCancellation();
                // A task with no thread yet finds the owed interrupt when it starts.
                Thread thread = waiter.thread;
                if (forcing && thread != null && !waiter.interruptsItself() && takeForcedInterrupt()) {
                    toInterrupt = thread;
                    interruptsInFlight = interruptsInFlight + 1;
                }
            }
            if (region == null) wholeTask = true; // last, since it is read without the lock
        } finally {
            lock.unlock();
        }
        if (actions == null && !CancelBatch.isOpenIn(canceller)) wake(toInterrupt, claimed, hidden);
        else wakeAfter(actions, canceller, toInterrupt, claimed, hidden);
    }

    /** Under the lock. */
    private void markTold() {
        level.tell(depth());
        if (!hearingIsProgress || waiter.scheduler == null) return;
        hearingIsProgress = false;
        waiter.scheduler.lifecycle.noteTaskTold();
    }

    /** Under the lock: makes the waiter's attention bits match the current level. */
    private void publish() {
        int wanted = (level.cancelledRegions > 0 ? Waiter.CANCELLED : 0)
                | (level.owesWaitAnInterrupt() ? Waiter.END_JDK_WAIT : 0)
                | (level.owesInterruptNow() ? Waiter.INTERRUPT_OWED : 0);
        int present = waiter.attention & (Waiter.CANCELLED | Waiter.END_JDK_WAIT | Waiter.INTERRUPT_OWED);
        if ((wanted & ~present) != 0) waiter.raise(wanted);
        if ((present & ~wanted) != 0) waiter.lower(present & ~wanted);
    }

    private void wakeAfter(
            @Nullable List<Runnable> actions,
            Waiter canceller,
            @Nullable Thread toInterrupt,
            boolean claimed,
            boolean hidden) {
        CancelBatch.run(canceller, batch -> {
            // A waiter that cancels itself is interrupted first: an action could otherwise wait for ever for that
            // interrupt to land.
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

    /** Under the lock: takes the actions of a level's regions from a depth inward, outermost first. */
    private @Nullable List<Runnable> takeActions(CancelLevel target, int depth) {
        List<Runnable> taken = null;
        for (CancelRegion region = innermostWithAction;
                region != null && region.depth >= depth;
                region = region.outerWithAction) {
            Runnable action = region.action;
            if (action == null || region.level != target) continue;
            region.action = null;
            if (taken == null) taken = new ArrayList<>();
            taken.addFirst(action);
        }
        return taken;
    }

    /** In the waiter: gives its innermost region an action. Returns false if that has had one. */
    boolean addAction(CancelRegion region, Runnable action) {
        boolean due;
        lock.lock();
        try {
            if (innermostWithAction == region) return false;
            region.outerWithAction = innermostWithAction;
            innermostWithAction = region;
            due = region.level.cancelledRegions > 0;
            if (!due) region.action = action;
        } finally {
            lock.unlock();
        }
        if (due) action.run();
        return true;
    }

    /** From another thread: interrupts the waiter if it is owed that and is in a JDK wait. Returns whether it did. */
    public boolean endJdkWait() {
        Thread thread = waiter.thread;
        if (thread == null || waiter.isInWeftWait()) return false;
        // A platform thread in a system call counts as runnable.
        Thread.State state = thread.getState();
        if (state == Thread.State.BLOCKED || (state == Thread.State.RUNNABLE && thread.isVirtual())) return false;
        if (waiter.scheduler != null) waiter.scheduler.lifecycle.finishCancelling();
        CancelLevel seen = level;
        StackTraceElement[] stack = thread.getStackTrace();
        // Reading the stack takes long enough for the wait to end, and the interrupt would then hit what follows.
        if (!JdkWaits.isInterruptible(stack) || thread.getState() != state) return false;
        lock.lock();
        try {
            if (level != seen || !seen.owesWaitAnInterrupt()) return false;
            seen.endedWait = Arrays.asList(stack);
            markTold();
            publish();
            interruptsInFlight = interruptsInFlight + 1;
        } finally {
            lock.unlock();
        }
        interruptFromOutside(thread);
        return true;
    }

    /** From any thread: returns whether Weft's own threads may yet interrupt the waiter's JDK wait, unprompted. */
    public boolean expectsInterrupt() {
        lock.lock();
        try {
            return (innermost instanceof CancelRegion region && region.hasDeadlineAhead())
                    || level.owesWaitAnInterrupt()
                    || interruptsInFlight > 0;
        } finally {
            lock.unlock();
        }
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
        Interrupts.send(thread);
    }

    /** Under the lock: returns whether the caller is to send the forced interrupt. */
    private boolean takeForcedInterrupt() {
        if (!level.owesInterruptNow()) return false;
        level.noteForcedInterrupt();
        // A thread in a JDK wait is about to get an InterruptedException there, and so counts as told.
        boolean waiting = waiter.thread instanceof Thread thread && isWaiting(thread.getState());
        if (waiting && !waiter.isInWeftWait()) level.tell(depth());
        publish();
        return true;
    }

    private static boolean isWaiting(Thread.State state) {
        return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
    }

    /** In the waiter: returns whether its code has heard of the cancellation, and so is cleaning up. */
    public boolean isTold() {
        boolean tookTheFlag = level.forced
                && !level.forcedInterruptOwed
                && waiter.thread instanceof Thread own
                && interruptsInFlight == 0
                && !own.isInterrupted();
        if (tookTheFlag && !level.isTold()) tell();
        return level.isTold();
    }

    /** In the waiter: delivers the forced interrupt that a canceller left to it. */
    void takeOwedInterrupt() {
        boolean owed;
        lock.lock();
        try {
            owed = takeForcedInterrupt();
        } finally {
            lock.unlock();
        }
        if (owed) interrupt(waiter.thread);
    }

    /** In the waiter, when a hidden or outer cancellation applies again: arranges any interrupt that it owes. */
    private void catchUp() {
        if ((waiter.attention & Waiter.INTERRUPT_OWED) != 0) takeOwedInterrupt();
        if ((waiter.attention & Waiter.END_JDK_WAIT) != 0) waiter.nudge();
    }

    /** In the waiter: closes its innermost region, around which lies {@code outer}. */
    void leave(CancelRegion region, @Nullable CancelRegion outer) {
        boolean cancelled;
        boolean lastCancelled;
        lock.lock();
        try {
            innermost = outer;
            if (innermostWithAction == region) innermostWithAction = region.outerWithAction;
            cancelled = region.markClosed();
            level.leave(region.depth, cancelled);
            lastCancelled = cancelled && level.cancelledRegions == 0;
            publish();
        } finally {
            lock.unlock();
        }
        if (lastCancelled) withdrawInterrupt();
        else if (cancelled) catchUp();
    }

    private void withdrawInterrupt() {
        thrown = false;
        awaitInterrupts();
        if (!interruptIsOurs) return;
        interruptIsOurs = false;
        Thread.interrupted();
        // An outer region may have been cancelled just now, and its interrupt cleared with ours.
        if (level.forced && !level.forcedInterruptOwed) interrupt(waiter.thread);
    }

    /** In the waiter: runs a body from which every cancellation and interrupt so far, and those to come, are hidden. */
    <X extends Exception> void shielded(Body<X> body) throws X {
        CancelLevel hidden = level;
        moveTo(new CancelLevel(hidden));
        awaitInterrupts();
        boolean interrupted = Thread.interrupted();
        boolean wasOurs = interruptIsOurs;
        interruptIsOurs = false;
        try {
            body.run();
        } finally {
            moveTo(hidden);
            if (wasOurs) interruptIsOurs = true;
            if (interrupted) Thread.currentThread().interrupt();
            catchUp();
        }
    }

    private void moveTo(CancelLevel next) {
        lock.lock();
        try {
            level = next;
            publish();
        } finally {
            lock.unlock();
        }
    }

    /** In the waiter: calls a body whose Weft waits see the cancellation, but which is never interrupted for it. */
    public <T extends @Nullable Object, X extends Exception> T uninterrupted(ValueBody<T, X> body) throws X {
        int heldBefore = holdThrough(depth());
        awaitInterrupts();
        boolean interrupted = Thread.interrupted();
        try {
            return body.call();
        } finally {
            holdThrough(heldBefore);
            if (interrupted) Thread.currentThread().interrupt();
            catchUp();
        }
    }

    private int holdThrough(int depth) {
        lock.lock();
        try {
            int before = level.heldThrough;
            level.heldThrough = depth;
            publish();
            return before;
        } finally {
            lock.unlock();
        }
    }

    private void awaitInterrupts() {
        while (interruptsInFlight != 0) ThreadParking.yieldThread();
    }
}
