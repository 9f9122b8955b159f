package dev.weft.sync;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.Refund;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Patience;
import dev.weft.support.TurnRefund;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * A lock that parks only the task that waits for it, and may be held across switches.
 *
 * <p>As in Go, it has no owner and is not reentrant: anyone may unlock it, and a holder that locks it again waits until
 * someone does. An unlock happens-before the next successful lock.
 *
 * <p>Waiters are woken oldest first, but a running task may take the mutex before the woken one does. A waiter that has
 * lost sixteen such races is handed the mutex directly, so none starves.
 */
public final class Mutex extends ParkingLock implements Lock {
    // Invariant: with guard free, a queued waiter implies state == CONTENDED or waking. Either way someone will come
    // to the guard: the next unlock, or the woken waiter, which leaves the state CONTENDED whether it wins or loses.
    // If that waiter cannot run, its refund comes in its place.
    // Invariant: the state enters and leaves CONTENDED only under guard. FREE and LOCKED swap by CAS alone.
    // Invariant: handingOff implies state == CONTENDED.
    private static final int FREE = 0;
    private static final int LOCKED = 1;
    private static final int CONTENDED = 2;

    // The mutex idles while the recipient of a hand-off wakes up, which is slow on OS threads, so hand-offs are rare.
    static final int RACES_BEFORE_HAND_OFF = 16;

    // A node's number is how many races its waiter has lost, or one of these once it has been woken.
    private static final long REFUNDED = -1;
    private static final long HANDED_OFF = -2;

    private static final Operation LOCK = Operation.uncancellable("lock");
    private static final Operation LOCK_INTERRUPTIBLY = Operation.cancellable("lock");
    private static final Operation TRY_LOCK = Operation.immediate("tryLock");
    private static final Operation UNLOCK = Operation.immediate("unlock");
    private static final VarHandle STATE;

