package dev.weft.sync;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.Refund;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Patience;
import dev.weft.support.TurnRefund;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * A lock for any number of readers or one writer. Like a {@link Mutex}, it has no owner and is not reentrant, and there
 * is no upgrade or downgrade.
 *
 * <p>Readers and writers take turns. A waiting writer holds back new readers, so a second read lock by the same task
 * deadlocks if a writer queued in between. A write unlock admits every waiting reader before the next writer.
 *
 * <p>A write unlock happens-before every later lock, and a read unlock before every later write lock.
 */
public final class RWMutex implements ReadWriteLock {
    // Invariant: writing implies no readers.
    // Invariant: with guard free, if nobody holds either side, nobody is queued: a release hands the lock over.
    // Invariant: with guard free, a reader is queued only while a writer holds, or is queued with an earlier ticket.
    private static final Operations READ = Operations.of("read");
    private static final Operations WRITE = Operations.of("write");
    private static final long EVERY_TICKET = Long.MAX_VALUE;

    private final Guard guard = Guard.of("RWMutex", this::describe);
    private final Side readSide = new ReadSide();
    private final Side writeSide = new WriteSide();

    // All under guard. A node's number is its ticket, which orders the two queues against each other.
    private final WaitQueue waitingReaders = new WaitQueue(guard);
    private final WaitQueue waitingWriters = new WaitQueue(guard);
    private final Readers readers = new Readers();
    private final Holder writer = new Holder();
    private boolean writing;
    private long nextTicket;
    private @Nullable String hint; // why a holder waits for this same lock

    /** Makes a free lock. */
    public RWMutex() {}

    /** Names this lock in reports, and returns it. */
    public RWMutex named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run may release this lock, and returns it. While a task waits for it, a sleep
     * of all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public RWMutex shared() {
        guard.share();
        return this;
    }

    /** Takes the read side, and returns what releases it. May switch, and ignores cancellation. */
    public Held holdRead() {
        readSide.lock();
        return readSide.held;
    }

    /** Takes the write side, and returns what releases it. May switch, and ignores cancellation. */
    public Held holdWrite() {
        writeSide.lock();
        return writeSide.held;
    }

    /**
     * Returns the read side. Its methods switch and see cancellation as those of a {@link Mutex} do. Its {@code tryLock}
     * fails while a writer holds or waits.
     */
    @Override
    public Lock readLock() {
        return readSide;
    }

    /**
     * Returns the write side. Its methods switch and see cancellation as those of a {@link Mutex} do. A writer that
     * gives up lets in the readers that it alone held back.
     */
    @Override
    public Lock writeLock() {
        return writeSide;
    }

    /** Returns the lock as reports show it. */
    @Override
    public String toString() {
        return guard.toString();
    }

    /** Under guard, with no writer holding. Returns the batch to ready. */
    private @Nullable WaitNode admitReadersBefore(long ticket) {
        WaitNode batch = null;
        for (WaitNode node = waitingReaders.first(); node != null; node = waitingReaders.first()) {
            if (node.number() >= ticket) break;
            if (waitingReaders.claim(node, Outcome.WOKEN)) {
                readers.add(node.waiter());
                batch = node.addTo(batch);
            }
        }
        return batch;
    }

    /** Under guard, with nobody holding. Admits the first writer, or the readers if every writer has given up. */
    private @Nullable WaitNode admitWriter() {
        hint = null;
        WaitNode next = waitingWriters.claimFirst(Outcome.WOKEN);
        if (next == null) return admitReadersBefore(EVERY_TICKET);
        writing = true;
        writer.set(next.waiter());
        return next;
    }

    private void describe(WaitDescription wait) {
        boolean wantsToRead = READ.includes(wait.operation());
        SchedulerWaiter writerInside;
        SchedulerWaiter writerAhead = null;
        List<SchedulerWaiter> readersInside = List.of();
        long readHolds;
        String advice;
        guard.lock();
        try {
            writerInside = writer.get();
            WaitNode firstWriter = waitingWriters.first();
            if (!wantsToRead) readersInside = readers.list();
            else if (!writing && firstWriter != null) writerAhead = firstWriter.waiter();
            readHolds = readers.count();
            advice = hint;
        } finally {
            guard.unlock();
        }
        if (writerInside != null) wait.heldBy(writerInside, "held for writing");
        if (writerAhead != null) wait.queuedBehind(writerAhead, "writer");
        for (SchedulerWaiter reader : readersInside) wait.heldBy(reader, "held for reading");
        if (!wantsToRead && readHolds > 0 && readersInside.isEmpty()) wait.detail("read holds: " + readHolds);
        if (advice != null) wait.hint(advice.formatted(guard));
    }

    private record Operations(Operation lock, Operation interruptibleLock, Operation tryLock, Operation unlock) {
        static Operations of(String side) {
            return new Operations(
                    Operation.uncancellable(side + " lock"),
                    Operation.cancellable(side + " lock"),
                    Operation.immediate(side + " tryLock"),
                    Operation.immediate(side + " unlock"));
        }

        boolean includes(Operation waiting) {
            return waiting.equals(lock) || waiting.equals(interruptibleLock);
        }
    }

    private abstract class Side extends ParkingLock {
        final Held held = this::unlock;
        private @Nullable Refund refund; // under guard; made for the first waiter

        abstract Operations operations();

        abstract WaitQueue queue();

        /** Under guard. */
        abstract boolean tryEnter(SchedulerWaiter caller);

        /** Under guard. */
        abstract boolean isHeld();

        /** Under guard. Returns those admitted in the caller's place. */
        abstract @Nullable WaitNode leave(SchedulerWaiter caller);

