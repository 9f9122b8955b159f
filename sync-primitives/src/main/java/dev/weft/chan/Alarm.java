package dev.weft.chan;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The receiving side of a timer or a ticker. Nothing fires it: a receiver compares the clock with the time that it is
 * due, and the first in line parks with that time as its own deadline.
 */
sealed class Alarm permits Timer {
    // A Ticker has an Alarm instead of being one. A hidden superclass of both would be the inferred type of
    // List.of(timer, ticker), which users' code could then not compile against.
    // All state is under guard; due is also read without it, as a hint.
    // Invariant: a leader among the receivers wakes no later than due. Whoever sets or stops the alarm sends the
    // leaders to look again.
    static final Operation RESET = Operation.immediate("reset");
    static final Operation STOP = Operation.immediate("stop");
    private static final Operation TRY_RECEIVE = Operation.immediate("tryReceive");
    private static final long ONCE = 0;

    private enum State {
        NEVER_SET,
        RUNNING,
        STOPPED,
        RECEIVED
    }

    final Guard guard;
    private final AlarmReceivers receivers;
    private final SchedulerClock clock = SchedulerWaiter.current().clock();
    private State state = State.NEVER_SET;
    private long due = SchedulerClock.NEVER;
    private long period;

    // The reading and the time of day when it was set, from which values are counted. No Instant, so that a reset
    // needs no allocation.
    private long setAt;
    private long setAtEpochSecond;
    private int setAtNano;

    Alarm(String kind) {
        guard = Guard.of(kind, this::describe);
        receivers = new AlarmReceivers(guard);
    }

    /** Waits for the next value, which is the time that it was due. May switch; cancellation consumes nothing. */
    public Instant receive() {
        return Objects.requireNonNull(take(Chan.RECEIVE, Patience.FOREVER));
    }

    /** The same as {@link #receive}, since this channel is never closed. */
    public Instant receiveOrNull() {
        return receive();
    }

    /** Returns the value if one is due, or else null. Never switches, and works in a cancelled task. */
    public @Nullable Instant tryReceive() {
        return take(TRY_RECEIVE, Patience.NONE);
    }

    /** Like {@link #receive}, but returns null after the timeout. */
    public @Nullable Instant receiveWithin(Duration timeout) {
        return take(Chan.RECEIVE, Patience.of(timeout));
    }

    /** Returns a new select case that is ready when a value is due. */
    public Case.Receive<Instant> receiving() {
        return new Case.Receive<>(new Receiving());
    }

    /** Returns what reports call this, such as {@code Timer "election"} or {@code Ticker#3}. */
    @Override
    public String toString() {
        return guard.toString();
    }

    /** Replaces the setting, and returns whether a value of the old one was still to come. */
    final boolean setOnce(long delay) {
        return change(State.RUNNING, delay, ONCE);
    }

    final void setRepeating(long period) {
        change(State.RUNNING, period, period);
    }

    /** Returns whether a value was still to come. */
    final boolean unset() {
        return change(State.STOPPED, Patience.FOREVER, ONCE);
    }

    private boolean change(State newState, long delay, long newPeriod) {
        boolean wasRunning;
        WaitNode parked;
        guard.lock();
        try {
            wasRunning = state == State.RUNNING;
            if (newState == State.RUNNING) markNow();
            state = newState;
            due = saturatedSum(setAt, delay);
            period = newPeriod;
            parked = receivers.claimLeaders();
        } finally {
            guard.unlock();
        }
        if (parked != null) parked.ready();
        return wasRunning;
    }

    private void markNow() {
        // In this order, no value lies in the future when it is received.
        Instant now = clock.now();
        setAtEpochSecond = now.getEpochSecond();
        setAtNano = now.getNano();
        setAt = clock.nanoTime();
    }

