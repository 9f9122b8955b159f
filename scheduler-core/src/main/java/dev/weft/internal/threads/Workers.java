package dev.weft.internal.threads;

import dev.weft.internal.jdk.VirtualThreads;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Puts the turns of {@link PoolTask}s into the JDK's pool of virtual threads, which does all the stealing. */
final class Workers {
    // Invariant: a turn that was queued without waking a worker is followed by a rescue. Whoever queues it then reads
    // RESCUE_IS_SET, and a rescue clears that and then reads the queues. So one of them sees the other.
    private static final ForkJoinPool POOL = (ForkJoinPool) VirtualThreads.defaultScheduler();
    private static final long RESCUE_MICROS = 500;

    /** One turn in this many brings in a thread from outside, which a worker with a queue of its own never would. */
    private static final int TURNS_PER_OUTSIDER = 64;

    private static final AtomicBoolean RESCUE_IS_SET = new AtomicBoolean(true);

    static {
        // A worker makes the pool's timer thread, which would keep the class loader of a task that made it.
        POOL.execute(Workers::scheduleRescue);
    }

    private Workers() {}

    /** From any thread: queues a turn, and wakes an idle worker for it. */
    static void submit(PoolTask task) {
        submit(task, queuedByCaller());
    }

    private static void submit(PoolTask task, int queued) {
        // The pool wakes a worker only for the first turn in a queue, and that may have been left to the caller.
        if (queued > 0 && POOL.getActiveThreadCount() < POOL.getParallelism()) {
            var _ = POOL.externalSubmit(new Turn(task));
        } else {
            POOL.execute(new Turn(task));
        }
    }

    /** Like {@link #submit}, but a turn that would be next on the caller's worker waits for that. */
    static void submitAfterCaller(PoolTask task) {
        int queued = queuedByCaller();
        if (queued > 0) {
            submit(task, queued);
            return;
        }
        var _ = POOL.lazySubmit(new Turn(task));
        requestRescue();
    }

    private static int queuedByCaller() {
        return VirtualThreads.carrierOfCaller() instanceof ForkJoinWorkerThread worker && worker.getPool() == POOL
                ? worker.getQueuedTaskCount()
                : 0;
    }

    private static void requestRescue() {
        if (!RESCUE_IS_SET.get() && RESCUE_IS_SET.compareAndSet(false, true)) scheduleRescue();
    }

    private static void scheduleRescue() {
        try {
            var _ = POOL.schedule(Workers::rescue, RESCUE_MICROS, TimeUnit.MICROSECONDS);
        } catch (VirtualMachineError _) {
            RESCUE_IS_SET.set(false); // the turn is queued, so its wake-up must not fail; the next one tries again
        }
    }

    /** The worker that was woken to run this goes on to steal a turn, if one is stranded behind a busy task. */
    private static void rescue() {
        RESCUE_IS_SET.set(false);
        if (POOL.getQueuedTaskCount() > 0) requestRescue();
    }

    @SuppressWarnings("serial") // never serialized
    private static final class Turn extends ForkJoinTask<@Nullable Void> {
        private final PoolTask task;

        Turn(PoolTask task) {
            this.task = task;
        }

        /** Returns false, since nobody joins a turn and marking it done would cost an atomic instruction. */
        @Override
        protected boolean exec() {
            if (ThreadLocalRandom.current().nextInt(TURNS_PER_OUTSIDER) == 0
                    && pollSubmission() instanceof ForkJoinTask<?> outsider) {
                var _ = outsider.fork();
            }
            task.takeTurn();
            return false;
        }

        @Override
        public @Nullable Void getRawResult() {
            return null;
        }

        @Override
        protected void setRawResult(@Nullable Void result) {}
    }
}
