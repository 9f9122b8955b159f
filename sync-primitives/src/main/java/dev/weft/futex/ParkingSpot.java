package dev.weft.futex;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Patience;
import dev.weft.support.TurnRefund;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;

/**
 * The futex table of one address space: WebAssembly's {@code wait32}, {@code wait64} and {@code notify}, with Linux's
 * bit masks. Addresses are offsets into the memory, and words are in the machine's byte order.
 *
 * <p>A wait compares the word and queues in one step, so a store followed by a wake is never missed. Only a wake ends
 * it as {@link WaitResult#WOKEN}, and happens-before that return. Both widths share one first-in, first-out queue for
 * each address, and an address without waiters takes no memory.
 *
 * <p>Every method throws {@link IndexOutOfBoundsException} for a word outside the memory, and {@link
 * IllegalArgumentException} for an address that is not a multiple of the word's size, or a mask of zero.
 */
public final class ParkingSpot {
    // Invariant: an address is in the table only while it has a queued node, or a waiter that gave up is about to
    // remove it. A queued node's number is its mask. A claimed node has the address and the mask of its wake.
    private static final int ANY_BIT = -1;
    private static final Operation WAIT32 = Operation.cancellable("wait32");
    private static final Operation WAIT64 = Operation.cancellable("wait64");
    private static final Operation WAKE = Operation.immediate("wake");

    private final Guard guard = Guard.of("ParkingSpot", this::describe);
    private final AddressTable queues = new AddressTable(guard); // under guard
    private final MemorySegment memory;

    private ParkingSpot(MemorySegment memory) {
        this.memory = memory;
    }

    /**
     * Returns a new table for {@code memory}. Keep one for each address space: two tables know nothing of each other,
     * even over the same memory. Waiters must be able to read it, so tasks need a shared or automatic arena, or the heap.
     */
    public static ParkingSpot over(MemorySegment memory) {
        return new ParkingSpot(Objects.requireNonNull(memory, "a ParkingSpot needs the memory that it waits on"));
    }

    /** Names this table in reports, and returns it. */
    public ParkingSpot named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run wakes the waiters of this table, and returns it. While a task waits here,
     * a sleep of all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public ParkingSpot shared() {
        guard.share();
        return this;
    }

    /**
     * Waits for a wake at {@code address}, if the 32-bit word there equals {@code expected}. May switch.
     *
     * @throws CancellationException if the caller is cancelled first; it has then used up no wake
     */
    public WaitResult wait32(long address, int expected) {
        return wait32(address, expected, ANY_BIT);
    }

    /** Like {@link #wait32(long, int)}, but only a wake whose mask shares a bit with {@code mask} counts. */
    public WaitResult wait32(long address, int expected, int mask) {
        return await(address, Integer.BYTES, expected, mask, Patience.FOREVER);
    }

    /** Like {@link #wait32(long, int)}, with a timeout. A differing word is a mismatch even if that has passed. */
    public WaitResult wait32Within(long address, int expected, Duration timeout) {
        return wait32Within(address, expected, ANY_BIT, timeout);
    }

    /** Like {@link #wait32(long, int, int)}, with a timeout. */
    public WaitResult wait32Within(long address, int expected, int mask, Duration timeout) {
        return await(address, Integer.BYTES, expected, mask, Patience.of(timeout));
    }

    /** Like {@link #wait32(long, int)}, for a 64-bit word. */
    public WaitResult wait64(long address, long expected) {
        return wait64(address, expected, ANY_BIT);
    }

    /** Like {@link #wait32(long, int, int)}, for a 64-bit word. */
    public WaitResult wait64(long address, long expected, int mask) {
        return await(address, Long.BYTES, expected, mask, Patience.FOREVER);
    }

    /** Like {@link #wait32Within(long, int, Duration)}, for a 64-bit word. */
    public WaitResult wait64Within(long address, long expected, Duration timeout) {
        return wait64Within(address, expected, ANY_BIT, timeout);
    }

    /** Like {@link #wait32Within(long, int, int, Duration)}, for a 64-bit word. */
    public WaitResult wait64Within(long address, long expected, int mask, Duration timeout) {
        return await(address, Long.BYTES, expected, mask, Patience.of(timeout));
    }

    /**
     * Wakes the {@code count} oldest waiters at exactly {@code address}, or all if there are fewer. A wake that finds
     * nobody is forgotten. Never switches, and works in a cancelled task.
     *
     * @return how many it woke; each of their waits ends as {@link WaitResult#WOKEN}
     * @throws IllegalArgumentException if {@code count} is negative
     */
    public int wake(long address, int count) {
        return wake(address, count, ANY_BIT);
    }

