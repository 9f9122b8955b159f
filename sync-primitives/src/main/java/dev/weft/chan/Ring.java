package dev.weft.chan;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A channel's buffer. It is the channel's superclass only so that both are one object. The channel's guard protects it.
 */
abstract sealed class Ring permits Chan {
    // Invariant: size <= slots.length <= capacity. The values stand from head on, wrapping; other slots are null.
    static final int UNBOUNDED = Integer.MAX_VALUE;

    private static final @Nullable Object[] NO_SLOTS = {};
    private static final int LARGEST_EAGER = 256;
    private static final int SMALLEST_LAZY = 16;
    private static final int LARGEST_IDLE = 1 << 16;
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

    final int capacity;
    private @Nullable Object[] slots;
    private int head;
    int size;

    Ring(int capacity) {
        this.capacity = capacity;
        slots = capacity == 0 || capacity > LARGEST_EAGER ? NO_SLOTS : new Object[capacity];
    }

    /** Appends a value; needs {@code size < capacity}. */
    final void push(Object value) {
        if (size == slots.length) grow();
        slots[slotOf(size)] = value;
        size++;
    }

    /** Removes the oldest value; needs size > 0. */
    final Object pop() {
        @Nullable Object[] ring = slots;
        int oldest = head;
        Object value = Objects.requireNonNull(ring[oldest]);
        ring[oldest] = null;
        head = oldest + 1 == ring.length ? 0 : oldest + 1;
        size--;
        return value;
    }

    final @Nullable Object valueAt(int position) {
        return slots[slotOf(position)];
    }

    final void removeAt(int position) {
        for (int i = position; i > 0; i--) slots[slotOf(i)] = valueAt(i - 1);
        pop();
    }

    /** Returns the values, oldest first, in a new array of at least size slots. */
    final @Nullable Object[] copyOf(int length) {
        @Nullable Object[] copy = new Object[length];
        int beforeWrap = Math.min(size, slots.length - head);
        System.arraycopy(slots, head, copy, 0, beforeWrap);
        System.arraycopy(slots, 0, copy, beforeWrap, size - beforeWrap);
        return copy;
    }

    /** Gives back the memory of a past burst; needs size == 0. */
    final void trim() {
        if (slots.length > LARGEST_IDLE && capacity == UNBOUNDED) {
            slots = NO_SLOTS;
            head = 0;
        }
    }

    private int slotOf(int position) {
        int beforeWrap = slots.length - head;
        return position < beforeWrap ? head + position : position - beforeWrap;
    }

    private void grow() {
        if (size == LARGEST_ARRAY) throw new OutOfMemoryError("a channel cannot buffer more values than an array");
        slots = copyOf(Math.min(Math.clamp(2L * size, SMALLEST_LAZY, LARGEST_ARRAY), capacity));
        head = 0;
    }
}
