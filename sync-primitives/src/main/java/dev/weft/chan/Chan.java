package dev.weft.chan;

import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.TaskOwner;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Patience;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * A Go channel. Each value is received exactly once, in the order sent, and parked senders and receivers are served in
 * the order they came. As in Go, a receive also happens-before the return of the send that it makes room for.
 *
 * @param <T> the type of the values, which are never null
 */
public final class Chan<T> extends Ring implements SendChan<T>, ReceiveChan<T> {
    // All state is under guard. The queues may hold nodes whose waiters have given up; of the others:
    // Invariant: a receiver is queued only while the buffer is empty, and a sender only while it is full.
    // Invariant: senders and receivers are queued together only by one select, on an unbuffered channel.
    // Invariant: nobody is queued on a closed channel, nor on a nil one, whose waiters therefore never meet.
    static final Operation SEND = Operation.cancellable("send");
    static final Operation RECEIVE = Operation.cancellable("receive");
    private static final Operation TRY_SEND = Operation.immediate("trySend");
    private static final Operation TRY_RECEIVE = Operation.immediate("tryReceive");
    private static final Operation CLOSE = Operation.immediate("close");
    private static final Operation SIZE = Operation.immediate("size");

    /** What {@link #take} returns for a closed and drained channel. */
    private static final Object DRAINED = new Object();

    final Guard guard = Guard.of("Chan", this::describe);
    final WaitQueue senders = new WaitQueue(guard);
    final WaitQueue receivers = new WaitQueue(guard);
    private final boolean nil;
    boolean closed;

    /** Set with closed, if at all, so whoever has seen the channel closed may read it without the guard. */
    private @Nullable Failure failure;

    private static final class Failure {
        final Throwable cause;
        volatile boolean heard;

        Failure(Throwable cause) {
            this.cause = cause;
        }
    }

    private Chan(int capacity, boolean nil) {
        super(capacity);
        this.nil = nil;
    }

    /** Returns a channel on which each send waits for its receiver. */
    public static <T> Chan<T> unbuffered() {
        return new Chan<>(0, false);
    }

    /**
     * Returns a channel that holds up to {@code capacity} values. A large buffer takes memory only as it fills.
     *
     * @throws IllegalArgumentException if the capacity is negative
     */
    public static <T> Chan<T> buffered(int capacity) {
        if (capacity < 0) {
            throw new IllegalArgumentException("a channel's capacity cannot be negative, but is " + capacity
                    + ": pass 0 or more, or use Chan.unbounded()");
        }
        return new Chan<>(capacity, false);
    }

    /** Returns a channel that never parks a sender. Its capacity reads {@link Integer#MAX_VALUE}. */
    public static <T> Chan<T> unbounded() {
        return new Chan<>(UNBOUNDED, false);
    }

    /** Returns a channel that is never ready and cannot be closed, like Go's nil channel. */
    public static <T> Chan<T> nil() {
        return new Chan<>(0, true);
    }

    /** Names this channel in reports and errors, and returns it. */
    public Chan<T> named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run uses this channel, and returns it. While a task waits on it, a sleep of
     * all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public Chan<T> shared() {
        guard.share();
        return this;
    }

    @Override
    public void send(T value) {
        put(value, SEND, Patience.FOREVER);
    }

    @Override
    public boolean trySend(T value) {
        return put(value, TRY_SEND, Patience.NONE);
    }

    @Override
    public boolean sendWithin(T value, Duration timeout) {
        return put(value, SEND, Patience.of(timeout));
    }

    @Override
    public Case.Send<T> sending() {
        return new Case.Send<>(new ChanSend(this));
    }

    @Override
    public Case.Send<T> sending(T value) {
        Case.Send<T> send = sending();
        send.set(value);
        return send;
    }

    @Override
    public T receive() {
        return Objects.requireNonNull(orThrow(take(RECEIVE, Patience.FOREVER)));
    }

    @Override
    public @Nullable T receiveOrNull() {
        return orNull(take(RECEIVE, Patience.FOREVER));
    }

    @Override
    public @Nullable T tryReceive() {
        return orThrow(take(TRY_RECEIVE, Patience.NONE));
    }

    @Override
    public @Nullable T receiveWithin(Duration timeout) {
        return orThrow(take(RECEIVE, Patience.of(timeout)));
    }