    private @Nullable Instant take(Operation operation, long patience) {
        SchedulerWaiter receiver = SchedulerWaiter.checkpoint(operation, guard);
        long deadline = Patience.deadline(patience, receiver);
        boolean lastLook = patience == Patience.NONE;
        WaitNode node = null;
        try {
            while (true) {
                long lent;
                WaitQueue line;
                guard.lock();
                try {
                    Instant value = takeIfDue();
                    if (value != null || lastLook) return value;
                    lent = deadlineFor(receiver);
                    node = receiver.arm(operation);
                    line = receivers.add(node);
                } finally {
                    guard.unlock();
                }
                if (line.await(node, Math.min(lent, deadline)) == Outcome.TIMED_OUT && deadline < lent) {
                    // Those ahead of it may have given up before a value that came in time.
                    if (!wasDueBy(deadline, receiver)) return null;
                    lastLook = true;
                }
            }
        } finally {
            if (node != null) receivers.resign(receiver);
        }
    }

    /** Under guard: returns when a receiver that is about to queue has to look again. */
    private long deadlineFor(SchedulerWaiter receiver) {
        return receivers.wouldLead(receiver) ? receiver.clock().translate(due, clock) : SchedulerClock.NEVER;
    }

    /** A hint, for a receiver whose deadline has passed. */
    private boolean wasDueBy(long deadline, SchedulerWaiter receiver) {
        return receiver.clock().translate(due, clock) <= deadline;
    }

    private @Nullable Instant takeIfDue() {
        if (due == SchedulerClock.NEVER || !clock.hasReached(due)) return null;
        Instant value = Instant.ofEpochSecond(setAtEpochSecond, setAtNano).plusNanos(due - setAt);
        if (period == ONCE) {
            state = State.RECEIVED;
            due = SchedulerClock.NEVER;
        } else {
            long now = clock.nanoTime();
            due = saturatedSum(now - (now - due) % period, period);
        }
        return value;
    }

    private static long saturatedSum(long reading, long delay) {
        long sum = reading + delay;
        return sum < 0 ? SchedulerClock.NEVER : sum;
    }

    private void describe(WaitDescription wait) {
        State seen;
        guard.lock();
        try {
            seen = state;
        } finally {
            guard.unlock();
        }
        switch (seen) {
            case RUNNING -> wait.detail("running");
            case STOPPED -> {
                wait.detail("stopped");
                wait.hint("stop() does not wake the receivers of " + guard + "; select on a Signal or a Context too.");
            }
            case RECEIVED -> {
                wait.detail("already received");
                wait.hint(guard + " gives one value to one receiver; reset it, or use a Ticker.");
            }
            case NEVER_SET -> {
                wait.detail("made by afterFunc");
                wait.neverCompletes();
                wait.hint("an afterFunc timer gives no value; use Timer.after, or let its action fire a Signal.");
            }
        }
    }

    /** A receive, as a select sees it. A select that has queued it owes a {@link #resign}. */
    final class Receiving implements Selectable {
        @Override
        public Guard guard() {
            return guard;
        }

        @Override
        public Operation operation() {
            return Chan.RECEIVE;
        }

        @Override
        public boolean mayBeReady() {
            return due != SchedulerClock.NEVER && clock.hasReached(due);
        }

        @Override
        public @Nullable Outcome tryNow(WaitNode node) {
            Instant value = takeIfDue();
            if (value == null) return null;
            node.value(value);
            return Outcome.WOKEN;
        }

        @Override
        public long deadline(SchedulerClock waiterClock) {
            return deadlineFor(SchedulerWaiter.current());
        }

        @Override
        public void enqueue(WaitNode node) {
            receivers.add(node);
        }

        @Override
        public void withdraw(WaitNode node) {
            receivers.remove(node);
        }

        boolean wasDueBy(long deadline, SchedulerWaiter waiter) {
            return Alarm.this.wasDueBy(deadline, waiter);
        }

        /** With no guard held: leaves the watching of the time to the next in line, unless the waiter is queued. */
        void resign(SchedulerWaiter waiter) {
            receivers.resign(waiter);
        }
    }
}
