package dev.weft.internal.threads;

import dev.weft.internal.util.OwnThread;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Wakes an idle worker for a turn that was left to a busy one. It does so only for a turn that has really waited: a worker
 * that is woken in vain steals from a chain of tasks that wake each other, and takes them to a cold cache.
 */
final class Rescuer {
    // A worker counts a deferral, queues the turn, and then reads STATE. The rescuer leaves WATCHING, and then reads
    // the queues once more. So one of them sees the other.
    // A turn is deferred only into an empty queue. So if a worker's count stands still and its queue is not empty, the
    // turn may be stranded; and if the count has moved, every earlier turn has been taken.
    private static final long PERIOD_NANOS = 500_000;
    private static final long LINGER_NANOS = 1_000_000_000;

    private static final int ENDED = 0;
    private static final int LINGERING = 1;
    private static final int WATCHING = 2;
    private static final AtomicInteger STATE = new AtomicInteger(ENDED);

    /** By pool index. The pool adds workers to make up for blocked ones, by default up to 256. */
    private static final AtomicReferenceArray<@Nullable Tally> TALLIES =
            new AtomicReferenceArray<>(Math.max(256, Runtime.getRuntime().availableProcessors()));

    private static volatile @Nullable Thread thread;

    private static final class Tally extends Padded {
        final ForkJoinWorkerThread worker;
        int deferrals; // the worker's; queuing the turn publishes it
        int seen; // the rescuer's

        Tally(ForkJoinWorkerThread worker) {
            this.worker = worker;
        }
    }

    private Rescuer() {}

    /** On the worker, before it queues a turn without waking another. Returns false if it must not. */
    static boolean countDeferral(ForkJoinWorkerThread worker) {
        int index = worker.getPoolIndex();
        if (index >= TALLIES.length()) return false;
        Tally tally = TALLIES.get(index);
        if (tally == null || tally.worker != worker) {
            tally = new Tally(worker);
            TALLIES.set(index, tally);
        }
        tally.deferrals++;
        return true;
    }

    /** After the turn is queued. Throws nothing, since the wake-up has been made. */
    static void watch() {
        if (STATE.get() == WATCHING) return;
        int was = STATE.getAndSet(WATCHING);
        try {
            if (was == ENDED) OwnThread.service("weft-rescuer", Rescuer::run).start();
            else if (was == LINGERING) LockSupport.unpark(thread);
        } catch (VirtualMachineError _) {
            STATE.compareAndSet(WATCHING, was); // the turn runs when its waker parks, and the next one tries again
        }
    }

    private static void run() {
        thread = Thread.currentThread();
        do {
            do LockSupport.parkNanos(PERIOD_NANOS);
            while (look());
            STATE.set(LINGERING);
            if (look()) STATE.set(WATCHING);
            else LockSupport.parkNanos(LINGER_NANOS);
        } while (!STATE.compareAndSet(LINGERING, ENDED));
    }

    /** Returns whether any worker needs another look. */
    private static boolean look() {
        Thread.interrupted();
        boolean again = false;
        for (int index = 0; index < TALLIES.length(); index++) {
            Tally tally = TALLIES.get(index);
            if (tally == null) continue;
            boolean queued = tally.worker.getQueuedTaskCount() > 0;
            int deferrals = tally.deferrals;
            if (queued && deferrals == tally.seen) Workers.wakeIdleOne();
            again |= queued || deferrals != tally.seen;
            tally.seen = deferrals;
        }
        return again;
    }
}
