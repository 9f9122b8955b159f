package dev.weft.chan;

import dev.weft.ValueBody;
import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitNode;
import java.util.ArrayList;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One alternative of a {@link Select}. Keep it across the rounds of a loop, and selecting allocates nothing. A case
 * belongs to one select at a time, so each task needs its own. No method here switches.
 */
public sealed class Case {
    // Invariant: a select uses node only while it has set busy, which it does under guard. So sharing a case between
    // threads, though misuse, cannot damage a queue.
    final Selectable selectable;
    final Guard guard;
    final WaitNode node = new WaitNode();
    boolean enabled = true;
    boolean lacksValue;
    boolean busy;
    boolean queued;
    boolean closed;
    private boolean won;

    // A select's working memory is spread over its cases, so that it needs none of its own.
    /** This case's index in its last select. */
    int position;

    /** In the case at index i: the index of the select's i-th candidate. */
    int candidate;

    /** The deadline that this case lent when its select last parked. */
    long lent;

    /** The next case that a parked select is queued on. */
    @Nullable
    Case nextQueued;

    /** In a select's first and last case: see {@link GuardOrder}. */
    int @Nullable [] guardOrder;

    /** In a select's first queued case: what the select is parked on. Empty at other times. */
    @Nullable
    ArrayList<Selectable> parkedOn;

    private Case(Selectable selectable) {
        this.selectable = selectable;
        guard = Objects.requireNonNull(selectable.guard(), "a Selectable's guard() must not be null");
    }

    /** Returns a new case for an operation of any primitive that is built on {@link dev.weft.spi}. */
    public static Case of(Selectable selectable) {
        return new Case(Objects.requireNonNull(selectable, "the Selectable is null: pass the operation to select on"));
    }

    /** Returns whether this case won the last select that it was passed to. */
    public final boolean won() {
        return won;
    }

    /**
     * Turns this case on or off. A select skips a case that is off, as Go skips one on a nil channel.
     *
     * @throws IllegalStateException if a select is waiting on this case
     */
    public final void enable(boolean on) {
        requireIdle();
        enabled = on;
    }

    /** Returns this case with the action that {@link Select#choose} runs if it wins. */
    public final <R extends @Nullable Object, X extends Exception> Branch<R, X> then(ValueBody<R, X> action) {
        return new Branch<>(this, 0, action);
    }

    /** Returns the operation and its primitive, such as {@code receive on Chan "jobs"}. */
    @Override
    public final String toString() {
        return selectable.operation().name() + " on " + guard;
    }

    final void requireIdle() {
        if (busy) throw inUse();
    }

    final IllegalStateException inUse() {
        return new IllegalStateException(
                "the case \"" + this + "\" is in use by another select: give each task a case of its own");
    }

    final void forgetResult() {
        if (won) {
            won = false;
            node.value(null);
        }
    }

    /** With no guard held: wakes the counterpart of this chosen case, records the result, and gives the case up. */
    final int win() {
        node.readyCounterpart();
        boolean foundClosed = closed;
        busy = false;
        if (foundClosed) {
            CancelScope.throwIfCancelled(Select.SELECT, guard);
            if (this instanceof Send) throw ChannelClosedException.onSend(guard);
            if (selectable instanceof ChanReceive receive) receive.channel.throwIfFailed();
        }
        won = true;
        return position;
    }

    /**
     * A case that receives. If it is chosen on a channel that has failed and is drained, the select throws {@link
     * ChannelFailedException}.
     *
     * @param <T> the type of the channel's values
     */
    public static final class Receive<T> extends Case {
        Receive(Selectable receive) {
            super(receive);
        }

        /**
         * Returns true if this case received a value, and false if its channel is closed and drained.
         *
         * @throws IllegalStateException unless this case {@link #won}
         */
        public boolean ok() {
            if (!won()) throw notChosen();
            return !closed;
        }

        /**
         * Returns the value received, until this case's next select.
         *
         * @throws IllegalStateException unless this case {@link #won}
         * @throws ChannelClosedException if it won because its channel is closed and drained
         */
        @SuppressWarnings("unchecked") // The slot was filled by a channel of T.
        public T value() {
            if (!ok()) throw ChannelClosedException.onReceive(guard);
            return (T) Objects.requireNonNull(node.value());
        }

        /**
         * Returns this case with the action that {@link Select#choose} gives the value to. If the channel is closed and
         * drained, that throws {@link ChannelClosedException}.
         */
        public <R extends @Nullable Object, X extends Exception> Branch<R, X> then(Transform<? super T, R, X> action) {
            Branch.requireAction(action);
            return new Branch<>(this, 0, () -> action.apply(value()));
        }

        /** Like {@link #then(Transform)}, with a second action for a channel that is closed and drained. */
        public <R extends @Nullable Object, X extends Exception> Branch<R, X> then(
                Transform<? super T, R, X> action, ValueBody<R, X> onClosed) {
            Branch.requireAction(action);
            Branch.requireAction(onClosed);
            return new Branch<>(this, 0, () -> ok() ? action.apply(value()) : onClosed.call());
        }

        private IllegalStateException notChosen() {
            return new IllegalStateException(
                    "the case \"" + this + "\" did not win its last select, so it has no result: ask won() first");
        }
    }

    /**
     * A case that sends. If it is chosen on a closed channel, the select throws {@link ChannelClosedException}.
     *
     * @param <T> the type of the channel's values
     */
    public static final class Send<T> extends Case {
        private final ChanSend send;

        Send(ChanSend send) {
            super(send);
            this.send = send;
            lacksValue = true;
        }

        /**
         * Sets the value to send, in every select from now on.
         *
         * @throws IllegalStateException if a select is waiting on this case
         */
        public void set(T value) {
            requireIdle();
            send.offer(value);
            lacksValue = false;
        }
    }
}
