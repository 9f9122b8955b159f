package dev.weft.internal.loop;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A carrier's runnable tasks in order: a ring that, unlike an ArrayDeque, lets a simulation pick by position. */
public final class RunQueue {
    // Invariant: the slots that hold no queued task are null.
    // Invariant: size counts the holes that moveToFront leaves, and the head is never one. There are holes only while
    // there is an index, and whatever goes by position closes them first.
    private static final int NEAR_THE_BACK = 16;

    private @Nullable CarrierTask[] ring = new CarrierTask[16];
    private int head;
    private int size;
    private int holes;

    /** Where some of the queued tasks were last seen. It exists only after a task was moved from far inside. */
    private @Nullable Map<CarrierTask, Integer> index;

    public int size() {
        return size - holes;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public CarrierTask get(int position) {
        closeHoles();
        return Objects.requireNonNull(ring[slot(position)]);
    }

    void add(CarrierTask task) {
        if (size == ring.length) grow();
        ring[slot(size)] = task;
        size++;
    }

    @Nullable
    CarrierTask peek() {
        return ring[head];
    }

    public @Nullable CarrierTask poll() {
        if (size == 0) return null;
        CarrierTask first = ring[head];
        ring[head] = null;
        head = slot(1);
        size--;
        if (index != null) forget(first, index);
        return first;
    }

    private void forget(@Nullable CarrierTask polled, Map<CarrierTask, Integer> slots) {
        while (size > 0 && ring[head] == null) {
            head = slot(1);
            size--;
            holes--;
        }
        slots.remove(polled);
        if (holes == 0 && slots.isEmpty()) index = null;
    }

    /** Like {@link #promote} for a queued task, in constant time on average however long the queue is. */
    void moveToFront(CarrierTask task) {
        if (ring[head] == task) return;
        for (int position = size - 1; holes == 0 && position >= Math.max(size - NEAR_THE_BACK, 0); position--) {
            if (ring[slot(position)] != task) continue;
            promote(position);
            return;
        }
        if (holes > size / 2) closeHoles();
        if (size == ring.length) grow();
        ring[slotOf(task)] = null;
        holes++;
        head = slot(-1);
        ring[head] = task;
        size++;
    }

    /** A search notes every task from the back up to one that is noted already, so that each is passed about once. */
    private int slotOf(CarrierTask task) {
        if (index == null) index = new IdentityHashMap<>();
        if (index.get(task) instanceof Integer known && ring[known] == task) return known;
        int found = -1;
        for (int position = size - 1; position >= 0; position--) {
            int slot = slot(position);
            if (!(ring[slot] instanceof CarrierTask queued)) continue;
            if (queued == task) found = slot;
            if (index.put(queued, slot) instanceof Integer before && before == slot && found >= 0) break;
        }
        return found;
    }

    private void closeHoles() {
        if (holes == 0) return;
        int kept = 0;
        for (int position = 0; position < size; position++) {
            CarrierTask queued = ring[slot(position)];
            ring[slot(position)] = null;
            if (queued != null) ring[slot(kept++)] = queued;
        }
        size = kept;
        holes = 0;
        index = null;
    }

    /** Moves the task at a position to the front. The rest keep their order. */
    public void promote(int position) {
        CarrierTask chosen = get(position);
        if (position < size / 2) {
            for (int i = position; i > 0; i--) ring[slot(i)] = ring[slot(i - 1)];
        } else {
            for (int i = position; i < size - 1; i++) ring[slot(i)] = ring[slot(i + 1)];
            ring[slot(size - 1)] = null;
            head = slot(-1);
        }
        ring[head] = chosen;
    }

    /** Like {@link #promote} in constant time: the task that was in front takes the position. */
    public void swapWithFront(int position) {
        if (position == 0) return;
        CarrierTask chosen = get(position);
        ring[slot(position)] = ring[head];
        ring[head] = chosen;
    }

    /** Returns a task's position, or -1. It searches from the back, where a task that was just woken stands. */
    public int positionOf(CarrierTask task) {
        closeHoles();
        int position = size - 1;
        while (position >= 0 && ring[slot(position)] != task) position--;
        return position;
    }

    private int slot(int position) {
        return (head + position) & (ring.length - 1);
    }

    private void grow() {
        @Nullable CarrierTask[] larger = new CarrierTask[size * 2];
        System.arraycopy(ring, head, larger, 0, size - head);
        System.arraycopy(ring, 0, larger, size - head, head);
        ring = larger;
        head = 0;
    }
}
