package dev.weft.examples.deadlocks;

import static dev.weft.Weft.uncancellable;

import dev.weft.sync.Held;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;

/**
 * Makes a rare interleaving certain: every task reaches for its first lock before any goes on to its second. The fixed
 * programs get the same timing, and survive it.
 */
final class WorstTiming {
    private final WaitGroup yetToReach = new WaitGroup();

    WorstTiming(int tasks) {
        yetToReach.add(tasks);
    }

    /** Like {@code lock.hold()}, but returns only when every task has its first lock or has found it taken. */
    Held holdFirst(Mutex lock) {
        boolean gotIt = lock.tryLock();
        yetToReach.done();
        if (!gotIt) lock.lock();
        uncancellable(yetToReach::await);
        return lock::unlock;
    }
}
