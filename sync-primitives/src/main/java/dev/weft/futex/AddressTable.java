package dev.weft.futex;

import dev.weft.spi.Guard;
import dev.weft.spi.WaitQueue;
import org.jspecify.annotations.Nullable;

/**
 * The wait queue of each address that has waiters. It boxes no address and reuses a few queues, so a steady wait
 * allocates nothing, and it shrinks as addresses go. Used under its guard.
 */
final class AddressTable {
    private static final int MINIMUM_CAPACITY = 16;
    private static final int MOST_SPARES = 64;

    private static final class Line {
        final WaitQueue queue;
        long address;

        @Nullable
        Line next; // in its bucket, or among the spares

        Line(WaitQueue queue) {
            this.queue = queue;
        }
    }

    private final Guard guard;
    private @Nullable Line[] buckets = new Line[MINIMUM_CAPACITY];
    private int size;
    private @Nullable Line spare;
    private int spares;

    AddressTable(Guard guard) {
        this.guard = guard;
    }

    int size() {
        return size;
    }

    /** Returns some address that has a queue, of which there must be one. */
    long anyAddress() {
        for (Line line : buckets) {
            if (line != null) return line.address;
        }
        throw new IllegalStateException("the table is empty");
    }

    @Nullable
    WaitQueue find(long address) {
        for (Line line = buckets[indexOf(address)]; line != null; line = line.next) {
            if (line.address == address) return line.queue;
        }
        return null;
    }

    WaitQueue findOrAdd(long address) {
        WaitQueue found = find(address);
        if (found != null) return found;
        if (size >= buckets.length) resize(buckets.length * 2);
        Line line = spare;
        if (line == null) {
            line = new Line(new WaitQueue(guard));
        } else {
            spare = line.next;
            spares--;
        }
        line.address = address;
        link(line);
        size++;
        return line.queue;
    }

    /** Forgets the address if nobody is queued there. Its queue may then serve another address. */
    void removeIfEmpty(long address) {
        int index = indexOf(address);
        Line before = null;
        Line line = buckets[index];
        while (line != null && line.address != address) {
            before = line;
            line = line.next;
        }
        if (line == null || !line.queue.isEmpty()) return;
        if (before == null) buckets[index] = line.next;
        else before.next = line.next;
        line.next = null;
        if (spares < MOST_SPARES) {
            line.next = spare;
            spare = line;
            spares++;
        }
        if (--size < buckets.length / 8 && buckets.length > MINIMUM_CAPACITY) resize(buckets.length / 2);
    }

    // Fibonacci hashing, since addresses often differ only by a multiple of a page.
    private int indexOf(long address) {
        return (int) ((address * 0x9E3779B97F4A7C15L) >>> Long.numberOfLeadingZeros(buckets.length - 1L));
    }

    private void link(Line line) {
        int index = indexOf(line.address);
        line.next = buckets[index];
        buckets[index] = line;
    }

    private void resize(int capacity) {
        @Nullable Line[] old = buckets;
        buckets = new Line[capacity];
        for (Line first : old) {
            Line line = first;
            while (line != null) {
                Line following = line.next;
                link(line);
                line = following;
            }
        }
    }
}
