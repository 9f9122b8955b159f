package dev.weft.chan;

import dev.weft.spi.CancelScope;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitNode;
import dev.weft.support.Patience;
import java.util.AbstractQueue;
import java.util.Collection;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** See {@link Chan#asBlockingQueue}. Values are compared on a snapshot, since no user code may run under the guard. */
final class ChanQueue<T> extends AbstractQueue<T> implements BlockingQueue<T> {
    private static final Operation POLL = Operation.immediate("poll");
    private static final Operation PEEK = Operation.immediate("peek");
    private static final Operation REMOVE = Operation.immediate("remove");
    private static final Operation CLEAR = Operation.immediate("clear");

    private final Chan<T> channel;

    ChanQueue(Chan<T> channel) {
        this.channel = channel;
    }

    @Override
    public boolean offer(T value) {
        return channel.trySend(value);
    }

    @Override
    public void put(T value) throws InterruptedException {
        offer(value, Patience.FOREVER, TimeUnit.NANOSECONDS);
    }

    @Override
    public boolean offer(T value, long timeout, TimeUnit unit) throws InterruptedException {
        try {
            return channel.put(value, Chan.SEND, Patience.of(timeout, unit));
        } catch (CancellationException e) {
            throw CancelScope.asInterruption(e);
        }
    }

    @Override
    public @Nullable T poll() {
        return channel.poll(POLL, Patience.NONE);
    }

    @Override
    public T take() throws InterruptedException {
        try {
            return channel.receive();
        } catch (CancellationException e) {
            throw CancelScope.asInterruption(e);
        }
    }

    @Override
    public @Nullable T poll(long timeout, TimeUnit unit) throws InterruptedException {
        try {
            return channel.poll(Chan.RECEIVE, Patience.of(timeout, unit));
        } catch (CancellationException e) {
            throw CancelScope.asInterruption(e);
        }
    }

    @Override
    public @Nullable T peek() {
        SchedulerWaiter.checkpoint(PEEK, channel.guard);
        channel.guard.lock();
        try {
            return channel.size == 0 ? null : cast(channel.valueAt(0));
        } finally {
            channel.guard.unlock();
        }
    }

    @Override
    public int size() {
        return channel.size();
    }

    @Override
    public int remainingCapacity() {
        int size = size();
        return channel.capacity == Ring.UNBOUNDED ? Integer.MAX_VALUE : channel.capacity - size;
    }

    @Override
    public int drainTo(Collection<? super T> target) {
        return drainTo(target, Integer.MAX_VALUE);
    }

    @Override
    public int drainTo(Collection<? super T> target, int most) {
        Objects.requireNonNull(target, "the collection to drain to is null");
        if (target instanceof ChanQueue<?> view && view.channel == channel) {
            throw new IllegalArgumentException("cannot drain " + channel + " to itself: pass another collection");
        }
        // Stopping at the present size keeps a busy sender from making this endless.
        int limit = channel.capacity == 0 ? most : Math.min(most, size());
        int drained = 0;
        for (; drained < limit; drained++) {
            // A failure waits for the next call, so that the caller deals with the values before it.
            T value = channel.pollBeforeFailure(POLL);
            if (value == null) break;
            target.add(value);
        }
        if (drained == 0) channel.throwIfDrainedAndFailed();
        return drained;
    }

    @Override
    public void clear() {
        SchedulerWaiter.checkpoint(CLEAR, channel.guard);
        WaitNode admitted;
        channel.guard.lock();
        try {
            while (channel.size > 0) channel.pop();
            admitted = admitSenders();
        } finally {
            channel.guard.unlock();
        }
        if (admitted != null) admitted.ready();
    }

    @Override
    public boolean remove(@Nullable Object unwanted) {
        if (unwanted == null) return false;
        while (true) {
            Object[] values = toArray();
            int position = 0;
            while (position < values.length && !unwanted.equals(values[position])) position++;
            if (position == values.length) return false;
            if (removeSeen(values[position], position)) return true;
        }
    }

    @Override
    @SuppressWarnings("NullAway") // A copy of exactly size slots holds no null.
    public Object[] toArray() {
        SchedulerWaiter.checkpoint(PEEK, channel.guard);
        channel.guard.lock();
        try {
            return channel.copyOf(channel.size);
        } finally {
            channel.guard.unlock();
        }
    }

    @Override
    public Iterator<T> iterator() {
        return new Snapshot();
    }

    @Override
    public Spliterator<T> spliterator() {
        return Spliterators.spliterator(this, Spliterator.ORDERED | Spliterator.NONNULL | Spliterator.CONCURRENT);
    }

    /** Removes a value that was seen at a position, if it is still buffered. Values move only toward the head. */
    @SuppressWarnings("ReferenceEquality") // It is that very value that must go.
    private boolean removeSeen(Object value, int seenAt) {
        SchedulerWaiter.checkpoint(REMOVE, channel.guard);
        WaitNode admitted;
        channel.guard.lock();
        try {
            int position = Math.min(seenAt, channel.size - 1);
            while (position >= 0 && channel.valueAt(position) != value) position--;
            if (position < 0) return false;
            channel.removeAt(position);
            admitted = admitSenders();
        } finally {
            channel.guard.unlock();
        }
        if (admitted != null) admitted.ready();
        return true;
    }

    /** Under guard: fills the room from parked senders, and returns the batch to be readied. */
    private @Nullable WaitNode admitSenders() {
        WaitNode admitted = null;
        while (channel.size < channel.capacity) {
            WaitNode sender = channel.senders.claimFirst(Outcome.WOKEN);
            if (sender == null) break;
            channel.admit(sender);
            admitted = sender.addTo(admitted);
        }
        return admitted;
    }

    @SuppressWarnings("unchecked") // Only values of T are ever sent.
    private T cast(@Nullable Object value) {
        return (T) Objects.requireNonNull(value);
    }

    private final class Snapshot implements Iterator<T> {
        private final Object[] values = toArray();
        private int next;
        private int removed;
        private boolean removable;

        @Override
        public boolean hasNext() {
            return next < values.length;
        }

        @Override
        public T next() {
            if (!hasNext()) throw new NoSuchElementException("no more buffered values: ask hasNext() first");
            removable = true;
            return cast(values[next++]);
        }

        @Override
        public void remove() {
            if (!removable) throw new IllegalStateException("nothing to remove: call next() before each remove()");
            removable = false;
            if (removeSeen(values[next - 1], next - 1 - removed)) removed++;
        }
    }
}
