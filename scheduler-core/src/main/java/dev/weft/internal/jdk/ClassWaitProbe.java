package dev.weft.internal.jdk;

import static dev.weft.internal.jdk.Experiments.await;
import static dev.weft.internal.jdk.Experiments.expect;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * Finds the byte of a stack chunk with which the JVM marks a wait for a class. HotSpot calls it {@code atKlassInit},
 * hides it from reflection, and places it by the layout of objects. It can run once, since a class is initialized once.
 */
final class ClassWaitProbe implements Callable<Integer> {
    // The mark is the one byte that is 1 in every wait for a class, and 0 in every other wait. The threads wait in
    // different instructions and at different depths, so that no byte of a size or an address fits by chance.
    private static final int OBJECT_HEADER_BYTES = 8;
    private static final Object MONITOR = new Object();
    private static final Semaphore BEGUN = new Semaphore(0);
    private static final Semaphore MAY_END = new Semaphore(0);

    private final BitSet candidates = new BitSet();

    private static final class Unfinished {
        static int field;

        static {
            synchronized (MONITOR) {
                BEGUN.release();
                MAY_END.acquireUninterruptibly();
            }
        }

        static void method() {}
    }

    /** The ways to need a class. An enum, because three lambdas would add to every program's start. */
    private enum Use implements Runnable {
        FIELD,
        METHOD,
        INSTANCE,
        /** Not a use of the class, but of the monitor that its initializer holds. */
        LOCK;

        @Override
        public void run() {
            descend(8 * ordinal());
            if (Thread.currentThread().isVirtual()) LockSupport.park();
        }

        private Object descend(int depth) {
            if (depth > 0) return descend(depth - 1);
            switch (this) {
                case FIELD -> {
                    return Unfinished.field;
                }
                case METHOD -> Unfinished.method();
                case INSTANCE -> {
                    return new Unfinished();
                }
                case LOCK -> {
                    synchronized (MONITOR) {
                        return MONITOR;
                    }
                }
            }
            return this;
        }
    }

    /** Returns the mark's offset. */
    @Override
    public Integer call() {
        candidates.set(OBJECT_HEADER_BYTES, StackChunks.READABLE_BYTES);
        List<SteppedThread> waiters = new ArrayList<>();
        Experiments.start(Use.METHOD);
        BEGUN.acquireUninterruptibly();
        try {
            for (Use use : Use.values()) {
                var waiter = new SteppedThread(use);
                waiters.add(waiter);
                waiter.step();
                keepBytesThatAre(use == Use.LOCK ? 0 : 1, waiter);
            }
        } finally {
            MAY_END.release();
        }
        finish(waiters);
        expect(candidates.cardinality() == 1, "one byte marks a wait for a class, and not " + candidates);
        return candidates.nextSetBit(0);
    }

    /** Takes each thread on to its park, where the mark must be gone, and then to its end. */
    private void finish(List<SteppedThread> waiters) {
        await(
                () -> {
                    boolean allParked = true;
                    for (SteppedThread waiter : waiters) {
                        waiter.step();
                        allParked &= VirtualThreads.isParked(waiter.thread);
                    }
                    return allParked;
                },
                "a wait for a class ends when its initializer does");
        for (SteppedThread waiter : waiters) {
            keepBytesThatAre(0, waiter);
            LockSupport.unpark(waiter.thread);
            waiter.step();
        }
    }

    private void keepBytesThatAre(int value, SteppedThread waiter) {
        for (int offset = candidates.nextSetBit(0); offset >= 0; offset = candidates.nextSetBit(offset + 1)) {
            if (StackChunks.byteAt(waiter.thread, offset) != value) candidates.clear(offset);
        }
    }
}
