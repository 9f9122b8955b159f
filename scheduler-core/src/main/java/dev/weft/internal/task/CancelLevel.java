package dev.weft.internal.task;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The regions of one waiter that are inside the same shield ({@code uncancellable} block), or outside every shield, and
 * whether their cancellation still needs an interrupt. A region is known by its depth, and the whole task counts as the
 * outermost one.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // written under the lock, and volatile for their readers
public final class CancelLevel {
    // Fields are written under the lock of the waiter's Cancellation, unless they say otherwise.
    // Code is "told" once Weft has thrown the cancellation at it, or an interrupt has ended one of its JDK waits. From
    // then on it is cleaning up. Invariant: no region that was open at that moment owes an interrupt.

    /** The depth of the whole task, which lies around every region. */
    static final int TASK = -1;

    /** In place of a depth: no region. */
    private static final int NONE = -2;

    final @Nullable CancelLevel outer;
    volatile int cancelledRegions;

    /** How many open regions have a deadline set. Only the waiter writes it. */
    volatile int pendingDeadlines;

    /** The stack of the JDK wait that Weft ended, if it ended one. */
    volatile @Nullable List<StackTraceElement> endedWait;

    /** Whether an ExecutorService was asked to interrupt, which sets the flag wherever the code is. */
    volatile boolean forced;

    /** Whether that interrupt has yet to be sent. */
    boolean forcedInterruptOwed;

    /** The regions up to this depth lie around a {@code blocking} body, which their cancellation must not interrupt. */
    int heldThrough = NONE;

    private int outermostCancelled;
    /** The depth of the innermost cancelled region that still owes an interrupt, or NONE. */
    private int innermostOwing = NONE;

    /** The innermost region that was open when the code was told, or NONE if it has not been told. */
    private volatile int toldThrough = NONE;

    /** The outermost region that was cancelled when the code was told. */
    private int toldOf;

    /** The {@code blocking} calls made since the cancellation; the waiter's own. */
    private @Nullable Set<Object> blockingCalls;

    CancelLevel(@Nullable CancelLevel outer) {
        this.outer = outer;
    }

    /** Returns how many open regions have a deadline set. */
    public int pendingDeadlines() {
        return pendingDeadlines;
    }

    void cancel(int depth) {
        outermostCancelled = cancelledRegions == 0 ? depth : Math.min(outermostCancelled, depth);
        cancelledRegions = cancelledRegions + 1;
        // A region that cleanup opened, to give itself a deadline, gets an interrupt of its own.
        if (depth > toldThrough) innermostOwing = Math.max(innermostOwing, depth);
    }

    void tell(int innermostOpen) {
        toldThrough = innermostOpen;
        toldOf = outermostCancelled;
        innermostOwing = NONE;
    }

    /** Notes that the forced interrupt is being sent. No other interrupt is owed after it. */
    void noteForcedInterrupt() {
        forcedInterruptOwed = false;
        innermostOwing = NONE;
    }

    boolean isTold() {
        return toldThrough != NONE;
    }

    /** Returns whether the next interruptible JDK wait is to be ended. */
    boolean owesWaitAnInterrupt() {
        return innermostOwing > heldThrough;
    }

    /** Returns whether the code is inside the body of a {@code blocking} call. */
    public boolean isInBlockingCall() {
        return heldThrough != NONE || (outer != null && outer.isInBlockingCall());
    }

    boolean owesInterruptNow() {
        return forcedInterruptOwed && heldThrough == NONE;
    }

    void leave(int depth, boolean wasCancelled) {
        if (wasCancelled) cancelledRegions = cancelledRegions - 1;
        // If the code is leaving the region that it was told of, it has yet to be told of any cancellation further out.
        boolean newsOutside = isTold() && depth <= toldOf;
        toldThrough = newsOutside ? NONE : Math.min(toldThrough, depth - 1);
        if (cancelledRegions == 0) {
            innermostOwing = NONE;
            if (wasCancelled) forget();
        } else if (newsOutside || innermostOwing >= depth) {
            innermostOwing = isTold() ? NONE : outermostCancelled;
        }
    }

    private void forget() {
        endedWait = null;
        forced = false;
        forcedInterruptOwed = false;
        forgetBlockingCalls();
    }

    /** In the waiter: notes a call, and returns whether it has made that one before. */
    public boolean repeats(Object blockingCall) {
        if (blockingCalls == null) blockingCalls = new HashSet<>();
        return !blockingCalls.add(blockingCall);
    }

    public void forgetBlockingCalls() {
        blockingCalls = null;
    }
}
