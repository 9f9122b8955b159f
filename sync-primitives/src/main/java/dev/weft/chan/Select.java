package dev.weft.chan;

import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Selectable;
import dev.weft.support.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Go's {@code select}: completes exactly one of several operations, chosen uniformly among those that are ready. A
 * parked select goes to the first counterpart that arrives, and never pairs with itself.
 *
 * <p>Every form may switch. One that is cancelled or times out has sent and received nothing. Every form throws {@link
 * ChannelClosedException} if it chooses a send on a closed channel, {@link ChannelFailedException} if it chooses a
 * receive on one that has failed and is drained, {@link IllegalArgumentException} if a case is passed twice, and
 * {@link IllegalStateException} if a case is in use by another select or is an enabled send with no value.
 */
public final class Select {
    // A select first tries the cases that look ready, under one guard at a time. Only if none is does it take all the
    // guards, which gives the one instant at which nothing is ready, to take the default or to queue on every case.

    /** What {@link #selectNow} and {@link #selectWithin} return when no case was chosen. */
    public static final int NONE = -1;

    static final Operation SELECT = Operation.cancellable("select");

    private Select() {}

    /** Waits for a case and returns its index. With no enabled case, it waits until cancelled. */
    public static int select(Case... cases) {
        return select(cases, Patience.FOREVER);
    }

    /** Returns the index of a ready case, or {@link #NONE} if at one instant none was ready: Go's {@code default}. */
    public static int selectNow(Case... cases) {
        return select(cases, Patience.NONE);
    }

    /** Waits for a case and returns its index, or {@link #NONE} after the timeout. */
    public static int selectWithin(Duration timeout, Case... cases) {
        return select(cases, Patience.of(timeout));
    }

    /**
     * Waits for a case, runs its action in the caller, and returns what that returns. It allocates, which {@link
     * #select} does not.
     *
     * @throws IllegalArgumentException if more than one branch is an {@link #onTimeout} or an {@link #otherwise}
     */
    @SafeVarargs
    public static <R extends @Nullable Object, X extends Exception> R choose(
            Branch<? extends R, ? extends X>... branches) throws X {
        var cases = new ArrayList<Case>();
        var actions = new ArrayList<ValueBody<? extends R, ? extends X>>();
        Branch<? extends R, ? extends X> fallback = null;
        for (Branch<? extends R, ? extends X> branch : branches) {
            Objects.requireNonNull(branch, "a branch is null: to skip one, call enable(false) on its case");
            if (branch.when != null) {
                cases.add(branch.when);
                actions.add(branch.action);
            } else if (fallback == null) {
                fallback = branch;
            } else {
                throw new IllegalArgumentException(
                        "choose takes one onTimeout or otherwise at most: keep the earliest");
            }
        }
        int winner = select(cases.toArray(new Case[0]), fallback == null ? Patience.FOREVER : fallback.patience);
        if (winner != NONE) return actions.get(winner).call();
        return Objects.requireNonNull(fallback).action.call();
    }

    /** Returns the branch that {@link #choose} takes if it has waited for the timeout. Never switches. */
    public static <R extends @Nullable Object, X extends Exception> Branch<R, X> onTimeout(
            Duration timeout, ValueBody<R, X> action) {
        return new Branch<>(null, Patience.of(timeout), action);
    }

    /** Returns the branch that {@link #choose} takes if no case is ready: Go's {@code default}. Never switches. */
    public static <R extends @Nullable Object, X extends Exception> Branch<R, X> otherwise(ValueBody<R, X> action) {
        return new Branch<>(null, Patience.NONE, action);
    }

    /** Returns a new case that is ready once {@link Task#join} would return. Never switches. */
    public static Case joining(Task task) {
        return Case.of(Selectable.joining(task));
    }

    private static int select(Case[] cases, long patience) {
        SchedulerWaiter waiter = checkpoint(cases);
        int winner = tryCandidates(cases, prepare(cases, waiter), waiter);
        return winner != NONE ? winner : await(cases, waiter, patience);
    }

    private static SchedulerWaiter checkpoint(Case[] cases) {
        Objects.requireNonNull(cases, "the array of cases is null");
        try {
            return SchedulerWaiter.checkpoint(SELECT);
        } catch (CancellationException e) {
            for (Case each : cases) {
                if (each != null) each.forgetResult();
            }
            throw e;
        }
    }

    /** Refuses misuse, forgets the last results, and returns how many cases it has listed as candidates. */
    private static int prepare(Case[] cases, SchedulerWaiter waiter) {
        int candidates = 0;
        for (int i = 0; i < cases.length; i++) {
            Case each = cases[i];
            if (each == null
                    || each.busy
                    || (each.lacksValue && each.enabled)
                    || (each.position < i && cases[each.position] == each)) {
                throw misuse(cases, i);
            }
            each.position = i;
            each.forgetResult();
            if (each.enabled) {
                waiter.touch(each.guard);
                if (each.selectable.mayBeReady()) cases[candidates++].candidate = i;
            }
        }
        return candidates;
    }

