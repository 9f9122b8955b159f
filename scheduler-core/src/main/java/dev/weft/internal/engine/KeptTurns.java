package dev.weft.internal.engine;

import dev.weft.internal.jdk.ClassWaits;
import dev.weft.internal.jdk.JdkLocks;
import dev.weft.internal.jdk.VirtualThreads;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Lets a task whose thread has unmounted keep its turn: the carrier sleeps, and then runs the same task again.
 *
 * <p>A task keeps it for as long as it waits for a class, since that can happen between any two switch points.
 *
 * <p>It keeps it for a while when it waits for a ReentrantLock that some other thread is busy with, such as a logger's.
 * If it left, a sibling could queue behind it from a class initializer. That pins the carrier, and neither would run
 * again.
 */
final class KeptTurns {
    // Everything but sleepsFor belongs to the carrier.
    // The JDK makes a thread runnable and then calls wakes. The carrier sets sleepsFor and then reads the thread's
    // state, and runs a step after it has cleared sleepsFor. So no wake-up is lost.
    private static final long LOOK_EVERY_NANOS = 1_000_000;

    /** How long one turn may wait for locks in all. */
    private static final long LOCK_PATIENCE_NANOS = 50_000_000;

    /** Waits that do not get their lock may take one part in so many of the carrier's time, however many tasks wait. */
    private static final int SHARE_OF_VAIN_WAITS = 10;

    /** The time lost in waits that did not get their lock, as of {@code spentAt}. It shrinks as time passes. */
    private long spentInVain;

    private long spentAt;

    private @Nullable Thread carrier; // published by sleepsFor
    private volatile @Nullable FiberTask sleepsFor;

    /** For each lock, the last task that left the carrier while queued for it. Searching the queue would be slow. */
    private final Map<AbstractQueuedSynchronizer, WeakReference<Thread>> lastToLeave = new WeakHashMap<>();

    /** Returns false if a thread that has just unmounted has surely given up its turn. Every switch asks this. */
    static boolean mayKeep(Thread thread) {
        return ClassWaits.isUnmountedForClass(thread)
                || LockSupport.getBlocker(thread) instanceof AbstractQueuedSynchronizer;
    }

    /** On the carrier: runs further steps of a task until its turn is over. */
    void finish(FiberTask task, Thread thread, Runnable step) {
        long granted = patienceLeft();
        for (long patience = granted; ; step.run()) {
            if (ClassWaits.isUnmountedForClass(thread)) {
                sleep(task, thread, Long.MAX_VALUE);
            } else if (!(awaitedLock(thread) instanceof AbstractQueuedSynchronizer lock)) {
                return;
            } else if (patience > 0
                    && thread.getState() != Thread.State.TIMED_WAITING
                    && comesFreeUnaided(lock, thread)) {
                long before = System.nanoTime();
                sleep(task, thread, LOOK_EVERY_NANOS);
                // A pause of the whole JVM stops the lock's owner too, and so does not count in full.
                patience -= Math.min(System.nanoTime() - before, LOOK_EVERY_NANOS);
            } else {
                spentInVain += granted - patience;
                noteLeaving(lock, thread);
                return;
            }
        }
    }

    /** Returns how long this turn may wait for locks, or zero if that is too short to be worth a wait. */
    private long patienceLeft() {
        long now = System.nanoTime();
        if (spentInVain > 0) spentInVain = Math.max(spentInVain - (now - spentAt) / SHARE_OF_VAIN_WAITS, 0);
        spentAt = now;
        long left = LOCK_PATIENCE_NANOS - spentInVain;
        return left < LOOK_EVERY_NANOS ? 0 : left;
    }

    /** From any thread, when a task has become runnable: returns whether it has kept its turn, and will now go on. */
    boolean wakes(FiberTask task) {
        if (task != sleepsFor) return false;
        LockSupport.unpark(carrier);
        return true;
    }

    private void sleep(FiberTask task, Thread thread, long nanos) {
        carrier = Thread.currentThread();
        sleepsFor = task;
        try {
            Thread.interrupted();
            if (thread.getState() != Thread.State.RUNNABLE) LockSupport.parkNanos(this, nanos);
        } finally {
            sleepsFor = null;
        }
    }

    /** Returns the synchronizer of the ReentrantLock that a thread is queued for, or null. */
    private static @Nullable AbstractQueuedSynchronizer awaitedLock(Thread thread) {
        return LockSupport.getBlocker(thread) instanceof AbstractQueuedSynchronizer lock
                        && lock.getClass().getNestHost() == ReentrantLock.class
                ? lock
                : null;
    }

    /** Returns whether the lock is likely to reach this thread even if no other task of its carrier runs. */
    private boolean comesFreeUnaided(AbstractQueuedSynchronizer lock, Thread thread) {
        Thread owner = JdkLocks.ownerOf(lock);
        if (owner != null && (areSiblings(owner, thread) || !isBusy(owner))) return false;
        if (lock.getFirstQueuedThread() instanceof Thread first && areSiblings(first, thread)) return false;
        WeakReference<Thread> last = lastToLeave.get(lock);
        return !(last != null && last.get() instanceof Thread left && left != thread && awaitedLock(left) == lock);
    }

    /** An owner that waits for anything but a further lock may be waiting for a task, or for a long time. */
    private static boolean isBusy(Thread owner) {
        return switch (owner.getState()) {
            case RUNNABLE, BLOCKED -> true;
            // It may have got that further lock since its state was read.
            case WAITING -> awaitedLock(owner) != null || owner.getState() == Thread.State.RUNNABLE;
            default -> false;
        };
    }

    private static boolean areSiblings(Thread other, Thread own) {
        return other != own
                && VirtualThreads.executorOf(other) instanceof FiberTask task
                && task.thread() == other
                && VirtualThreads.executorOf(own) instanceof FiberTask ownTask
                && task.engine() == ownTask.engine();
    }

    private void noteLeaving(AbstractQueuedSynchronizer lock, Thread thread) {
        try {
            lastToLeave.put(lock, new WeakReference<>(thread));
        } catch (OutOfMemoryError _) {
            // The next task then waits for a while in vain. An error thrown at the run loop would strand this one.
        }
    }
}
