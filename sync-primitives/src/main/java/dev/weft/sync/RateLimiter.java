package dev.weft.sync;

import dev.weft.scope.Context;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import dev.weft.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.SequencedSet;

/**
 * A token bucket, like Go's {@code rate.Limiter}. It starts full, holds at most its burst, and refills at its rate, on
 * the clock of whoever made it. Callers are served in the order they came. It has no task and need not be closed.
 *
 * <p>Only {@code acquire} and {@code acquireWithin} may switch. A call that is refused or cancelled takes no tokens, and
 * those behind it move up, unless a {@link Reservation} was made behind it, whose time cannot move. A negative count is
 * an {@link IllegalArgumentException} everywhere.
 */
public final class RateLimiter {
    // All state is under guard.
    // A caller that must wait takes its tokens at once, which leaves the bucket in debt, and sleeps until that is paid.
    // Invariant: promised is the sum of the tokens of the turns in line.
    // Invariant: a turn's due time only moves earlier. Each waiter has its own deadline, so none depends on another.
    // Invariant: tokens go back only if nothing was reserved after them, or a newcomer would get that reservation's
    // time.
    private static final double NANOS_PER_SECOND = 1e9;
    private static final Operation ACQUIRE = Operation.cancellable("acquire");
    private static final Operation TRY_ACQUIRE = Operation.immediate("tryAcquire");
    private static final Operation RESERVE = Operation.immediate("reserve");
    private static final Operation CANCEL = Operation.immediate("cancel");
    private static final Operation READ = Operation.immediate("read");
    private static final Operation SET = Operation.immediate("set");

    private final Guard guard = Guard.of("RateLimiter", this::describe);
    private final SchedulerClock clock = SchedulerWaiter.current().clock();
    private final SequencedSet<Turn> line = new LinkedHashSet<>();
    private volatile double rate;
    private volatile int burst;
    private double tokens;
    private long refilledAt = clock.nanoTime();
    private long promised;

    /** The tokens of all reservations so far, less those that went back. Reservations do not stand in the line. */
    private long reserved;

    private static final class Turn {
        final SchedulerWaiter waiter;
        final int tokens;
        long due;
        long reservedAhead;
        boolean armed;

        Turn(SchedulerWaiter waiter, int tokens, long due, long reservedAhead) {
            this.waiter = waiter;
            this.tokens = tokens;
            this.due = due;
            this.reservedAhead = reservedAhead;
        }
    }

    /** Tokens that have been taken for use at a fixed time, like Go's {@code rate.Reservation}. No method switches. */
    public final class Reservation {
        private final int count;
        private final long due;
        private final long reservedAhead;
        private boolean cancelled;

        private Reservation(int count, long due, long reservedAhead) {
            this.count = count;
            this.due = due;
            this.reservedAhead = reservedAhead;
        }

        /**
         * Returns how long the holder must still wait before it acts. If a rate of 0 left the tokens with no time, that
         * is {@link Long#MAX_VALUE} nanoseconds.
         */
        public Duration delay() {
            SchedulerWaiter.checkpoint(READ, guard);
            return Duration.ofNanos(
                    due == SchedulerClock.NEVER ? Patience.FOREVER : Math.max(0, due - clock.nanoTime()));
        }

        /**
         * Says that the holder will not act. The tokens go back, unless their time has passed or a later reservation
         * stands. Does nothing the second time, and works in a cancelled task.
         */
        public void cancel() {
            SchedulerWaiter.checkpoint(CANCEL, guard);
            List<SchedulerWaiter> woken;
            guard.lock();
            try {
                if (cancelled) return;
                cancelled = true;
                refill();
                if (due < refilledAt || reserved != reservedAhead + count) return;
                reserved = reservedAhead;
                for (Turn behind : line.reversed()) {
                    if (behind.reservedAhead <= reserved) break;
                    behind.reservedAhead = reserved;
                }
                giveBack(count);
                woken = moveUp();
            } finally {
                guard.unlock();
            }
            woken.forEach(SchedulerWaiter::ready);
        }
    }

    private RateLimiter(double rate, int burst) {
        this.rate = requireRate(rate);
        this.burst = requireCount(burst, "burst");
        tokens = burst;
    }

    /**
     * Returns a limiter that gains {@code rate} tokens a second. At 0 it gives only its first burst, and at {@link
     * Double#POSITIVE_INFINITY} it allows everything, whatever the burst.
     */
    public static RateLimiter perSecond(double rate, int burst) {
        return new RateLimiter(rate, burst);
    }

    /** Returns a limiter that gains one token per interval. An interval of zero or less allows everything. */
    public static RateLimiter every(Duration interval, int burst) {
        Objects.requireNonNull(interval, "the interval is null: pass the time that one token takes");
        return new RateLimiter(NANOS_PER_SECOND / Patience.of(interval), burst);
    }

