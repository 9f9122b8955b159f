package dev.weft.internal.runtime;

import dev.weft.spi.SchedulerClock;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A carrier's alarms, earliest first and equal ones in the order they were set. Unlike a PriorityQueue it removes any
 * alarm in logarithmic time, which a timeout that never expires needs on every wait.
 */
final class DeadlineHeap {
    // Invariant: keys[2i] is the deadline of heap[i], and keys[2i + 1] its rank among equal deadlines. They stand
    // apart from the alarms so that a walk through the heap does not wait for one cache line after another.
    private @Nullable Alarm[] heap = new Alarm[8];
    private long[] keys = new long[2 * heap.length];
    private int size;
    private long added;

    boolean isEmpty() {
        return size == 0;
    }

    long earliest() {
        return size == 0 ? SchedulerClock.NEVER : keys[0];
    }

    /** From any thread, and a guess unless the carrier leaves the heap alone. */
    boolean isDueAt(long now) {
        Alarm first = heap[0];
        return first != null && first.deadline <= now;
    }

    void add(Alarm alarm) {
        if (size == heap.length) {
            keys = Arrays.copyOf(keys, size * 4);
            heap = Arrays.copyOf(heap, size * 2);
        }
        siftUp(size++, alarm, alarm.deadline, added++);
    }

    /** Does nothing if the alarm is not in the heap. */
    void remove(Alarm alarm) {
        int hole = alarm.heapIndex;
        if (hole < 0) return;
        alarm.heapIndex = -1;
        Alarm last = at(--size);
        heap[size] = null;
        if (hole < size) siftUp(sink(hole), last, keys[2 * size], keys[2 * size + 1]);
    }

    /** Fires every alarm that is due at {@code now}. */
    void fireDue(long now) {
        while (size > 0 && keys[0] <= now) {
            Alarm due = at(0);
            remove(due);
            due.fire();
        }
    }

    private void siftUp(int from, Alarm alarm, long deadline, long rank) {
        int hole = from;
        while (hole > 0 && oneIfAheadOf((hole - 1) / 2, deadline, rank) != 0) {
            move((hole - 1) / 2, hole);
            hole = (hole - 1) / 2;
        }
        place(alarm, hole, deadline, rank);
    }

    /** Moves a hole down to a leaf, near which the alarm that fills it mostly belongs, and returns where it ends. */
    private int sink(int from) {
        int hole = from;
        for (int child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
            if (child + 1 < size) child += oneIfAheadOf(child, keys[2 * child + 2], keys[2 * child + 3]);
            move(child, hole);
            hole = child;
        }
        return hole;
    }

    private void move(int from, int to) {
        place(at(from), to, keys[2 * from], keys[2 * from + 1]);
    }

    private void place(Alarm alarm, int index, long deadline, long rank) {
        heap[index] = alarm;
        keys[2 * index] = deadline;
        keys[2 * index + 1] = rank;
        alarm.heapIndex = index;
    }

    private Alarm at(int index) {
        return Objects.requireNonNull(heap[index]);
    }

    /** The sign of a subtraction across both keys, safe from overflow. A branch here would be a coin toss. */
    private int oneIfAheadOf(int index, long deadline, long rank) {
        long other = keys[2 * index];
        long difference = deadline - other - ((rank - keys[2 * index + 1]) >>> 63);
        return (int) ((difference ^ ((deadline ^ other) & (difference ^ deadline))) >>> 63);
    }
}
