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
import java.time.Duration;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A fixed number of permits, taken and given back in any amounts. Requests are granted whole and in arrival order, so
 * small ones never starve a large one. Only a task that cannot run, since it was abandoned or its host has stopped
 * pumping, loses its place. Anyone may release. A release happens-before every later acquire.
 */
public final class Semaphore {
    // Invariant: 0 <= free <= total.
    // Invariant: with guard free, the first waiter does not fit, or one has given up and is about to grant the rest.
    private static final Operation ACQUIRE = Operation.cancellable("acquire");
    private static final Operation ACQUIRE_TOO_MANY = Operation.cancellable("oversized acquire");
    private static final Operation TRY_ACQUIRE = Operation.immediate("tryAcquire");
    private static final Operation RELEASE = Operation.immediate("release");

    private final Guard guard = Guard.of("Semaphore", this::describe);
    private final WaitQueue waiters = new WaitQueue(guard); // under guard; a node's number is the permits it wants
    private final Refund refund = new GiveBack();
    private final long total;
    private long free; // under guard

    /**
     * Makes a semaphore with all its permits free.
     *
     * @throws IllegalArgumentException if {@code total} is negative
     */
    public Semaphore(long total) {
        if (total < 0) throw new IllegalArgumentException("a Semaphore needs zero or more permits, not " + total);
        this.total = total;
        free = total;
    }

    /** Names this semaphore in reports, and returns it. */
    public Semaphore named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run releases permits of this semaphore, and returns it. While a task waits
     * for them, a sleep of all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public Semaphore shared() {
        guard.share();
        return this;
    }

    /**
     * Takes {@code n} permits, waiting behind earlier requests. May switch. A request for more than the total waits
     * until it is cancelled, and holds nobody up.
     *
     * @throws CancellationException if the caller is cancelled before it is granted the permits; it then has none
     * @throws IllegalArgumentException if {@code n} is negative
     */
    public void acquire(long n) {
        acquire(ACQUIRE, n, Patience.FOREVER);
    }

    /**
     * Takes {@code n} permits if that many are free and nobody is waiting, and returns whether it did. Never switches,
     * and works in a cancelled task.
     *
     * @throws IllegalArgumentException if {@code n} is negative
     */
    public boolean tryAcquire(long n) {
        return acquire(TRY_ACQUIRE, n, 0);
    }

    /**
     * Like {@link #acquire(long)}, but gives up after {@code timeout}.
     *
     * @return whether the caller now has the permits
     */
    public boolean acquireWithin(long n, Duration timeout) {
        return acquire(ACQUIRE, n, Patience.of(timeout));
    }

    /**
     * Gives back {@code n} permits. Never switches, and works in a cancelled task.
     *
     * @throws IllegalArgumentException if {@code n} is negative
     * @throws IllegalStateException if fewer than {@code n} are taken; none is given back
     */
    public void release(long n) {
        if (n < 0) throw negative(RELEASE, n);
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(RELEASE, guard);
        long taken = giveBackAndGrant(n);
        if (n > taken) {
            throw new IllegalStateException(caller + " tried to release " + n + " permits of " + guard + ", but only "
                    + taken + " are taken: release no more than was acquired");
        }
    }

    /** Returns the semaphore as reports show it. */
    @Override
    public String toString() {
        return guard.toString();
    }

    private boolean acquire(Operation operation, long n, long nanos) {
        if (n < 0) throw negative(operation, n);
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(operation, guard);
        long deadline = SchedulerClock.NEVER;
        while (true) {
            WaitNode node;
            guard.lock();
            try {
                if (n <= free && waiters.isEmpty()) {
                    free -= n;
                    return true;
                }
                if (nanos <= 0) return false;
                node = caller.arm(n > total ? ACQUIRE_TOO_MANY : operation);
                node.number(n);
                if (n <= total) waiters.add(node);
            } finally {
                guard.unlock();
            }
            deadline = Math.min(deadline, Patience.deadline(nanos, caller));
            Outcome outcome = awaitGrant(node, deadline);
            if (outcome != Outcome.RETRY) return outcome == Outcome.WOKEN;
        }
    }

    private Outcome awaitGrant(WaitNode node, long deadline) {
        try {
            return waiters.await(node, deadline, refund);
        } finally {
            // Those behind a waiter that gave up may fit.
            if (!node.isClaimed()) giveBackAndGrant(0);
        }
    }

    /** Returns how many permits were taken. If that is less than {@code n}, nothing has changed. */
    private long giveBackAndGrant(long n) {
        long taken;
        WaitNode granted = null;
        guard.lock();
        try {
            taken = total - free;
            if (n <= taken) {
                free += n;
                granted = grant();
            }
        } finally {
            guard.unlock();
        }
        if (granted != null) granted.ready();
        return taken;
    }

    private @Nullable WaitNode grant() {
        WaitNode batch = null;
        for (WaitNode node = waiters.first(); node != null && node.number() <= free; node = waiters.first()) {
            if (waiters.claim(node, Outcome.WOKEN)) {
                free -= node.number();
                batch = node.addTo(batch);
            }
        }
        return batch;
    }

    private IllegalArgumentException negative(Operation operation, long n) {
        return new IllegalArgumentException(
                operation.name() + " on " + guard + " needs zero or more permits, not " + n);
    }

    private void describe(WaitDescription wait) {
        long left;
        guard.lock();
        try {
            left = free;
        } finally {
            guard.unlock();
        }
        wait.detail(left + " of " + total + " free");
        if (wait.operation().equals(ACQUIRE_TOO_MANY)) {
            wait.neverCompletes();
            wait.hint("ask " + guard + " for no more than its total of " + total + ".");
        } else {
            wait.hint("look for a forgotten release on " + guard + ": call it in a finally.");
        }
    }

    private final class GiveBack extends TurnRefund {
        GiveBack() {
            super(guard, waiters);
        }

        @Override
        public void refund(WaitNode node) {
            // Once the node is out of the queue, nobody can claim it any more.
            waiters.withdraw(node);
            giveBackAndGrant(node.isClaimed() ? node.number() : 0);
        }
    }
}
