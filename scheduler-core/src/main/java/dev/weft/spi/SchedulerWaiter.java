package dev.weft.spi;

import dev.weft.internal.task.Refunds;
import dev.weft.internal.task.Waiter;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A task or an ordinary thread, as far as a primitive needs to know it. Each has exactly one.
 *
 * <p>A wait is {@link #arm}, then {@link #park(Guard, long)}, both by the waiter itself. In between or afterwards one
 * party wins {@link #claim} and calls {@link #ready}. {@link WaitQueue} and {@link WaitNode} do this for the usual case.
 * Only {@code checkpoint} and {@code park} may switch tasks.
 */
public abstract sealed class SchedulerWaiter permits Waiter {
    /** For the scheduler's own subclass. */
    protected SchedulerWaiter() {}

    /** Returns the waiter of the calling task or thread. */
    public static SchedulerWaiter current() {
        return Waiter.ofCaller();
    }

    /**
     * The first call of every operation, with no guard held. It notes who uses the primitive, and if the operation is a
     * switch point it may let other tasks run first.
     *
     * @return the caller's waiter
     * @throws CancellationException if the operation is cancellable and the caller is cancelled or interrupted
     */
    public static SchedulerWaiter checkpoint(Operation operation, Guard guard) {
        Waiter caller = Waiter.ofCaller();
        caller.touch(guard);
        caller.pass(operation, guard);
        return caller;
    }

    /** The checkpoint of an operation on several primitives or none. {@link #touch} each one afterwards. */
    public static SchedulerWaiter checkpoint(Operation operation) {
        Waiter caller = Waiter.ofCaller();
        caller.pass(operation, null);
        return caller;
    }

    /** Notes that this waiter uses a primitive other than the one it named at its checkpoint. */
    public abstract void touch(Guard guard);

    /**
     * Begins a wait. Call it under the guard, before queueing, and only when every node of the last wait is unlinked.
     *
     * @return this waiter's own node, empty and ready to be queued
     * @throws IllegalStateException if the last wait has not ended
     */
    public abstract WaitNode arm(Operation operation);

    /**
     * Decides how the wait ends, unless that is decided already. Call it under the guard, from any thread.
     *
     * @return true if the caller won, and now owes one {@link #ready}; false if it should try the next waiter
     */
    public abstract boolean claim(Outcome outcome);

    /**
     * Lets the waiter go on. Call it once per won claim, after writing the value and releasing the guard. What the
     * caller wrote is visible when {@code park} returns. The caller keeps running.
     */
    public abstract void ready();

    /**
     * Waits, with no guard held, until this armed waiter is claimed and readied. It returns at once if that has
     * happened already, and never without a cause. Unless the waker unlinked the waiter's nodes, the caller must, also
     * when this throws: shutdown ends a wait that nothing else can end with an {@link Error}.
     *
     * @param deadline on this waiter's {@link #clock}; {@link SchedulerClock#NEVER} for none, or {@link
     *     SchedulerClock#PAST} to end the wait without switching
     * @throws IllegalStateException if this is not the caller's waiter, or it is not armed
     */
    public abstract Outcome park(Guard on, long deadline);

    /** Like {@link #park(Guard, long)}, for a wait on any of several cases. The list must not change meanwhile. */
    public abstract Outcome park(List<? extends Selectable> on, long deadline);

    /**
     * Lets the scheduler take back what this waiter's wait brings it, should the waiter be unable to run: because
     * shutdown gave up on it, or because its host has stopped pumping. The waiter calls this with no guard held, after
     * {@link #arm} and before {@code park}, and owes one {@link #withdrawRefund} however the wait ends.
     */
    public final void offerRefund(Refund refund) {
        Refunds.offer((Waiter) this, refund);
    }

    /**
     * Withdraws the latest {@link #offerRefund}.
     *
     * @return false if the refund has been made: the waiter has nothing, whatever {@code park} returned
     */
    public final boolean withdrawRefund(Refund refund) {
        return Refunds.withdraw((Waiter) this, refund);
    }

    /** Returns the exception to throw after {@link Outcome#CANCELLED}. It names the waiter and its last wait. */
    public abstract CancellationException cancellation();

    /**
     * Returns whether the two are tasks of one scheduler, or are both ordinary threads. Only then may one keep time for
     * the other: a task of another scheduler may be paused or abandoned by itself.
     */
    public final boolean sharesSchedulerWith(SchedulerWaiter other) {
        return ((Waiter) this).scheduler == ((Waiter) other).scheduler;
    }

    /** Returns the clock that this waiter's deadlines are on. */
    public abstract SchedulerClock clock();

    /** Returns a uniform pick from 0 to {@code count - 1}, which a simulation controls. Call it with no guard held. */
    public abstract int choose(int count);

    /**
     * Remembers that shutdown aborted this waiter while it was retaking a lock that its caller believes it holds, so
     * that {@link #skipsRelease} is true once for that lock.
     */
    public abstract void skipNextRelease(Guard lock);

    /** Returns whether this release of the lock should do nothing, because of {@link #skipNextRelease}. */
    public abstract boolean skipsRelease(Guard lock);

    /**
     * Opens a section in which every switch point of this waiter is refused as misuse. Sections nest.
     *
     * @param section the primitive to name in that error
     */
    public abstract void forbidSwitching(Guard section);

    /** Closes a section that {@link #forbidSwitching} opened. */
    public abstract void allowSwitching(Guard section);

    /**
     * Returns the single carrier that runs this waiter's task, on which nothing else runs between its switch points.
     *
     * @return null for an ordinary thread and in threads mode
     */
    public abstract @Nullable SingleCarrier carrier();

    /** The identity of one single-carrier scheduler. */
    public interface SingleCarrier {
        /** Returns whether it may still run tasks. Once this is false, what its tasks wrote is visible. */
        boolean isLive();
    }

    /** Returns the waiter as messages show it: {@code task "worker"} or {@code thread "main"}. */
    @Override
    public abstract String toString();
}
