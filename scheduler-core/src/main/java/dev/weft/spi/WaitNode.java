package dev.weft.spi;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A waiter's place in one {@link WaitQueue}, and the slot through which a value is handed over. Every waiter owns one,
 * which {@link SchedulerWaiter#arm} returns; a select keeps one more per case. No method here switches tasks.
 */
public final class WaitNode {
    // Invariant: a queued node belongs to its queue's guard; a claimed one to the waker, until ready(); any other
    // to its waiter.
    // While queued, previous and next are the queue's links. In a batch of claimed nodes, next forms a ring that is
    // held by its newest node. After readyLater, next is the counterpart.
    @Nullable
    WaitNode previous;

    @Nullable
    WaitNode next;

    boolean claimed;
    private @Nullable SchedulerWaiter waiter;
    private @Nullable Object value;
    private long number;

    /** Makes a node for a select case. {@link #bind} it before each wait. */
    public WaitNode() {}

    /** Prepares an unlinked node for a wait by {@code waiter}. The value and the number stay. */
    public void bind(SchedulerWaiter waiter) {
        // Most nodes are rebound to the same waiter, and a skipped store is a skipped write barrier.
        if (this.waiter != waiter) this.waiter = waiter;
        claimed = false;
    }

    /** Returns the waiter that this node was last bound to. */
    public SchedulerWaiter waiter() {
        return Objects.requireNonNull(waiter, "this WaitNode has no waiter: bind it before queueing it");
    }

    /** Returns whether a waker won the waiter's claim through this node, since it was last bound. */
    public boolean isClaimed() {
        return claimed;
    }

    /** Returns the value in the slot, and leaves it there. */
    public @Nullable Object value() {
        return value;
    }

    /** Puts a value in the slot: what a sender offers, or what a waker hands over. */
    public void value(@Nullable Object value) {
        this.value = value;
    }

    /** Returns the value and empties the slot, so that the node keeps nothing alive. */
    public @Nullable Object takeValue() {
        Object taken = value;
        value = null;
        return taken;
    }

    /** Returns the number last stored with {@link #number(long)}. */
    public long number() {
        return number;
    }

    /** Stores a number for the waker to read, such as how many permits the waiter wants. */
    public void number(long number) {
        this.number = number;
    }

    /**
     * Adds this newly claimed node to a batch, so that one {@link #ready} wakes all in the order they were added.
     *
     * @param batch what the last call returned, or null to begin a batch
     * @return the batch
     */
    public WaitNode addTo(@Nullable WaitNode batch) {
        if (batch != null) {
            next = batch.next == null ? batch : batch.next;
            batch.next = this;
        }
        return this;
    }

    /** Readies the waiter of this claimed node, or every waiter of this batch. Call it after releasing the guard. */
    public void ready() {
        WaitNode oldest = next;
        if (oldest != null) readyBatchFrom(oldest);
        waiter().ready();
    }

    private void readyBatchFrom(WaitNode oldest) {
        next = null;
        for (WaitNode node = oldest; node != this; ) {
            // A readied waiter may reuse its node at once, so the link is read first.
            WaitNode following = Objects.requireNonNull(node.next);
            node.next = null;
            node.waiter().ready();
            node = following;
        }
    }

    /** In {@link Selectable#tryNow}: leaves a claimed node or batch for the select to ready once its guards are free. */
    public void readyLater(WaitNode counterpart) {
        next = counterpart;
    }

    /** Readies what {@link #readyLater} left, if anything. Call it after a successful try, with no guard held. */
    public void readyCounterpart() {
        WaitNode counterpart = next;
        if (counterpart != null) {
            next = null;
            counterpart.ready();
        }
    }
}
