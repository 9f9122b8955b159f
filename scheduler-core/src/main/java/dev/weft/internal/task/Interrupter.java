package dev.weft.internal.task;

import dev.weft.internal.time.TimeSource;
import dev.weft.internal.util.OwnThread;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Interrupts a cancelled thread once it is in a JDK wait, as the run loop does for its tasks. A thread gives no notice
 * of entering such a wait, so this polls it, less and less often, until it has been told of its cancellation.
 */
final class Interrupter {
    // Whoever sets RUNNING starts the one thread. The thread clears RUNNING and then checks ARRIVALS once more before
    // it ends, so no arrival is missed.
    // Cancelling must not switch tasks, so watch takes no lock.

    private static final long FIRST_PAUSE_NANOS = 100_000;
    private static final long LONGEST_PAUSE_NANOS = 20_000_000;
    private static final long LINGER_NANOS = 1_000_000_000;

    private static final Queue<Waiter> ARRIVALS = new ConcurrentLinkedQueue<>();
    private static final AtomicBoolean RUNNING = new AtomicBoolean();
    private static volatile @Nullable Thread thread;

    private record Look(Waiter waiter, long due, long pause) {}

    private Interrupter() {}

    /** From any thread, after the waiter's END_JDK_WAIT bit may have been set. */
    static void watch(Waiter waiter) {
        if (!isOwed(waiter) || !waiter.cold().beginWatch()) return;
        ARRIVALS.add(waiter);
        if (RUNNING.compareAndSet(false, true)) start();
        else LockSupport.unpark(thread);
    }

    private static boolean isOwed(Waiter waiter) {
        return (waiter.attention & (Waiter.END_JDK_WAIT | Waiter.ABANDONED)) == Waiter.END_JDK_WAIT
                && !(waiter instanceof TaskState task && task.isDone());
    }

    private static void start() {
        try {
            OwnThread.service("weft-interrupter", Interrupter::run).start();
        } catch (OutOfMemoryError _) {
            RUNNING.set(false); // the next cancellation tries again, and this one must go on to its other waiters
        }
    }

    private static void run() {
        var looks = new PriorityQueue<Look>(Comparator.comparingLong(Look::due));
        do {
            thread = Thread.currentThread();
            try {
                while (work(looks)) Thread.interrupted();
            } finally {
                thread = null;
                RUNNING.set(false);
            }
        } while (!ARRIVALS.isEmpty() && RUNNING.compareAndSet(false, true));
    }

    /** Takes one look, or waits for one. Returns false if there has been nothing to do for a while. */
    private static boolean work(Queue<Look> looks) {
        long now = TimeSource.REAL.nanoTime();
        for (Waiter arrived = ARRIVALS.poll(); arrived != null; arrived = ARRIVALS.poll()) {
            looks.add(new Look(arrived, now, FIRST_PAUSE_NANOS));
        }
        Look next = looks.peek();
        if (next == null || next.due > now) {
            LockSupport.parkNanos(next == null ? LINGER_NANOS : next.due - now);
            return next != null || !ARRIVALS.isEmpty();
        }
        looks.remove();
        Waiter waiter = next.waiter;
        if (isOwed(waiter) && !waiter.cold().cancellation.endJdkWait()) {
            long due = TimeSource.REAL.deadlineAfter(next.pause);
            looks.add(new Look(waiter, due, Math.min(2 * next.pause, LONGEST_PAUSE_NANOS)));
        } else {
            waiter.cold().watchedByInterrupter = false;
            watch(waiter); // it may have been cancelled anew meanwhile
        }
        return true;
    }
}
