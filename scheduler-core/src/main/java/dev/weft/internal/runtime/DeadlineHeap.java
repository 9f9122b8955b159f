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
    private @Nullable Alarm[] heap = new Alarm[8];
    private int size;
    private long added;

    boolean isEmpty() {
        return size == 0;
    }

    long earliest() {
        return size == 0 ? SchedulerClock.NEVER : at(0).deadline;
    }

    /** From any thread, and a guess unless the carrier leaves the heap alone. */
    boolean isDueAt(long now) {
        Alarm first = heap[0];
        return first != null && first.deadline <= now;
    }

    void add(Alarm alarm) {
        if (size == heap.length) heap = Arrays.copyOf(heap, size * 2);
        alarm.order = added++;
        siftUp(size++, alarm);
    }

    /** Does nothing if the alarm is not in the heap. */
    void remove(Alarm alarm) {
        int hole = alarm.heapIndex;
        if (hole < 0) return;
        alarm.heapIndex = -1;
        Alarm last = at(--size);
        heap[size] = null;
        if (hole < size) siftUp(sink(hole), last);
    }

    /** Fires every alarm that is due at {@code now}. */
    void fireDue(long now) {
        while (size > 0 && at(0).deadline <= now) {
            Alarm due = at(0);
            remove(due);
            due.fire();
        }
    }

    private void siftUp(int from, Alarm alarm) {
        int hole = from;
        while (hole > 0 && precedes(alarm, at((hole - 1) / 2))) {
            place(at((hole - 1) / 2), hole);
            hole = (hole - 1) / 2;
        }
        place(alarm, hole);
    }

    /** Moves a hole down to a leaf, near which the alarm that fills it mostly belongs, and returns where it ends. */
    private int sink(int from) {
        int hole = from;
        for (int child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
            if (child + 1 < size) child += oneIfPrecedes(at(child + 1), at(child));
            place(at(child), hole);
            hole = child;
        }
        return hole;
    }

    private void place(Alarm alarm, int index) {
        heap[index] = alarm;
        alarm.heapIndex = index;
    }

    private Alarm at(int index) {
        return Objects.requireNonNull(heap[index]);
    }

    private static boolean precedes(Alarm a, Alarm b) {
        return oneIfPrecedes(a, b) != 0;
    }

    /** The sign of a subtraction across both fields, safe from overflow. A branch here would be a coin toss. */
    private static int oneIfPrecedes(Alarm a, Alarm b) {
        long difference = a.deadline - b.deadline - ((a.order - b.order) >>> 63);
        return (int) ((difference ^ ((a.deadline ^ b.deadline) & (difference ^ a.deadline))) >>> 63);
    }
}