    @Override
    public Case.Receive<T> receiving() {
        return new Case.Receive<>(new ChanReceive(this));
    }

    @Override
    public void close() {
        closeWith(null);
    }

    @Override
    public void close(Throwable cause) {
        Objects.requireNonNull(cause, "the cause is null: if nothing failed, call close()");
        TaskOwner.markShared(cause);
        closeWith(new Failure(cause));
    }

    private void closeWith(@Nullable Failure failed) {
        if (nil) throw new IllegalStateException("close of nil " + guard + ": only a real channel can be closed");
        SchedulerWaiter.checkpoint(CLOSE, guard);
        boolean wasClosed;
        WaitNode parkedReceivers;
        WaitNode parkedSenders;
        guard.lock();
        try {
            wasClosed = closed;
            if (!wasClosed) failure = failed;
            closed = true;
            parkedReceivers = receivers.claimAll(Outcome.CLOSED);
            parkedSenders = senders.claimAll(Outcome.CLOSED);
        } finally {
            guard.unlock();
        }
        if (parkedReceivers != null) parkedReceivers.ready();
        if (parkedSenders != null) parkedSenders.ready();
        if (wasClosed) throw ChannelClosedException.onClose(guard, failed == null ? null : failed.cause);
    }

    /** Returns how many values are buffered, which leaves out those of parked senders. Never switches. */
    public int size() {
        SchedulerWaiter.checkpoint(SIZE, guard);
        guard.lock();
        try {
            return size;
        } finally {
            guard.unlock();
        }
    }

    /** Returns how many values the buffer can hold. Never switches. */
    public int capacity() {
        return capacity;
    }

    /**
     * Returns this channel as a JDK queue. Its {@code put}, {@code take} and timed methods may switch, and throw {@link
     * InterruptedException} where the channel's would see cancellation.
     *
     * <p>Its iterator is a snapshot that consumes nothing. That, {@code peek}, {@code remove(Object)} and {@code clear}
     * see only buffered values, so an unbuffered channel acts as a {@link java.util.concurrent.SynchronousQueue}. Once
     * the channel is closed, insertions throw {@link ChannelClosedException}; once it is also drained, {@code take}
     * throws that and {@code poll} returns null. If it has failed, both throw {@link ChannelFailedException} instead,
     * and so does a {@code drainTo} that finds no value.
     */
    public BlockingQueue<T> asBlockingQueue() {
        return new ChanQueue<>(this);
    }

    /** Returns the channel as reports show it, such as {@code Chan "jobs"} or {@code Chan#3}. */
    @Override
    public String toString() {
        return guard.toString();
    }

    /** Every form of send. */
    boolean put(T value, Operation operation, long patience) {
        requireValue(value);
        SchedulerWaiter sender = SchedulerWaiter.checkpoint(operation, guard);
        WaitNode receiver;
        WaitNode queued = null;
        guard.lock();
        try {
            receiver = handToReceiver(value);
            if (receiver == null && !closed) {
                if (size < capacity) {
                    push(value);
                    return true;
                }
                if (patience == Patience.NONE) return false;
                queued = sender.arm(operation);
                queueSender(queued, value);
            }
        } finally {
            guard.unlock();
        }
        if (queued != null) return wasSent(queued, senders.await(queued, Patience.deadline(patience, sender)));
        if (receiver == null) throw refusal(operation);
        receiver.ready();
        return true;
    }

    private ChannelClosedException refusal(Operation operation) {
        CancelScope.throwIfCancelled(operation, guard);
        return ChannelClosedException.onSend(guard);
    }

    private boolean wasSent(WaitNode node, Outcome outcome) {
        if (outcome != Outcome.CLOSED) return outcome == Outcome.WOKEN;
        node.value(null);
        throw ChannelClosedException.onSend(guard);
    }

