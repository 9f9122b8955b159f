package dev.weft.internal.runtime;

import java.util.concurrent.locks.LockSupport;

/** A lock that is held for a few instructions. Unlocking wakes nobody, so whoever gives up spinning sleeps for a set time. */
interface SpinLock {
    int SPINS = 12;
    int SHORT_PAUSE = 12;
    int LONG_PAUSE = 32;
    long SHORTEST_SLEEP_NANOS = 10_000;
    int MOST_DOUBLINGS = 7;
    int CHECK_ABANDONED_EVERY = 1 << 12;

    /** Takes the lock if it is free, and writes nothing if it is not. */
    boolean lockIfFree();

    /** Takes a lock that was just found held. Never switches tasks, and keeps the interrupt flag. */
    static void lockContended(SpinLock lock) {
        boolean onCarrier = Thread.currentThread() instanceof Carrier || Carrier.taskOfCaller() != null;
        boolean interrupted = false;
        for (long attempt = 0; !lock.lockIfFree(); attempt++) {
            if (attempt < SPINS) {
                // Standing back lets the holder do several operations while the state is in its cache.
                Spinner.pause(attempt < SPINS / 4 ? SHORT_PAUSE : LONG_PAUSE);
            } else if (attempt % CHECK_ABANDONED_EVERY == 0) {
                // A stack overflow can leave a guard locked for ever, and nobody should spin on it for as long.
                Waiter.ofCaller().parkIfAbandoned();
            } else if (onCarrier) {
                Carrier.yieldProcessor();
            } else {
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(lock, SHORTEST_SLEEP_NANOS << Math.min(attempt - SPINS, MOST_DOUBLINGS));
            }
        }
        if (interrupted) Thread.currentThread().interrupt();
    }
}
