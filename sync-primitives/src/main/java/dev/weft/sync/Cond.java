package dev.weft.sync;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.Refund;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Patience;
import dev.weft.support.TurnRefund;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Lets the holder of a lock wait for a change to the state that the lock protects: {@code while (!ready) cond.await()}.
 *
 * <p>No wait returns without a signal, but the state may change again before the waiter has the lock back, hence the
 * loop. A signal that reaches a task whose host has stopped pumping wakes a waiter outside that scheduler too. A signal
 * happens-before the return of the wait that it ends.
 */
public final class Cond {
    // Invariant: a waiter is queued before it releases the lock, so the next holder's signal finds it.
    // Invariant: every way out of a wait holds the lock again, except shutdown's abort of the relock.
    // Invariant: a signal whose waiter is abandoned or aborted before it has the lock again goes to the next waiter.
    static final Operation AWAIT = Operation.cancellable("await");
    static final Operation AWAIT_UNINTERRUPTIBLY = Operation.uncancellable("await");
    private static final Operation SIGNAL = Operation.immediate("signal");
    private static final Operation BROADCAST = Operation.immediate("broadcast");
    private static final Outcome SIGNALLED = Outcome.WOKEN;
    private static final Outcome BROADCAST_TO = Outcome.RETRY;
    private static final long TOOK_A_SIGNAL = 1;

    private final Guard guard;
    private final WaitQueue waiters; // under guard; a node's number is TOOK_A_SIGNAL or zero
    private final Refund whileWaiting;
    private final Refund whileRelocking = _ -> wake(SIGNALLED);
    private final Lock lock;
    private final @Nullable ParkingLock ownLock; // the same lock, if it is one of Weft's
    private boolean lastSignalUnheard; // for the report's hint

    /**
     * Makes a condition on a lock: a {@link Mutex}, either side of an {@link RWMutex}, or any other. A wait unlocks it
     * once, so a reentrant lock must be held just once.
     */
    public Cond(Lock lock) {
        this(lock, "Cond");
    }

    Cond(Lock lock, String kind) {
        this.lock = Objects.requireNonNull(lock, "a Cond needs the lock that protects its state, such as a Mutex");
        ownLock = lock instanceof ParkingLock own ? own : null;
        guard = Guard.of(kind, this::describe);
        waiters = new WaitQueue(guard);
        whileWaiting = new TurnRefund(guard, waiters) {
            @Override
            public void refund(WaitNode node) {
                waiters.withdraw(node);
                if (node.number() == TOOK_A_SIGNAL) wake(SIGNALLED);
            }
        };
    }

    /** Names this condition in reports, and returns it. */
    public Cond named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run signals this condition, and returns it. While a task waits on it, a sleep
     * of all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait. A condition on a
     * shared lock is shared already.
     */
    public Cond shared() {
        guard.share();
        return this;
    }

    /**
     * Releases the lock, waits for a signal, and takes the lock again. May switch.
     *
     * @throws CancellationException if the caller is cancelled first; it holds the lock again and has used up no signal
     * @throws IllegalMonitorStateException if the lock is not held
     */
    public void await() {
        await(AWAIT, Patience.FOREVER);
    }

    /**
     * Like {@link #await()}, but stops waiting for a signal after {@code timeout}. Taking the lock again may take longer.
     *
     * @return whether a signal ended the wait
     */
    public boolean awaitWithin(Duration timeout) {
        return await(AWAIT, Patience.of(timeout));
    }

    /** Wakes the oldest waiter, if there is one. Needs no lock, never switches, and works in a cancelled task. */
    public void signal() {
        SchedulerWaiter.checkpoint(SIGNAL, guard);
        wake(SIGNALLED);
    }

    /** Wakes everyone who is waiting now. Needs no lock, never switches, and works in a cancelled task. */
    public void broadcast() {
        SchedulerWaiter.checkpoint(BROADCAST, guard);
        wake(BROADCAST_TO);
    }

    /** Returns the condition as reports show it. */
    @Override
    public String toString() {
        return guard.toString();
    }

    private void wake(Outcome outcome) {
        // This look needs no guard: a waiter that the lock does not order before the signal may as well come after it.
        // The fence keeps a signalling loop from reusing one look.
        VarHandle.acquireFence();
        lastSignalUnheard = waiters.isEmpty() || !wakeQueued(outcome);
    }

    private boolean wakeQueued(Outcome outcome) {
        WaitNode woken;
        guard.lock();
        try {
            woken = outcome == SIGNALLED ? waiters.claimFirst(outcome) : waiters.claimAll(outcome);
            if (woken != null && outcome == SIGNALLED) woken.number(TOOK_A_SIGNAL);
        } finally {
            guard.unlock();
        }
        if (woken == null) return false;
        woken.ready();
        return true;
    }

    boolean await(Operation operation, long nanos) {
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(operation, guard);
        if (ownLock != null) {
            caller.touch(ownLock.guard());
            if (ownLock.guard().isShared() && !guard.isShared()) guard.share();
        }
        long deadline = Patience.deadline(nanos, caller);
        WaitNode node;
        guard.lock();
        try {
            node = caller.arm(operation);
            node.number(0);
            waiters.add(node);
        } finally {
            guard.unlock();
        }
        unlockOrBackOut(caller, node);
        Outcome outcome = null;
        try {
            outcome = waiters.await(node, deadline, whileWaiting);
        } finally {
            // A wait for any other kind of lock goes on after abandonment, and the signal is then still of use.
            if (outcome == SIGNALLED && ownLock != null) relockWithSignal(caller);
            else relock(caller);
        }
        return outcome != Outcome.TIMED_OUT;
    }

    private void relockWithSignal(SchedulerWaiter caller) {
        boolean relocked = false;
        caller.offerRefund(whileRelocking);
        try {
            relock(caller);
            relocked = true;
        } finally {
            if (caller.withdrawRefund(whileRelocking) && !relocked) wake(SIGNALLED);
        }
    }

    private void unlockOrBackOut(SchedulerWaiter caller, WaitNode node) {
        try {
            // Our own locks are released without a checkpoint, because the caller is armed.
            if (ownLock == null) lock.unlock();
            else if (!caller.skipsRelease(ownLock.guard())) ownLock.release(caller);
        } catch (IllegalMonitorStateException notHeld) {
            backOut(caller, node);
            var misuse = new IllegalMonitorStateException(
                    caller + " awaited " + guard + " without holding its lock: take the lock first");
            misuse.initCause(notHeld);
            throw misuse;
        } catch (RuntimeException | Error failure) {
            backOut(caller, node);
            throw failure;
        }
    }

    /** Ends a wait that never began. A signal that reached it meanwhile goes to the next waiter. */
    private void backOut(SchedulerWaiter caller, WaitNode node) {
        Outcome outcome = caller.park(guard, SchedulerClock.PAST);
        waiters.withdraw(node);
        if (outcome == SIGNALLED) wake(SIGNALLED);
    }

    private void relock(SchedulerWaiter caller) {
        try {
            lock.lock();
        } catch (Error aborted) {
            // The caller's own finally will unlock, and must not release what is now someone else's hold.
            if (ownLock != null) caller.skipNextRelease(ownLock.guard());
            throw aborted;
        }
    }

    private void describe(WaitDescription wait) {
        wait.hint(
                lastSignalUnheard
                        ? "the last signal on " + guard + " came while nobody waited, and was lost: check the"
                                + " condition in a loop, under the lock, before each await."
                        : "call signal or broadcast on " + guard + " after every change that a waiter waits for.");
    }
}