    private static RuntimeException misuse(Case[] cases, int index) {
        Case wrong = cases[index];
        if (wrong == null) {
            return new NullPointerException("case " + index + " is null: to skip a case, call enable(false) on it");
        }
        if (wrong.lacksValue && wrong.enabled) {
            return new IllegalStateException(
                    "the case \"" + wrong + "\" has no value: call set(value) or enable(false) before selecting");
        }
        if (Arrays.asList(cases).subList(0, index).contains(wrong)) {
            return new IllegalArgumentException(
                    "the case \"" + wrong + "\" is passed twice to one select: make a second case instead");
        }
        return wrong.inUse();
    }

    private static int tryCandidates(Case[] cases, int count, SchedulerWaiter waiter) {
        for (int left = count; left > 0; left--) {
            Case slot = cases[left == 1 ? 0 : waiter.choose(left)];
            int index = slot.candidate;
            if (index >= cases.length) throw slot.inUse();
            Case picked = cases[index];
            if (tryAlone(picked)) return picked.win();
            slot.candidate = cases[left - 1].candidate;
        }
        return NONE;
    }

    private static boolean tryAlone(Case picked) {
        picked.guard.lock();
        try {
            if (!picked.busy) return tryLocked(picked);
        } finally {
            picked.guard.unlock();
        }
        throw picked.inUse();
    }

    private static boolean tryLocked(Case picked) {
        Outcome outcome = picked.selectable.tryNow(picked.node);
        if (outcome == null) return false;
        picked.busy = true;
        picked.closed = outcome == Outcome.CLOSED;
        return true;
    }

    private static int await(Case[] cases, SchedulerWaiter waiter, long patience) {
        long deadline = Patience.deadline(patience, waiter);
        List<Alarm.Receiving> leading = null;
        try {
            while (anyEnabled(cases)) {
                Case first = tryAllOrEnqueue(cases, waiter, deadline);
                if (first == null) return NONE;
                if (!first.queued) return first.win();
                resign(leading, waiter); // of those that it has not queued for again
                leading = null;
                long wakeAt = Math.min(deadline, QueuedCases.earliestLent(first));
                Outcome outcome = null;
                Case claimed;
                try {
                    outcome = waiter.park(QueuedCases.selectables(first), wakeAt);
                } finally {
                    if (outcome == Outcome.RETRY) leading = QueuedCases.alarms(first);
                    claimed = QueuedCases.withdraw(first, waiter, outcome);
                }
                if (claimed != null) return claimed.win();
                if (outcome == Outcome.CANCELLED) throw waiter.cancellation();
                int winner = NONE;
                if (outcome == Outcome.TIMED_OUT) {
                    // The deadline that came first wins, even if more cases became ready while this task was waking.
                    winner = tryCandidates(cases, listLenders(cases, wakeAt, waiter), waiter);
                    if (wakeAt == deadline) return winner;
                }
                if (winner == NONE) winner = tryCandidates(cases, prepare(cases, waiter), waiter);
                if (winner != NONE) return winner;
            }
        } finally {
            resign(leading, waiter);
        }
        return awaitNothing(waiter, deadline);
    }

    private static void resign(@Nullable List<Alarm.Receiving> alarms, SchedulerWaiter waiter) {
        if (alarms == null) return;
        for (Alarm.Receiving alarm : alarms) alarm.resign(waiter);
    }

    private static boolean anyEnabled(Case[] cases) {
        for (Case each : cases) {
            if (each.enabled) return true;
        }
        return false;
    }

    private static int awaitNothing(SchedulerWaiter waiter, long deadline) {
        if (deadline == SchedulerClock.PAST) return NONE;
        waiter.arm(SELECT);
        if (waiter.park(List.of(), deadline) == Outcome.CANCELLED) throw waiter.cancellation();
        return NONE;
    }

    /** Returns a case that was ready, or else the first of the queued cases, or null if the deadline allows no waiting. */
    private static @Nullable Case tryAllOrEnqueue(Case[] cases, SchedulerWaiter waiter, long deadline) {
        int[] order = GuardOrder.of(cases);
        Case contested = null;
        GuardOrder.lock(cases, order);
        try {
            for (int i = 0; i < cases.length && contested == null; i++) {
                Case each = cases[i];
                if (!each.enabled) continue;
                if (each.busy) contested = each;
                else if (tryLocked(each)) return each;
            }
            if (contested == null) return deadline == SchedulerClock.PAST ? null : QueuedCases.enqueue(cases, waiter);
        } finally {
            GuardOrder.unlock(cases, order, order.length);
        }
        throw contested.inUse();
    }

    private static int listLenders(Case[] cases, long deadline, SchedulerWaiter waiter) {
        int candidates = 0;
        for (int i = 0; i < cases.length; i++) {
            Case each = cases[i];
            // An alarm lends its deadline only to the first in line, who may have given up before it.
            boolean inTime = each.lent == deadline
                    || (each.selectable instanceof Alarm.Receiving alarm && alarm.wasDueBy(deadline, waiter));
            if (each.enabled && inTime) cases[candidates++].candidate = i;
        }
        return candidates;
    }
}
