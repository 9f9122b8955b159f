package dev.weft.internal.loop;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A carrier's runnable tasks in order: a ring that, unlike an ArrayDeque, lets a simulation pick by position. */
public final class RunQueue {
    // Invariant: the slots that hold no queued task are null.
    private @Nullable CarrierTask[] ring = new CarrierTask[16];
    private int head;
    private int size;

    public int size() {
        return size;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public CarrierTask get(int position) {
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
        return first;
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
