package dev.weft.spi;

import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * A line of waiters, oldest first, that allocates nothing. Every method needs the guard held, except {@link #await} and
 * {@link #withdraw}, which take it, and {@link #isEmpty}, which is a mere hint without it. Only {@code await} may switch.
 *
 * <p>A node may still be queued after its waiter timed out, was cancelled or won another case. Claiming drops it.
 */
public final class WaitQueue {
    // Invariant: a node is in this queue exactly if it is the head or has a predecessor.
    // The head's previous is the newest node, or null if it is alone: a lone waiter then costs one write barrier.
    private final Guard guard;
    private @Nullable WaitNode head;

    /** Makes an empty queue that {@code guard} protects. */
    public WaitQueue(Guard guard) {
        this.guard = Objects.requireNonNull(guard, "a WaitQueue needs the Guard that protects it");
    }

    /** Returns whether no node is queued. */
    public boolean isEmpty() {
        return head == null;
    }

    /** Returns the oldest node, or null. */
    public @Nullable WaitNode first() {
        return head;
    }

    /** Returns the node behind a queued one, or null. */
    public @Nullable WaitNode behind(WaitNode node) {
        return node.next;
    }

    /** Queues a node of an armed waiter at the back. */
    public void add(WaitNode node) {
        WaitNode first = head;
        if (first == null) {
            head = node;
        } else {
            WaitNode last = newestBehind(first);
            node.previous = last;
            last.next = node;
            first.previous = node;
        }
    }

    /** Queues a node of an armed waiter at the front. */
    public void addFirst(WaitNode node) {
        WaitNode first = head;
        if (first != null) {
            node.previous = newestBehind(first);
            node.next = first;
            first.previous = node;
        }
        head = node;
    }

    private static WaitNode newestBehind(WaitNode first) {
        return first.previous == null ? first : first.previous;
    }

    /**
     * Unlinks a node, which must not be in another queue. The rest keep their order.
     *
     * @return false if it was not queued
     */
    public boolean remove(WaitNode node) {
        WaitNode first = head;
        WaitNode before = node.previous;
        WaitNode after = node.next;
        if (node == first) {
            head = after;
            if (after == null) return true;
            after.previous = before == after ? null : before;
        } else if (before == null || first == null) {
            return false;
        } else {
            before.next = after;
            if (after != null) after.previous = before;
            else first.previous = before == first ? null : before;
        }
        node.previous = null;
        node.next = null;
        return true;
    }

    /**
     * Unlinks a queued node and claims its waiter.
     *
     * @return true if the caller now owes the node a {@link WaitNode#ready}; false if the waiter had given up
     */
    public boolean claim(WaitNode node, Outcome outcome) {
        remove(node);
        if (!node.waiter().claim(outcome)) return false;
        node.claimed = true;
        return true;
    }

    /** Claims the oldest waiter that is still waiting, and returns its node to be readied; null if there is none. */
    public @Nullable WaitNode claimFirst(Outcome outcome) {
        for (WaitNode node = head; node != null; node = head) {
            if (claim(node, outcome)) return node;
        }
        return null;
    }

    /** Claims every waiter, and returns the batch to be readied; null if there is none. */
    public @Nullable WaitNode claimAll(Outcome outcome) {
        WaitNode batch = null;
        for (WaitNode node = claimFirst(outcome); node != null; node = claimFirst(outcome)) {
            batch = node.addTo(batch);
        }
        return batch;
    }

    /**
     * Parks the caller, whose node is in this queue, with the guard free. May switch. However this ends, the node is
     * unlinked afterwards; unless a waker claimed it, it is emptied too.
     *
     * @param deadline as for {@link SchedulerWaiter#park(Guard, long)}
     * @return the waker's outcome, or {@link Outcome#TIMED_OUT}
     * @throws CancellationException if cancellation won the claim
     */
    public Outcome await(WaitNode node, long deadline) {
        Outcome outcome;
        try {
            outcome = node.waiter().park(guard, deadline);
        } finally {
            if (!node.claimed) withdraw(node);
        }
        if (outcome == Outcome.CANCELLED) throw node.waiter().cancellation();
        return outcome;
    }

    /**
     * Like {@link #await(WaitNode, long)}, for a wait that brings something which others need too.
     *
     * @return {@link Outcome#RETRY} if a waker ended the wait and the refund was then made
     */
    public Outcome await(WaitNode node, long deadline, Refund refund) {
        SchedulerWaiter waiter = node.waiter();
        Outcome outcome;
        boolean kept;
        waiter.offerRefund(refund);
        try {
            outcome = await(node, deadline);
        } finally {
            kept = waiter.withdrawRefund(refund);
        }
        return kept || !node.claimed ? outcome : Outcome.RETRY;
    }

    /** Takes the guard, and unlinks and empties a node whose wait is over. */
    public void withdraw(WaitNode node) {
        guard.lock();
        try {
            remove(node);
            node.value(null);
        } finally {
            guard.unlock();
        }
    }
}
