package dev.weft.internal.threads;

import dev.weft.internal.jdk.JdkPools;
import dev.weft.internal.jdk.VirtualThreads;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Puts the turns of {@link PoolTask}s into the JDK's pool of virtual threads, which does all the stealing. */
final class Workers {
    private static final ForkJoinPool POOL = (ForkJoinPool) VirtualThreads.defaultScheduler();

    /** One turn in this many brings in a thread from outside, which a worker with a queue of its own never would. */
    private static final int TURNS_PER_OUTSIDER = 64;

    /** While no worker is idle, one of them looks into the other queues this often. */
    private static final long NANOS_PER_LOOK = 1_000_000;

    private static final int MOST_STEALS_PER_LOOK = 16;

    private static final AtomicLong LOOKED_AT = new AtomicLong(System.nanoTime());

    private Workers() {}

    /**
     * From any thread: queues a turn, and wakes an idle worker for it.
     *
     * @param mayDefer whether the turn may instead wait for the caller's worker, if it would be next there
     */
    static void submit(PoolTask task, boolean mayDefer) {
        var turn = new Turn(task);
        if (VirtualThreads.carrierOfCaller() instanceof ForkJoinWorkerThread worker && worker.getPool() == POOL) {
            boolean isNext = worker.getQueuedTaskCount() == 0;
            if (isNext && mayDefer && Rescuer.countDeferral(worker)) {
                var _ = POOL.lazySubmit(turn);
                Rescuer.watch();
                return;
            }
            // The pool wakes a worker only for the first turn in a queue, and that one may have been deferred.
            if (!isNext && isAnyIdle()) {
                var _ = POOL.externalSubmit(turn);
                return;
            }
        }
        POOL.execute(turn);
    }

    static boolean isAnyIdle() {
        return POOL.getActiveThreadCount() < POOL.getParallelism();
    }

    /** Has an idle worker, if there is one, look for a turn to steal. */
    static void wakeIdleOne() {
        try {
            if (isAnyIdle()) POOL.execute(() -> {});
        } catch (OutOfMemoryError _) {
            // The rescuer tries again.
        }
    }

    /** In a busy task, with no worker idle: has its worker look into the other queues, if it is time to. */
    static void lookAroundIfDue(long now) {
        if (takeLook(now)) POOL.execute(Turn::lookAround);
    }

    private static boolean takeLook(long now) {
        long last = LOOKED_AT.get();
        return now - last >= NANOS_PER_LOOK && LOOKED_AT.compareAndSet(last, now);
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
            try {
                if (ThreadLocalRandom.current().nextInt(TURNS_PER_OUTSIDER) == 0) {
                    if (!isAnyIdle() && takeLook(System.nanoTime())) lookAround();
                    else adopt(pollSubmission());
                }
            } finally {
                task.takeTurn();
            }
            return false;
        }

        /** On a worker: takes what waits outside, and a few jobs that may be stuck behind a task that computes. */
        static void lookAround() {
            int left = POOL.getQueuedSubmissionCount();
            while (left > 0 && adopt(pollSubmission())) left--;
            // A steal may hit this worker's own queue, and a fixed number could put off the same job every time.
            left = 1 + ThreadLocalRandom.current().nextInt(MOST_STEALS_PER_LOOK);
            while (left > 0 && adopt(JdkPools.steal(POOL))) left--;
        }

        private static boolean adopt(@Nullable ForkJoinTask<?> job) {
            if (job == null) return false;
            var _ = job.fork();
            return true;
        }

        @Override
        public @Nullable Void getRawResult() {
            return null;
        }

        @Override
        protected void setRawResult(@Nullable Void result) {}
    }
}
