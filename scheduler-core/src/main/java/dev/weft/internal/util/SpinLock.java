package dev.weft.internal.util;

import dev.weft.internal.jdk.VirtualThreads;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/** A lock that is held for a few instructions. Unlocking wakes nobody, so whoever gives up spinning sleeps for a set time. */
public interface SpinLock {
    int SPINS = 12;
    int SHORT_PAUSE = 12;
    int LONG_PAUSE = 32;
    long SHORTEST_SLEEP_NANOS = 10_000;
    int MOST_DOUBLINGS = 7;
    int LONG_SPIN = 1 << 6;

    /**
     * Marks an executor whose virtual threads share the JDK's pool. They sleep when they give up spinning, since the
     * holder may be a virtual thread that needs their carrier.
     */
    interface Parallel {}

    /** Takes the lock if it is free, and writes nothing if it is not. */
    boolean lockIfFree();

    /** Called now and then in a caller that has long been spinning. A stack overflow can leave a lock held for ever. */
    default void afterLongSpin() {}

    /** Takes a lock that was just found held. Never switches tasks, and keeps the interrupt flag. */
    static void lockContended(SpinLock lock) {
        boolean onCarrier = isOnCarrier(Thread.currentThread());
        boolean interrupted = false;
        for (long attempt = 0; !lock.lockIfFree(); attempt++) {
            if (attempt < SPINS) {
                // Standing back lets the holder do several operations while the state is in its cache.
                pause(attempt < SPINS / 4 ? SHORT_PAUSE : LONG_PAUSE);
            } else if (attempt % LONG_SPIN == 0) {
                // The check may throw, and the flag must outlive that.
                if (interrupted) Thread.currentThread().interrupt();
                SpinLimit.check(lock);
                lock.afterLongSpin();
            } else if (onCarrier) {
                yieldProcessor();
            } else {
                interrupted |= Thread.interrupted();
                LockSupport.parkNanos(lock, SHORTEST_SLEEP_NANOS << Math.min(attempt - SPINS, MOST_DOUBLINGS));
            }
        }
        if (interrupted) Thread.currentThread().interrupt();
    }

    private static boolean isOnCarrier(Thread thread) {
        if (thread instanceof OwnThread own) return own.isCarrier();
        return VirtualThreads.USABLE
                && VirtualThreads.executorOf(thread) instanceof Executor executor
                && executor != VirtualThreads.defaultScheduler()
                && !(executor instanceof Parallel);
    }

    /** Offers the processor to other OS threads without switching tasks. The caller is a carrier or a task on one. */
    @SuppressWarnings("ThreadPriorityCheck") // the holder of a spin lock may be waiting for this processor
    static void yieldProcessor() {
        if (Thread.currentThread().isVirtual()) VirtualThreads.yieldProcessor();
        else Thread.yield();
    }

    /** Spins for a moment. */
    static void pause(int times) {
        for (int left = times; left > 0; left--) Thread.onSpinWait();
    }
}
