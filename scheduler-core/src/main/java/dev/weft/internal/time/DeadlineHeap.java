package dev.weft.internal.time;

import dev.weft.spi.SchedulerClock;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A carrier's deadline actions, earliest first and equal ones in the order they were set. Unlike a PriorityQueue it
 * removes any action in logarithmic time, which a timeout that never expires needs on every wait.
 */
public final class DeadlineHeap {
    // An action stays in one slot, and only numbers move through the heap: moving the actions themselves would cost a
    // write barrier and a cache line at each level.
    // Invariant: slots is a permutation. Its first size entries are the heap, the rest are free, and for the former
    // positions is its inverse.
    // Invariant: keys[2i] is the deadline at position i, and keys[2i + 1] its rank among equal deadlines.
    private @Nullable DeadlineAction[] actions = {};
    private int[] slots = {};
    private int[] positions = {};
    private long[] keys = {SchedulerClock.NEVER};
    private int size;
    private long added;

    public boolean isEmpty() {
        return size == 0;
    }

    /** From another thread this is a guess, unless the carrier leaves the heap alone. */
    public long earliest() {
        return size == 0 ? SchedulerClock.NEVER : keys[0];
    }

    public void add(DeadlineAction action) {
        if (size == actions.length) grow();
        int slot = slots[size];
        actions[slot] = action;
        action.slot = slot;
        siftUp(size++, slot, action.deadline, added++);
    }

    /** Does nothing if the action is not in the heap. */
    public void remove(DeadlineAction action) {
        int slot = action.slot;
        if (slot < 0) return;
        action.slot = -1;
        actions[slot] = null;
        int hole = positions[slot];
        int last = --size;
        if (hole == last) return;
        siftUp(sink(hole), slots[last], keys[2 * last], keys[2 * last + 1]);
        slots[last] = slot;
    }

    /** Fires every action that is due at {@code now}. */
    public void fireDue(long now) {
        while (size > 0 && keys[0] <= now) {
            DeadlineAction due = Objects.requireNonNull(actions[slots[0]]);
            remove(due);
            due.fire();
        }
    }

    /** The actions grow last, so that running out of memory halfway changes nothing. */
    private void grow() {
        int length = Math.max(2 * size, 8);
        keys = Arrays.copyOf(keys, 2 * length);
        positions = Arrays.copyOf(positions, length);
        slots = Arrays.copyOf(slots, length);
        for (int free = size; free < length; free++) slots[free] = free;
        actions = Arrays.copyOf(actions, length);
    }

    private void siftUp(int from, int slot, long deadline, long rank) {
        int hole = from;
        while (hole > 0 && oneIfAheadOf((hole - 1) / 2, deadline, rank) != 0) {
            move((hole - 1) / 2, hole);
            hole = (hole - 1) / 2;
        }
        place(slot, hole, deadline, rank);
    }

    /** Moves a hole down to a leaf, near which the action that fills it mostly belongs, and returns where it ends. */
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
        place(slots[from], to, keys[2 * from], keys[2 * from + 1]);
    }

    private void place(int slot, int position, long deadline, long rank) {
        slots[position] = slot;
        positions[slot] = position;
        keys[2 * position] = deadline;
        keys[2 * position + 1] = rank;
    }

    /**
     * Returns 1 if this deadline and rank come before those at the position, and otherwise 0. It takes the sign of a
     * subtraction across both keys, corrected for overflow, since the processor could not predict a branch here.
     */
    private int oneIfAheadOf(int position, long deadline, long rank) {
        long other = keys[2 * position];
        long difference = deadline - other - ((rank - keys[2 * position + 1]) >>> 63);
        return (int) ((difference ^ ((deadline ^ other) & (difference ^ deadline))) >>> 63);
    }
}
