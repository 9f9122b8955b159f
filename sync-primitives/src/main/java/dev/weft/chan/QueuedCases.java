package dev.weft.chan;

import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Selectable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cases of a parked select, as a list through {@link Case#nextQueued} that is known by its first case. Withdrawing
 * goes by this list, since other tasks can reach the caller's array while the select is parked.
 */
final class QueuedCases {
    private QueuedCases() {}

    /** With every guard held: queues the enabled cases, of which there is at least one, and arms the waiter. */
    static Case enqueue(Case[] cases, SchedulerWaiter waiter) {
        SchedulerClock clock = waiter.clock();
        Case first = null;
        Case last = null;
        boolean armed = false;
        try {
            for (Case each : cases) {
                if (!each.enabled) continue;
                each.lent = each.selectable.deadline(clock);
                each.node.bind(waiter);
                each.selectable.enqueue(each.node);
                each.busy = true;
                each.queued = true;
                if (last == null) first = each;
                else last.nextQueued = each;
                last = each;
            }
            // No waker can see the nodes yet. Arming last leaves nothing to undo in the waiter if a Selectable throws.
            waiter.arm(Select.SELECT);
            armed = true;
        } finally {
            if (!armed) rollBack(first);
        }
        return Objects.requireNonNull(first);
    }

    static long earliestLent(Case first) {
        long earliest = SchedulerClock.NEVER;
        for (Case each = first; each != null; each = each.nextQueued) earliest = Math.min(earliest, each.lent);
        return earliest;
    }

    /** Returns the cases that receive from a timer or a ticker, or null if there is none. */
    static @Nullable List<Alarm.Receiving> alarms(Case first) {
        List<Alarm.Receiving> alarms = null;
        for (Case each = first; each != null; each = each.nextQueued) {
            if (!(each.selectable instanceof Alarm.Receiving alarm)) continue;
            if (alarms == null) alarms = new ArrayList<>(1);
            alarms.add(alarm);
        }
        return alarms;
    }

    static List<Selectable> selectables(Case first) {
        ArrayList<Selectable> list = first.parkedOn;
        if (list == null) first.parkedOn = list = new ArrayList<>();
        for (Case each = first; each != null; each = each.nextQueued) list.add(each.selectable);
        return list;
    }

    /**
     * With no guard held: unlinks every node, and gives up every case but the one that a waker completed. After
     * {@link Outcome#RETRY} the waiter keeps its lead among the receivers of its {@link #alarms}.
     *
     * @param outcome null if the park threw
     * @return the completed case, if there is one
     */
    static @Nullable Case withdraw(Case first, SchedulerWaiter waiter, @Nullable Outcome outcome) {
        if (first.parkedOn != null) first.parkedOn.clear();
        Case completed = null;
        for (Case each = first, next; each != null; each = next) {
            next = unlink(each);
            if (each.node.isClaimed() && (outcome == Outcome.WOKEN || outcome == Outcome.CLOSED)) {
                each.closed = outcome == Outcome.CLOSED;
                completed = each;
                continue;
            }
            each.guard.lock();
            try {
                each.busy = false;
                each.selectable.withdraw(each.node);
            } finally {
                each.guard.unlock();
            }
            if (outcome != Outcome.RETRY && each.selectable instanceof Alarm.Receiving alarm) alarm.resign(waiter);
        }
        return completed;
    }

    private static void rollBack(@Nullable Case first) {
        for (Case each = first; each != null; each = unlink(each)) {
            each.busy = false;
            each.selectable.withdraw(each.node);
        }
    }

    private static @Nullable Case unlink(Case queued) {
        Case next = queued.nextQueued;
        queued.nextQueued = null;
        queued.queued = false;
        return next;
    }
}