    /** Names this limiter in reports and errors, and returns it. */
    public RateLimiter named(String name) {
        guard.name(name);
        return this;
    }

    /** Declares that a thread from before the run raises a rate of 0, so a wait on it is no deadlock. Returns it. */
    public RateLimiter shared() {
        guard.share();
        return this;
    }

    /** Waits for one token. */
    public void acquire() {
        acquire(1);
    }

    /**
     * Waits for {@code count} tokens.
     *
     * @throws IllegalArgumentException if that is more than the burst
     */
    public void acquire(int count) {
        take(count, ACQUIRE, Patience.FOREVER);
    }

    /** Like {@link #acquireWithin(int, Duration)}, for one token. */
    public boolean acquireWithin(Duration timeout) {
        return acquireWithin(1, timeout);
    }

    /** Like {@link #acquire(int)}, but returns false at once if the tokens would come later than the timeout. */
    public boolean acquireWithin(int count, Duration timeout) {
        return take(count, ACQUIRE, Patience.of(timeout));
    }

    /**
     * Like {@link #acquire(int)} under the context, but returns false at once if the tokens would come after its
     * deadline: Go's {@code WaitN}.
     *
     * @throws dev.weft.scope.ContextException if the context has ended, or ends during the wait
     */
    public boolean acquireWithin(int count, Context context) {
        Objects.requireNonNull(context, "the context is null: to wait without one, call acquire(count)");
        return context.call(() -> context.deadline() instanceof Instant deadline
                ? acquireWithin(
                        count,
                        Duration.between(SchedulerWaiter.current().clock().now(), deadline))
                : take(count, ACQUIRE, Patience.FOREVER));
    }

    /**
     * Takes {@code count} tokens without waiting for them. The caller waits out the reservation's delay before it acts,
     * or cancels it. Works in a cancelled task.
     *
     * @throws IllegalArgumentException if that is more than the burst
     */
    public Reservation reserve(int count) {
        requireCount(count, "count");
        SchedulerWaiter.checkpoint(RESERVE, guard);
        guard.lock();
        try {
            if (!exceedsBurst(count)) {
                refill();
                var reservation = new Reservation(count, afterRefill(nanosToGain(count - tokens)), reserved);
                tokens -= count;
                reserved += count;
                return reservation;
            }
        } finally {
            guard.unlock();
        }
        throw moreThanTheBurst(count);
    }

    /** Takes one token if that needs no wait. Works in a cancelled task. */
    public boolean tryAcquire() {
        return tryAcquire(1);
    }

    /** Takes {@code count} tokens if that needs no wait, which more than the burst always does. */
    public boolean tryAcquire(int count) {
        return take(count, TRY_ACQUIRE, Patience.NONE);
    }

    /**
     * Returns how long {@code acquire(count)} would wait now, as for a Retry-After header, and takes nothing. If the
     * tokens would never come, that is {@link Long#MAX_VALUE} nanoseconds.
     */
    public Duration delayFor(int count) {
        requireCount(count, "count");
        SchedulerWaiter.checkpoint(READ, guard);
        guard.lock();
        try {
            refill();
            return Duration.ofNanos(exceedsBurst(count) ? Patience.FOREVER : nanosToGain(count - tokens));
        } finally {
            guard.unlock();
        }
    }

    /** Returns the tokens in the bucket now. They are negative while callers or reservations wait. */
    public double tokens() {
        SchedulerWaiter.checkpoint(READ, guard);
        guard.lock();
        try {
            refill();
            return tokens;
        } finally {
            guard.unlock();
        }
    }

    /** Returns the tokens that it gains in a second. */
    public double rate() {
        SchedulerWaiter.checkpoint(READ, guard);
        return rate;
    }

    /** Returns the most tokens that it holds. */
    public int burst() {
        SchedulerWaiter.checkpoint(READ, guard);
        return burst;
    }

    /** Changes the rate from now on. Callers that are waiting gain by a higher one, and keep their time at a lower. */
    public void setRate(double perSecond) {
        double checked = requireRate(perSecond);
        SchedulerWaiter.checkpoint(SET, guard);
        List<SchedulerWaiter> woken;
        guard.lock();
        try {
            refill();
            rate = checked;
            woken = moveUp();
        } finally {
            guard.unlock();
        }
        woken.forEach(SchedulerWaiter::ready);
    }

    /** Changes the burst from now on. Callers that are waiting are still served. */
    public void setBurst(int most) {
        requireCount(most, "burst");
        SchedulerWaiter.checkpoint(SET, guard);
        guard.lock();
        try {
            refill();
            burst = most;
            tokens = Math.min(tokens, most);
        } finally {
            guard.unlock();
        }
    }