    static {
        try {
            STATE = MethodHandles.lookup().findVarHandle(Mutex.class, "state", int.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private final Guard guard;
    private final WaitQueue waiters; // under guard
    private final Holder holder = new Holder();
    private final Held held = this::unlock;
    private @Nullable Refund refund; // under guard; made for the first waiter, since most mutexes never have one
    private volatile int state;
    private boolean waking; // under guard: a waiter was woken to try again, and has not tried yet
    private boolean handingOff; // under guard: the next unlock passes the mutex on without freeing it
    private boolean holderWaits; // under guard, for the report's hint

    /** Makes a free mutex. */
    public Mutex() {
        this("Mutex");
    }

    Mutex(String kind) {
        guard = Guard.of(kind, this::describe);
        waiters = new WaitQueue(guard);
    }

    /** Names this mutex in reports, and returns it. */
    public Mutex named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run may unlock this mutex, and returns it. While a task waits for it, a sleep
     * of all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public Mutex shared() {
        guard.share();
        return this;
    }

    /** Locks like {@link #lock}, and returns what unlocks at the end of a try-with-resources block. */
    public Held hold() {
        lock();
        return held;
    }

    /** Takes the mutex, waiting as long as needed. May switch. Ignores cancellation, and leaves it for the next wait. */
    @Override
    public void lock() {
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(LOCK, guard);
        if (STATE.compareAndSet(this, FREE, LOCKED)) holder.set(caller);
        else acquireContended(caller, LOCK, Patience.FOREVER);
    }

    /** Takes the mutex if it is free, and returns whether it did. Never switches, and works in a cancelled task. */
    @Override
    public boolean tryLock() {
        return tryAcquire(SchedulerWaiter.checkpoint(TRY_LOCK, guard));
    }

    /**
     * Releases the mutex, whoever took it. Never switches, and works in a cancelled task.
     *
     * @throws IllegalMonitorStateException if it is free
     */
    @Override
    public void unlock() {
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(UNLOCK, guard);
        if (!caller.skipsRelease(guard)) release(caller);
    }

    /** Returns the mutex as reports show it. */
    @Override
    public String toString() {
        return guard.toString();
    }

    @Override
    Guard guard() {
        return guard;
    }

    @Override
    Operation interruptibleLock() {
        return LOCK_INTERRUPTIBLY;
    }

    @Override
    boolean acquire(SchedulerWaiter caller, Operation operation, long nanos) {
        return tryAcquire(caller) || (nanos > 0 && acquireContended(caller, operation, nanos));
    }

    @Override
    void release(SchedulerWaiter caller) {
        holder.clear();
        if (!STATE.compareAndSet(this, LOCKED, FREE)) releaseContended(caller);
    }

    private boolean tryAcquire(SchedulerWaiter caller) {
        if (state != FREE || !STATE.compareAndSet(this, FREE, LOCKED)) return false;
        holder.set(caller);
        return true;
    }

    private boolean acquireContended(SchedulerWaiter caller, Operation operation, long nanos) {
        long deadline = Patience.deadline(nanos, caller);
        int wakeUps = 0;
        while (true) {
            WaitNode node;
            Refund ifStuck;
            guard.lock();
            try {
                // A woken waiter comes here even if its time is up, so its wake-up is never lost to the others.
                if (wakeUps > 0) waking = false;
                if (takeOrMarkContended(caller)) return true;
                node = caller.arm(operation);
                node.number(wakeUps);
                if (wakeUps > 0) waiters.addFirst(node);
                else waiters.add(node);
                if (wakeUps >= RACES_BEFORE_HAND_OFF) handingOff = true;
                if (nanos == Patience.FOREVER && holder.get() == caller) holderWaits = true;
                if (refund == null) refund = new PassOn();
                ifStuck = refund;
            } finally {
                guard.unlock();
            }
            Outcome outcome = waiters.await(node, deadline, ifStuck);
            if (outcome != Outcome.RETRY) return outcome == Outcome.WOKEN;
            wakeUps = node.number() == REFUNDED ? 0 : wakeUps + 1;
        }
    }

    /** Under guard. Returns false only when it is safe to queue. */
    private boolean takeOrMarkContended(SchedulerWaiter caller) {
        while (true) {
            int seen = state;
            if (seen == FREE) {
                if (STATE.compareAndSet(this, FREE, waking || waiters.isEmpty() ? LOCKED : CONTENDED)) {
                    holder.set(caller);
                    return true;
                }
            } else if (waking || seen == CONTENDED || STATE.compareAndSet(this, LOCKED, CONTENDED)) {
                return false;
            }
        }
    }

    private void releaseContended(SchedulerWaiter caller) {
        boolean contended;
        WaitNode next = null;
        guard.lock();
        try {
            contended = state == CONTENDED;
            if (contended) next = passOn();
        } finally {
            guard.unlock();
        }
        if (!contended) {
            throw new IllegalMonitorStateException(
                    caller + " tried to release " + guard + ", which is not locked: unlock once for each lock");
        }
        if (next != null) next.ready();
    }

    /** Under guard. Hands the mutex to the first waiter, or frees it and lets that waiter try again. */
    private @Nullable WaitNode passOn() {
        holderWaits = false;
        WaitNode next = waiters.claimFirst(handingOff ? Outcome.WOKEN : Outcome.RETRY);
        if (handingOff && next != null) {
            holder.set(next.waiter());
            handingOff = !waiters.isEmpty() && next.number() >= RACES_BEFORE_HAND_OFF;
            next.number(HANDED_OFF);
            if (waiters.isEmpty()) STATE.setRelease(this, LOCKED);
        } else {
            handingOff = false;
            waking = next != null;
            STATE.setRelease(this, FREE);
        }
        return next;
    }

    private void describe(WaitDescription wait) {
        SchedulerWaiter heldBy;
        boolean lockedTwice;
        guard.lock();
        try {
            heldBy = state == FREE ? null : holder.get();
            lockedTwice = holderWaits;
        } finally {
            guard.unlock();
        }
        if (heldBy != null) wait.heldBy(heldBy, "held");
        if (lockedTwice) wait.hint(guard + " is not reentrant: unlock it before locking it again.");
    }

    /** Gives the next waiter the wake-up, or the mutex itself, that a waiter cannot use. */
    private final class PassOn extends TurnRefund {
        PassOn() {
            super(guard, waiters);
        }

        @Override
        public void refund(WaitNode node) {
            WaitNode next = null;
            guard.lock();
            try {
                if (!node.isClaimed()) {
                    waiters.remove(node);
                    return;
                }
                boolean holds = node.number() == HANDED_OFF && holder.get() == node.waiter();
                if (node.number() != HANDED_OFF) {
                    waking = false;
                    holds = !waiters.isEmpty() && takeOrMarkContended(node.waiter());
                }
                node.number(REFUNDED);
                if (holds) {
                    holder.clear();
                    if (!STATE.compareAndSet(Mutex.this, LOCKED, FREE) && state == CONTENDED) next = passOn();
                }
            } finally {
                guard.unlock();
            }
            if (next != null) next.ready();
        }
    }
}
