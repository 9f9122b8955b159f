package dev.weft.net;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import org.jspecify.annotations.Nullable;

/** One direction of a socket: who may use the transport, and who waits for it to be ready. */
final class Lane {
    // Invariant: one caller at most has taken the lane, and keeps it while it waits. So two writes never mix. The
    // others get it in the order in which they came.
    // Invariant: no signal is lost. A caller reads signals before it tries the transport, and parks only if the count
    // is still the same under the guard.
    // All fields are written under guard.
    private final Guard guard;

    /** The caller that has the lane, and select cases. */
    final WaitQueue watchers;

    private @Nullable WaitQueue queued; // made for the first caller that finds the lane taken
    private volatile int signals;
    private boolean taken;
    private boolean missed; // a select found the lane taken, and must look again once it is free
    private boolean closed;

    Lane(Guard guard) {
        this.guard = guard;
        watchers = new WaitQueue(guard);
    }

    int signals() {
        return signals;
    }

    /** Takes the lane if it is free. If not, a signal follows its release. */
    boolean tryTake() {
        guard.lock();
        try {
            boolean free = !taken;
            if (free) taken = true;
            else missed = true;
            return free;
        } finally {
            guard.unlock();
        }
    }

    /** Waits for the lane, and returns WOKEN if the caller has it, or else CLOSED or TIMED_OUT. May switch. */
    Outcome take(SchedulerWaiter waiter, Operation operation, long deadline) {
        WaitQueue line;
        WaitNode node;
        guard.lock();
        try {
            if (closed) return Outcome.CLOSED;
            if (!taken) {
                taken = true;
                return Outcome.WOKEN;
            }
            if (queued == null) queued = new WaitQueue(guard);
            line = queued;
            node = waiter.arm(operation);
            line.add(node);
        } finally {
            guard.unlock();
        }
        return line.await(node, deadline);
    }

    /**
     * Passes the lane on, or frees it.
     *
     * @param changed whether the caller may have left the transport ready, which nothing else would tell a select
     */
    void release(boolean changed) {
        WaitNode woken;
        guard.lock();
        try {
            missed |= changed;
            woken = queued == null ? null : queued.claimFirst(Outcome.WOKEN);
            if (woken == null) {
                taken = false;
                if (missed) woken = claimWatchers();
                missed = false;
            }
        } finally {
            guard.unlock();
        }
        if (woken != null) woken.ready();
    }

    /** Waits for a signal, unless one has come since {@link #signals} returned {@code seen}. May switch. */
    Outcome await(SchedulerWaiter waiter, Operation operation, int seen, long deadline) {
        WaitNode node;
        guard.lock();
        try {
            if (signals != seen) return Outcome.RETRY;
            node = waiter.arm(operation);
            watchers.add(node);
        } finally {
            guard.unlock();
        }
        return watchers.await(node, deadline);
    }

    /** Returns whether anyone was waiting. */
    boolean signal() {
        WaitNode woken;
        guard.lock();
        try {
            woken = claimWatchers();
        } finally {
            guard.unlock();
        }
        if (woken != null) woken.ready();
        return woken != null;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // under guard
    private @Nullable WaitNode claimWatchers() {
        signals++;
        return watchers.claimAll(Outcome.RETRY);
    }

    /** Ends every wait, also those behind a caller that cannot run. */
    void close() {
        WaitNode refused;
        guard.lock();
        try {
            closed = true;
            refused = queued == null ? null : queued.claimAll(Outcome.CLOSED);
        } finally {
            guard.unlock();
        }
        signal();
        if (refused != null) refused.ready();
    }
}