        @Override
        public final void lock() {
            Operation lock = operations().lock();
            acquire(SchedulerWaiter.checkpoint(lock, guard), lock, Patience.FOREVER);
        }

        @Override
        public final boolean tryLock() {
            Operation tryLock = operations().tryLock();
            return acquire(SchedulerWaiter.checkpoint(tryLock, guard), tryLock, 0);
        }

        @Override
        public final void unlock() {
            SchedulerWaiter caller = SchedulerWaiter.checkpoint(operations().unlock(), guard);
            if (!caller.skipsRelease(guard)) release(caller);
        }

        @Override
        public final String toString() {
            return (this == readSide ? "the read side of " : "the write side of ") + guard;
        }

        @Override
        final Guard guard() {
            return guard;
        }

        @Override
        final Operation interruptibleLock() {
            return operations().interruptibleLock();
        }

        @Override
        final boolean acquire(SchedulerWaiter caller, Operation operation, long nanos) {
            long deadline = SchedulerClock.NEVER;
            while (true) {
                WaitNode node;
                Refund ifStuck;
                guard.lock();
                try {
                    if (tryEnter(caller)) return true;
                    if (nanos <= 0) return false;
                    if (nanos == Patience.FOREVER) noteWaitingHolder(caller);
                    if (refund == null) refund = new GiveBack();
                    ifStuck = refund;
                    node = caller.arm(operation);
                    node.number(nextTicket++);
                    queue().add(node);
                } finally {
                    guard.unlock();
                }
                deadline = Math.min(deadline, Patience.deadline(nanos, caller));
                Outcome outcome = awaitTurn(node, deadline, ifStuck);
                if (outcome != Outcome.RETRY) return outcome == Outcome.WOKEN;
            }
        }

        private Outcome awaitTurn(WaitNode node, long deadline, Refund ifStuck) {
            SchedulerWaiter caller = node.waiter();
            Outcome outcome;
            boolean kept;
            caller.offerRefund(ifStuck);
            try {
                outcome = caller.park(guard, deadline);
            } finally {
                if (!node.isClaimed()) giveUp(node);
                kept = caller.withdrawRefund(ifStuck);
            }
            if (outcome == Outcome.CANCELLED) throw caller.cancellation();
            return kept || !node.isClaimed() ? outcome : Outcome.RETRY;
        }

        /** Leaves and lets readers in as one step: in between, they would seem to be stuck behind the next writer. */
        private void giveUp(WaitNode node) {
            WaitNode admitted = null;
            guard.lock();
            try {
                queue().remove(node);
                WaitNode nextWriter = waitingWriters.first();
                if (!writing) admitted = admitReadersBefore(nextWriter == null ? EVERY_TICKET : nextWriter.number());
            } finally {
                guard.unlock();
            }
            if (admitted != null) admitted.ready();
        }

        private void noteWaitingHolder(SchedulerWaiter caller) {
            if (writer.get() == caller) {
                hint = "%s is not reentrant: release its write lock before taking either side again.";
            } else if (readers.contains(caller)) {
                hint = this == readSide
                        ? "do not nest read locks on %s: a writer that arrives between them waits for the first"
                                + " and holds back the second."
                        : "a read lock on %s cannot be upgraded: release it before taking the write lock.";
            }
        }

        @Override
        final void release(SchedulerWaiter caller) {
            if (!tryRelease(caller)) throw notHeld(caller);
        }

        private boolean tryRelease(SchedulerWaiter caller) {
            boolean wasHeld;
            WaitNode admitted = null;
            guard.lock();
            try {
                wasHeld = isHeld();
                if (wasHeld) admitted = leave(caller);
            } finally {
                guard.unlock();
            }
            if (admitted != null) admitted.ready();
            return wasHeld;
        }

        private IllegalMonitorStateException notHeld(SchedulerWaiter caller) {
            return new IllegalMonitorStateException(caller + " tried to release " + this
                    + ", which is not locked: unlock the side that was locked, once for each lock");
        }

        private final class GiveBack extends TurnRefund {
            GiveBack() {
                super(guard, waitingReaders, waitingWriters);
            }

            @Override
            public void refund(WaitNode node) {
                // Once the node is out of the queue, nobody can claim it any more.
                giveUp(node);
                if (node.isClaimed()) tryRelease(node.waiter());
            }
        }
    }

    private final class ReadSide extends Side {
        @Override
        Operations operations() {
            return READ;
        }

        @Override
        WaitQueue queue() {
            return waitingReaders;
        }

        @Override
        boolean tryEnter(SchedulerWaiter caller) {
            if (writing || !waitingWriters.isEmpty()) return false;
            readers.add(caller);
            return true;
        }

        @Override
        boolean isHeld() {
            return !readers.isEmpty();
        }

        @Override
        @Nullable
        WaitNode leave(SchedulerWaiter caller) {
            readers.remove(caller);
            return readers.isEmpty() ? admitWriter() : null;
        }
    }

    private final class WriteSide extends Side {
        @Override
        Operations operations() {
            return WRITE;
        }

        @Override
        WaitQueue queue() {
            return waitingWriters;
        }

        @Override
        boolean tryEnter(SchedulerWaiter caller) {
            if (writing || !readers.isEmpty()) return false;
            writing = true;
            writer.set(caller);
            return true;
        }

        @Override
        boolean isHeld() {
            return writing;
        }

        @Override
        @Nullable
        WaitNode leave(SchedulerWaiter caller) {
            writing = false;
            writer.clear();
            hint = null;
            WaitNode admitted = admitReadersBefore(EVERY_TICKET);
            return admitted != null ? admitted : admitWriter();
        }
    }
}
