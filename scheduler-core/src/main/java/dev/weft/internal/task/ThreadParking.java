package dev.weft.internal.task;

import dev.weft.internal.time.TimeSource;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** How a waiter that has a thread to itself waits: an outsider, or a task of the threads or the parallel backend. */
public final class ThreadParking {
    // These two signals join Waiter's NOT_READY and READY. The waiter sets one by a CAS from NOT_READY before it parks
    // its thread. The waker replaces it with READY, and then unparks the thread.
    /** Signal: the thread is parked, in a timed wait or as an outsider, and the {@link ActiveCount} is unchanged. */
    private static final byte ASLEEP = 2;
    /**
     * Signal: the thread is parked in an untimed wait, and its task has left the {@link ActiveCount}. The waker puts it
     * back before it sets READY, so that a running task is always counted.
     */
    private static final byte ASLEEP_IDLE = 3;

    /** A scheduler's count of the tasks that are not asleep in an untimed wait. */
    public interface ActiveCount {
        void activate();

        void deactivate();
    }

    private ThreadParking() {}

    /** Returns whether a waker came while the thread was still spinning. */
    public static boolean await(
            Waiter waiter, @Nullable Spinner spinner, long deadline, @Nullable ActiveCount counter) {
        if (deadline == SchedulerClock.PAST && waiter.claim(Outcome.TIMED_OUT)) return false;
        if (spinner != null && spinner.spin(waiter, deadline)) return true;
        long start = spinner != null ? System.nanoTime() : 0;
        sleepUntilReady(waiter, deadline, counter);
        if (spinner != null) spinner.slept(System.nanoTime() - start);
        return false;
    }

    private static void sleepUntilReady(Waiter waiter, long deadline, @Nullable ActiveCount counter) {
        Thread thread = Thread.currentThread();
        ActiveCount leaving = deadline == SchedulerClock.NEVER ? counter : null;
        if (!Waiter.SIGNAL.compareAndSet(waiter, Waiter.NOT_READY, leaving != null ? ASLEEP_IDLE : ASLEEP)) return;
        if (leaving != null) leaving.deactivate();
        boolean interrupted = false;
        try {
            while (waiter.signal != Waiter.READY) {
                // Clear the interrupt flag only after the claim. The deadlock proof must see one or the other, or it
                // would take this task for stuck.
                boolean flagged = thread.isInterrupted();
                if (waiter.seesCancellation(flagged) && waiter.claimCancellation()) {
                    waiter.ready();
                } else if (flagged) {
                    interrupted |= Thread.interrupted();
                } else {
                    sleep(waiter, deadline);
                }
            }
        } finally {
            if (interrupted) thread.interrupt();
        }
    }

    private static void sleep(Waiter waiter, long deadline) {
        // Snapshots and the deadlock proof find an ordinary thread's waiter, or an abandoned task's, as its blocker.
        boolean isLiveTask = waiter.scheduler != null && (waiter.attention & Waiter.ABANDONED) == 0;
        Object blocker = isLiveTask ? waiter.blocker() : waiter;
        if (deadline == SchedulerClock.NEVER) {
            LockSupport.park(blocker);
            return;
        }
        long left = deadline - TimeSource.REAL.nanoTime();
        if (left > 0) LockSupport.parkNanos(blocker, left);
        else if (waiter.claim(Outcome.TIMED_OUT)) waiter.ready();
        else LockSupport.park(blocker);
    }

    public static void wake(Waiter waiter, @Nullable ActiveCount counter) {
        byte was = waiter.signal;
        if (was == Waiter.NOT_READY) was = (byte) Waiter.SIGNAL.compareAndExchange(waiter, was, Waiter.READY);
        if (was == Waiter.NOT_READY) return;
        if (was == ASLEEP_IDLE && counter != null) counter.activate();
        waiter.signal = Waiter.READY;
        if (waiter.thread != Thread.currentThread()) LockSupport.unpark(waiter.thread);
    }

    public static boolean isAsleep(Waiter waiter) {
        return waiter.signal >= ASLEEP;
    }

    @SuppressWarnings("ThreadPriorityCheck") // this is all that a yield can mean for a thread
    public static void yieldThread() {
        Thread.yield();
    }

    static void parkForGood(Waiter waiter) {
        while (true) {
            Thread.interrupted();
            LockSupport.park(waiter);
        }
    }
}