    /** Every form of receive. Returns the value, {@link #DRAINED}, or null when patience has run out. */
    private @Nullable Object take(Operation operation, long patience) {
        SchedulerWaiter receiver = SchedulerWaiter.checkpoint(operation, guard);
        Object value;
        WaitNode sender;
        WaitNode queued = null;
        guard.lock();
        try {
            sender = senders.claimFirst(Outcome.WOKEN);
            value = nextValue(sender);
            if (value == null && !closed) {
                if (patience == Patience.NONE) return null;
                queued = receiver.arm(operation);
                queueReceiver(queued);
            }
        } finally {
            guard.unlock();
        }
        if (sender != null) sender.ready();
        if (queued == null) return value != null ? value : drained(operation);
        Outcome outcome = receivers.await(queued, Patience.deadline(patience, receiver));
        return outcome == Outcome.CLOSED ? DRAINED : queued.takeValue();
    }

    private Object drained(Operation operation) {
        CancelScope.throwIfCancelled(operation, guard);
        return DRAINED;
    }

    /** A receive for which "closed and drained" is one more way to get nothing. */
    @Nullable
    T poll(Operation operation, long patience) {
        return orNull(take(operation, patience));
    }

    /** Like a {@link #poll} that does not wait, for which a failure too is a way to get nothing. */
    @Nullable
    T pollBeforeFailure(Operation operation) {
        Object taken = take(operation, Patience.NONE);
        return taken == DRAINED ? null : orNull(taken);
    }

    private @Nullable T orThrow(@Nullable Object taken) {
        if (taken != DRAINED) return orNull(taken);
        throwIfFailed();
        throw ChannelClosedException.onReceive(guard);
    }

    @SuppressWarnings("unchecked") // Only values of T are ever sent.
    private @Nullable T orNull(@Nullable Object taken) {
        if (taken != DRAINED) return (T) taken;
        throwIfFailed();
        return null;
    }

    /** For a receiver that has found the channel closed and drained. */
    void throwIfFailed() {
        if (failure == null) return;
        failure.heard = true;
        throw new ChannelFailedException(guard, failure.cause);
    }

    void throwIfDrainedAndFailed() {
        guard.lock();
        try {
            if (!closed || size > 0) return;
        } finally {
            guard.unlock();
        }
        throwIfFailed();
    }

    /** For a caller that knows the channel to be closed: returns its failure, unless a receiver has been given that. */
    @Nullable
    ChannelFailedException unheardFailure() {
        return failure == null || failure.heard ? null : new ChannelFailedException(guard, failure.cause);
    }

    void requireValue(@Nullable Object value) {
        if (value == null) throw nullValue();
    }

    private NullPointerException nullValue() {
        return new NullPointerException("send of null on " + guard + ": send a placeholder or an Optional instead");
    }

    /** Under guard: gives the value to the oldest parked receiver, and returns its node to be readied. */
    @Nullable
    WaitNode handToReceiver(Object value) {
        WaitNode receiver = receivers.claimFirst(Outcome.WOKEN);
        if (receiver != null) receiver.value(value);
        return receiver;
    }

    /** Under guard: removes the oldest value, if any. A claimed sender's value comes after all the buffered ones. */
    @Nullable
    Object nextValue(@Nullable WaitNode sender) {
        if (size == 0) return sender == null ? null : sender.takeValue();
        Object oldest = pop();
        if (sender != null) admit(sender);
        return oldest;
    }

    /** Under guard: moves a claimed sender's value to the room that has just been made. */
    void admit(WaitNode sender) {
        push(Objects.requireNonNull(sender.takeValue()));
    }

    void queueSender(WaitNode node, Object value) {
        node.value(value);
        if (!nil) senders.add(node);
    }

    void queueReceiver(WaitNode node) {
        trim();
        if (!nil) receivers.add(node);
    }

    private void describe(WaitDescription wait) {
        if (nil) {
            wait.detail("nil");
            wait.neverCompletes();
            wait.hint("a nil channel is never ready; make " + guard + " with unbuffered() or buffered(n).");
        } else if (!wait.operation().equals(SEND)) {
            wait.detail(capacity == 0 ? "unbuffered, no sender" : "empty");
            wait.hint("some other task must send on " + guard + ", or close it when there is nothing more to send.");
        } else if (capacity == 0) {
            wait.detail("unbuffered, no receiver");
            wait.hint("a send on " + guard + " waits for another task to receive; start one first, or add a buffer.");
        } else {
            wait.detail("full, capacity " + capacity);
            wait.hint("some other task must keep receiving from " + guard + " for as long as values are sent.");
        }
    }
}