    /** Like {@link #wake(long, int)}, among the waiters whose mask shares a bit with {@code mask}. The rest stay put. */
    public int wake(long address, int count, int mask) {
        check(address, Integer.BYTES, mask);
        if (count < 0) throw negativeCount(count);
        SchedulerWaiter.checkpoint(WAKE, guard);
        return wakeOldest(address, count, mask);
    }

    private int wakeOldest(long address, int count, int mask) {
        int woken = 0;
        WaitNode batch = null;
        guard.lock();
        try {
            WaitQueue queue = queues.find(address);
            if (queue == null) return 0;
            WaitNode node = queue.first();
            while (node != null && woken < count) {
                WaitNode following = queue.behind(node);
                if ((node.number() & mask) != 0 && queue.claim(node, Outcome.WOKEN)) {
                    node.number(address);
                    node.value(mask);
                    batch = node.addTo(batch);
                    woken++;
                }
                node = following;
            }
            queues.removeIfEmpty(address);
        } finally {
            guard.unlock();
        }
        if (batch != null) batch.ready();
        return woken;
    }

    /** Returns the table as reports show it. */
    @Override
    public String toString() {
        return guard.toString();
    }

    private WaitResult await(long address, int width, long expected, int mask, long nanos) {
        check(address, width, mask);
        Operation operation = width == Long.BYTES ? WAIT64 : WAIT32;
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(operation, guard);
        if (read(address, width) != expected) return WaitResult.MISMATCH;
        if (nanos <= 0) return WaitResult.TIMED_OUT;
        long deadline = Patience.deadline(nanos, caller);
        WaitQueue queue;
        WaitNode node;
        guard.lock();
        try {
            // This is the comparison that counts: a wake after a later store needs the guard, and so finds the node.
            if (read(address, width) != expected) return WaitResult.MISMATCH;
            queue = queues.findOrAdd(address);
            node = caller.arm(operation);
            node.number(mask);
            queue.add(node);
        } finally {
            guard.unlock();
        }
        try {
            // If a wake drops the node of a waiter that gave up, the queue may move on to another address. The node
            // is in no queue by then, so withdrawing it from this one does no harm.
            Outcome outcome = queue.await(node, deadline, new WakeRefund(queue));
            return outcome == Outcome.TIMED_OUT ? WaitResult.TIMED_OUT : WaitResult.WOKEN;
        } finally {
            if (!node.isClaimed()) forgetIfIdle(address);
        }
    }

    /** Gives the wake of a waiter that cannot run to the next one that it fits as well. */
    private final class WakeRefund extends TurnRefund {
        WakeRefund(WaitQueue queue) {
            super(guard, queue);
        }

        @Override
        public void refund(WaitNode node) {
            Object mask;
            guard.lock();
            try {
                mask = node.value();
            } finally {
                guard.unlock();
            }
            if (mask instanceof Integer bits) wakeOldest(node.number(), 1, bits);
        }
    }

    // A plain read and a fence, because memory over a byte[] refuses volatile access.
    private long read(long address, int width) {
        long word = width == Long.BYTES
                ? memory.get(ValueLayout.JAVA_LONG_UNALIGNED, address)
                : memory.get(ValueLayout.JAVA_INT_UNALIGNED, address);
        VarHandle.acquireFence();
        return word;
    }

    private void forgetIfIdle(long address) {
        guard.lock();
        try {
            queues.removeIfEmpty(address);
        } finally {
            guard.unlock();
        }
    }

    private void check(long address, int width, int mask) {
        if (address < 0 || address > memory.byteSize() - width) throw outOfBounds(address, width);
        if ((address & (width - 1)) != 0) throw misaligned(address, width);
        if (mask == 0) throw new IllegalArgumentException("a mask of zero matches nobody: set a bit, or leave it out");
    }

    private IndexOutOfBoundsException outOfBounds(long address, int width) {
        return new IndexOutOfBoundsException("the " + width + "-byte word at address " + address + " is outside the "
                + memory.byteSize() + " bytes of " + guard + ": an address is an offset into its memory");
    }

    private IllegalArgumentException misaligned(long address, int width) {
        return new IllegalArgumentException(
                "address " + address + " of " + guard + " is misaligned: it must be a multiple of " + width);
    }

    private IllegalArgumentException negativeCount(int count) {
        return new IllegalArgumentException(
                "cannot wake " + count + " waiters of " + guard + ": pass Integer.MAX_VALUE to wake them all");
    }

    private void describe(WaitDescription wait) {
        int addresses;
        long only;
        guard.lock();
        try {
            addresses = queues.size();
            only = addresses == 1 ? queues.anyAddress() : 0;
        } finally {
            guard.unlock();
        }
        wait.detail(addresses == 1 ? "address 0x" + Long.toHexString(only) : "waiters at " + addresses + " addresses");
        wait.hint("a store alone wakes nobody: call wake on " + guard + " with the waiter's exact address.");
    }
}
