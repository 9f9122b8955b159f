package dev.weft.sync;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.SchedulerWaiter.SingleCarrier;
import dev.weft.support.Patience;
import org.jspecify.annotations.Nullable;

/**
 * Guards a section that has no switch point. On one carrier such a section is atomic already, so the lock only checks
 * that it stays so, and uses no atomic instruction. In threads mode and on ordinary threads it is a real lock. Leaving
 * happens-before the next entry.
 *
 * <p>On every backend it is misuse to call, inside the section, a Weft operation that may switch, even one that would
 * not have had to. While a single-carrier scheduler that has used the lock is alive, so is any use from outside that
 * scheduler, unless the lock is {@link #shared}.
 */
public final class WeakLock {
    // Invariant: while owner is live, only its tasks enter, and they leave the mutex alone. Everyone else who is
    // inside holds the mutex, with owner null.
    // Invariant: owner changes only under guard, and is set only by one who holds the mutex. Shared implies no owner.
    private static final Operation HOLD = Operation.immediate("hold");
    private static final Operation HOLD_WAITING = Operation.uncancellable("hold");
    private static final Operation LEAVE = Operation.immediate("leave");

    private final Mutex mutex = new Mutex("WeakLock");
    private final Guard guard = mutex.guard();
    private final Holder inside = new Holder();
    private final Held held = this::leave;
    private volatile @Nullable SingleCarrier owner;
    private volatile boolean shared;

    /** Makes a lock that nobody has used. */
    public WeakLock() {}

    /** Names this lock in reports, and returns it. */
    public WeakLock named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Makes this a real lock everywhere, for use by several schedulers or by outside threads, and returns it. A task
     * may then have to wait for it, so {@link #hold} becomes a switch point.
     *
     * @throws IllegalStateException if a live carrier has used the lock, unless this is called on that carrier,
     *     outside the section
     */
    public WeakLock shared() {
        SingleCarrier previous = owner;
        boolean mayBeInside = previous != null
                && previous.isLive()
                && (previous != SchedulerWaiter.current().carrier() || inside.get() != null);
        if (mayBeInside || !changeOwner(previous, null, true)) {
            throw new IllegalStateException(guard + " is already in use: call shared() where it is made");
        }
        guard.share();
        return this;
    }

    /**
     * Enters the section, and returns what leaves it at the end of a try-with-resources block. Never sees cancellation.
     * Never switches, unless the lock is {@link #shared}.
     *
     * @throws IllegalStateException if the caller is already inside, or the lock belongs to another carrier
     */
    public Held hold() {
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(shared ? HOLD_WAITING : HOLD, guard);
        SingleCarrier carrier = caller.carrier();
        if (carrier == null || carrier != owner || inside.get() != null) enterSlowly(caller, carrier);
        inside.set(caller);
        caller.forbidSwitching(guard);
        return held;
    }

    /** Returns the lock as reports show it. */
    @Override
    public String toString() {
        return guard.toString();
    }

    private void enterSlowly(SchedulerWaiter caller, @Nullable SingleCarrier carrier) {
        SchedulerWaiter occupant = inside.get();
        if (occupant == caller) {
            throw new IllegalStateException(
                    caller + " tried to enter " + guard + " twice: it is not reentrant, so leave it first");
        }
        if (carrier != null && carrier == owner) {
            throw new IllegalStateException(caller + " tried to enter " + guard + " while " + occupant
                    + " was inside: that task blocked in the JDK or ended without leaving. Use a Mutex to block");
        }
        boolean adopting = carrier != null && !shared;
        if (!mutex.acquire(caller, HOLD_WAITING, adopting ? 0 : Patience.FOREVER)) throw foreign(caller);
        SingleCarrier previous = owner;
        if (previous == null && !adopting) return;
        boolean allowed =
                (previous == null || !previous.isLive()) && changeOwner(previous, adopting ? carrier : null, false);
        if (!allowed || owner != null) mutex.release(caller);
        if (!allowed) throw foreign(caller);
    }

    /** Returns false if the owner is no longer {@code expected}. A shared lock stays without one. */
    private boolean changeOwner(@Nullable SingleCarrier expected, @Nullable SingleCarrier next, boolean share) {
        guard.lock();
        try {
            if (owner != expected && owner != null) return false;
            if (share) shared = true;
            owner = shared ? null : next;
            return true;
        } finally {
            guard.unlock();
        }
    }

    private IllegalStateException foreign(SchedulerWaiter caller) {
        return new IllegalStateException(caller + " tried to enter " + guard
                + ", which is in use on another carrier or thread: declare it shared(), or use a Mutex");
    }

    private void leave() {
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(LEAVE, guard);
        if (inside.get() != caller) {
            throw new IllegalMonitorStateException(caller + " tried to leave " + guard
                    + " without being inside: close each hold once, in the task that entered");
        }
        inside.clear();
        caller.allowSwitching(guard);
        if (owner == null) mutex.release(caller);
    }
}
