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
import dev.weft.support.TurnRefund;
import org.jspecify.annotations.Nullable;

/** Work that one caller runs while the others wait for its end: a {@link Once}, or one call of a {@link SingleFlight}. */
final class SharedCall {
    // Invariant: with guard free, there are waiters only while there is a runner. A finished call has no runner.
    private static final Outcome FINISHED = Outcome.CLOSED;
    private static final Outcome TAKE_OVER = Outcome.WOKEN;

    final Guard guard;
    private final WaitQueue waiters; // under guard
    private @Nullable SchedulerWaiter runner; // under guard
    private @Nullable Refund refund; // under guard; made for the first waiter
    private boolean runnerWaits; // under guard, for the report's hint
    private volatile boolean finished; // written under guard

    SharedCall(String kind, @Nullable SchedulerWaiter runner) {
        this.runner = runner;
        guard = Guard.of(kind, this::describe);
        waiters = new WaitQueue(guard);
    }

    boolean isFinished() {
        return finished;
    }

    /**
     * Waits while someone else runs the call.
     *
     * @return true if the caller is now the runner, and owes {@link #finish} or {@link #resign}; false if it is finished
     */
    boolean runOrWait(SchedulerWaiter caller, Operation operation) {
        while (true) {
            WaitNode node;
            Refund ifStuck;
            guard.lock();
            try {
                if (finished) return false;
                if (runner == null) {
                    runner = caller;
                    return true;
                }
                if (runner == caller) runnerWaits = true;
                if (refund == null) refund = new Resign();
                ifStuck = refund;
                node = caller.arm(operation);
                waiters.add(node);
            } finally {
                guard.unlock();
            }
            Outcome outcome = waiters.await(node, SchedulerClock.NEVER, ifStuck);
            if (outcome != Outcome.RETRY) return outcome == TAKE_OVER;
        }
    }

    /** Returns whether anyone has waited for the call. */
    boolean wasAwaited() {
        guard.lock();
        try {
            return refund != null;
        } finally {
            guard.unlock();
        }
    }

    /** Ends the call for good. What the runner wrote is visible to all who learn of it. */
    void finish() {
        WaitNode released;
        guard.lock();
        try {
            runner = null;
            finished = true;
            released = waiters.claimAll(FINISHED);
        } finally {
            guard.unlock();
        }
        if (released != null) released.ready();
    }

    /** Makes the oldest waiter the runner, or leaves the call to whoever comes next. */
    void resign() {
        replaceRunner(null);
    }

    /** Makes the oldest waiter the runner. If there is none, returns false and the caller is still the runner. */
    boolean handOver(SchedulerWaiter caller) {
        return replaceRunner(caller);
    }

    private boolean replaceRunner(@Nullable SchedulerWaiter ifNobodyWaits) {
        WaitNode heir;
        guard.lock();
        try {
            heir = waiters.claimFirst(TAKE_OVER);
            runner = heir == null ? ifNobodyWaits : heir.waiter();
            runnerWaits = false;
        } finally {
            guard.unlock();
        }
        if (heir == null) return false;
        heir.ready();
        return true;
    }

    private void describe(WaitDescription wait) {
        SchedulerWaiter runBy;
        boolean recursive;
        guard.lock();
        try {
            runBy = runner;
            recursive = runnerWaits;
        } finally {
            guard.unlock();
        }
        if (runBy != null) wait.heldBy(runBy, "being run");
        if (recursive) wait.hint(guard + " was called from inside its own body, which then waits for itself.");
    }

    private final class Resign extends TurnRefund {
        Resign() {
            super(guard, waiters);
        }

        @Override
        public void refund(WaitNode node) {
            waiters.withdraw(node);
            // A waiter that was claimed before the call finished is its runner, so nobody else can finish it.
            if (node.isClaimed() && !finished) resign();
        }
    }
}
