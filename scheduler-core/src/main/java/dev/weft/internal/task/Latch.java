package dev.weft.internal.task;

import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;

/** Opens once: what a join, an await and a blocking call wait on. */
public final class Latch {
    // Invariant: with the guard free, an open latch has no waiters.
    public final GuardState guard;
    final WaitQueue waiters;
    private boolean open; // under guard

    public Latch(GuardState guard) {
        this.guard = guard;
        this.waiters = new WaitQueue(guard);
    }

    /** Returns a latch that something outside the scheduler will open, so that waiting on it is never a deadlock. */
    public static Latch external(String kind) {
        var guard = GuardState.unnumbered(kind, GuardState.NOTHING_TO_ADD);
        guard.share();
        return new Latch(guard);
    }

    public void open() {
        open(Outcome.WOKEN);
    }

    /** With {@link Outcome#RETRY}, a select that waits here looks again instead of choosing the case. */
    void open(Outcome outcome) {
        WaitNode woken;
        guard.lock();
        try {
            open = true;
            woken = waiters.claimAll(outcome);
        } finally {
            guard.unlock();
        }
        if (woken != null) woken.ready();
    }

    /** Returns false on timeout. The caller has passed its checkpoint. */
    public boolean await(Waiter caller, Operation operation, long deadline) {
        WaitNode node;
        guard.lock();
        try {
            if (open) return true;
            node = caller.arm(operation);
            waiters.add(node);
        } finally {
            guard.unlock();
        }
        return waiters.await(node, deadline) != Outcome.TIMED_OUT;
    }
}
