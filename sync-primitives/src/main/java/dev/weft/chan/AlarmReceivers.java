package dev.weft.chan;

import dev.weft.spi.Guard;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import org.jspecify.annotations.Nullable;

/**
 * Those who wait for one {@link Alarm}. Only the leader of a line watches the time, so that a tick wakes two receivers
 * and not all. Each scheduler has a line of its own, since its leader cannot run while it is paused, stalled or
 * abandoned. Every method but {@link #resign} needs the alarm's guard held.
 */
final class AlarmReceivers {
    // Invariant: a line without a leader is empty, and free for any scheduler.
    // Invariant: a leader is either at the head of its queue, or awake. Then it goes back there or resigns, before it
    // waits for anything else.

    /** The receivers of one scheduler, or the ordinary threads, oldest first. */
    static final class Line {
        final WaitQueue queue;
        private @Nullable SchedulerWaiter leader;
        private @Nullable Line next;

        private Line(Guard guard) {
            queue = new WaitQueue(guard);
        }

        private @Nullable WaitNode nodeOfLeader() {
            return queue.first() instanceof WaitNode head && head.waiter() == leader ? head : null;
        }
    }

    private final Guard guard;
    private @Nullable Line lines;

    AlarmReceivers(Guard guard) {
        this.guard = guard;
    }

    /** Returns whether the waiter has to watch the time if it queues now. */
    boolean wouldLead(SchedulerWaiter waiter) {
        Line line = lineOf(waiter);
        return line == null || line.leader == waiter;
    }

    /** Queues a node, and returns its queue. Its waiter owes a {@link #resign} once it waits no more. */
    WaitQueue add(WaitNode node) {
        SchedulerWaiter waiter = node.waiter();
        Line line = lineOf(waiter);
        if (line == null) {
            line = freeLine();
            line.leader = waiter;
        }
        if (line.leader == waiter) line.queue.addFirst(node);
        else line.queue.add(node);
        return line.queue;
    }

    /** Unlinks a node if it is still queued. A leader with nobody behind it then has nothing to resign. */
    void remove(WaitNode node) {
        Line line = lineOf(node.waiter());
        if (line == null) return;
        line.queue.remove(node);
        if (line.leader == node.waiter() && line.queue.isEmpty()) line.leader = null;
    }

    /** Sends the leaders to look at the time again, and returns the batch to ready. */
    @Nullable
    WaitNode claimLeaders() {
        WaitNode batch = null;
        for (Line line = lines; line != null; line = line.next) {
            WaitNode node = line.nodeOfLeader();
            if (node != null && line.queue.claim(node, Outcome.RETRY)) batch = node.addTo(batch);
        }
        return batch;
    }

    /** With the guard free: if the waiter leads a line and is not queued, wakes the next in line to take its place. */
    void resign(SchedulerWaiter waiter) {
        WaitNode heir;
        guard.lock();
        try {
            Line line = lineOf(waiter);
            if (line == null || line.leader != waiter || line.nodeOfLeader() != null) return;
            heir = line.queue.claimFirst(Outcome.RETRY);
            line.leader = heir == null ? null : heir.waiter();
        } finally {
            guard.unlock();
        }
        if (heir != null) heir.ready();
    }

    private @Nullable Line lineOf(SchedulerWaiter waiter) {
        Line line = lines;
        while (line != null && (line.leader == null || !line.leader.sharesSchedulerWith(waiter))) line = line.next;
        return line;
    }

    private Line freeLine() {
        for (Line line = lines; line != null; line = line.next) {
            if (line.leader == null) return line;
        }
        var fresh = new Line(guard);
        fresh.next = lines;
        lines = fresh;
        return fresh;
    }
}