    /** Returns the limiter as reports show it, such as {@code RateLimiter "api"} or {@code RateLimiter#3}. */
    @Override
    public String toString() {
        return guard.toString();
    }

    private boolean take(int count, Operation operation, long patience) {
        requireCount(count, "count");
        SchedulerWaiter waiter = SchedulerWaiter.checkpoint(operation, guard);
        Turn turn = null;
        guard.lock();
        try {
            if (!exceedsBurst(count)) {
                refill();
                long delay = nanosToGain(count - tokens);
                if (delay > patience) return false;
                tokens -= count;
                if (delay == 0) return true;
                turn = new Turn(waiter, count, afterRefill(delay), reserved);
                line.add(turn);
                promised += count;
            }
        } finally {
            guard.unlock();
        }
        if (turn != null) {
            await(turn);
            return true;
        }
        if (operation.equals(TRY_ACQUIRE)) return false;
        throw moreThanTheBurst(count);
    }

    private IllegalArgumentException moreThanTheBurst(int count) {
        return new IllegalArgumentException(
                guard + " can never give " + count + " at once, since its burst is " + burst + ": ask for fewer");
    }

    private void await(Turn turn) {
        boolean served = false;
        try {
            for (long due = armUnlessDue(turn); due != SchedulerClock.PAST; due = armUnlessDue(turn)) {
                Outcome outcome = turn.waiter.park(guard, turn.waiter.clock().translate(due, clock));
                if (outcome == Outcome.CANCELLED) throw turn.waiter.cancellation();
            }
            served = true;
        } finally {
            leave(turn, served);
        }
    }

    /** Returns the deadline to park until, or PAST if the turn has come. */
    private long armUnlessDue(Turn turn) {
        guard.lock();
        try {
            turn.armed = false;
            if (clock.nanoTime() >= turn.due) return SchedulerClock.PAST;
            turn.waiter.arm(ACQUIRE);
            turn.armed = true;
            return turn.due;
        } finally {
            guard.unlock();
        }
    }

    private void leave(Turn turn, boolean served) {
        List<SchedulerWaiter> woken;
        guard.lock();
        try {
            refill();
            if (line.remove(turn)) promised -= turn.tokens;
            if (!served && turn.reservedAhead == reserved) giveBack(turn.tokens);
            woken = moveUp();
        } finally {
            guard.unlock();
        }
        woken.forEach(SchedulerWaiter::ready);
    }

    /**
     * Under guard, after a refill: gives the first in line an earlier time if there is one, and returns the waiters to
     * ready. The others get theirs as they become first, so a cancellation costs the same however long the line is.
     */
    private List<SchedulerWaiter> moveUp() {
        var woken = new ArrayList<SchedulerWaiter>(0);
        while (!line.isEmpty()) {
            Turn first = line.getFirst();
            long takenSinceItCame = promised + (reserved - first.reservedAhead);
            long due = afterRefill(nanosToGain(first.tokens - (tokens + takenSinceItCame)));
            if (due < first.due) {
                first.due = due;
                if (first.armed && first.waiter.claim(Outcome.RETRY)) woken.add(first.waiter);
            }
            if (first.due > refilledAt) break;
            line.removeFirst();
            promised -= first.tokens;
        }
        return woken;
    }

    private void giveBack(int count) {
        tokens = Math.min(burst, tokens + count);
    }

    private void refill() {
        long now = clock.nanoTime();
        tokens = isUnlimited() ? burst : Math.min(burst, tokens + (now - refilledAt) * rate / NANOS_PER_SECOND);
        refilledAt = now;
    }

    /** Rounding saturates, so the answer at a rate of 0 is {@link Patience#FOREVER}. */
    private long nanosToGain(double missing) {
        return missing <= 0 ? 0 : Math.round(missing * NANOS_PER_SECOND / rate);
    }

    private long afterRefill(long nanos) {
        return nanos > SchedulerClock.NEVER - refilledAt ? SchedulerClock.NEVER : refilledAt + nanos;
    }

    private boolean exceedsBurst(int count) {
        return count > burst && !isUnlimited();
    }

    private boolean isUnlimited() {
        return rate == Double.POSITIVE_INFINITY;
    }

    private static double requireRate(double rate) {
        if (rate >= 0) return Math.abs(rate); // dividing by -0.0 would give a negative wait
        throw new IllegalArgumentException("a rate must be 0 or more tokens a second, but is " + rate
                + ": for no limit, pass Double.POSITIVE_INFINITY");
    }

    private static int requireCount(int count, String what) {
        if (count >= 0) return count;
        throw new IllegalArgumentException("a rate limiter's " + what + " must be 0 or more, but is " + count);
    }

    private void describe(WaitDescription wait) {
        wait.detail(rate + " a second, burst " + burst);
        wait.hint("at a rate of 0 no token comes; some other task must call setRate on " + guard + ".");
    }
}
