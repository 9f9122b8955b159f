package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether the JDK's own pools have work: the common pool, where CompletableFuture runs things by default, and the
 * carriers of ordinary virtual threads. Their threads outlast their work, so being alive says nothing. Needs the
 * {@link JvmCensus}.
 */
public final class JdkPools {
    private static final long PATIENCE_NANOS = 20_000_000;

    private static final List<ForkJoinPool> POOLS = VirtualThreads.defaultScheduler() instanceof ForkJoinPool carriers
            ? List.of(ForkJoinPool.commonPool(), carriers)
            : List.of(ForkJoinPool.commonPool());

    private JdkPools() {}

    public static boolean isWorker(Thread thread) {
        return thread instanceof ForkJoinWorkerThread worker && POOLS.contains(worker.getPool());
    }

    /** Returns whether a thread is an idle worker of these pools, or only holds their delayed jobs. */
    public static boolean isIdleHelper(Thread thread) {
        if (thread instanceof ForkJoinWorkerThread worker) {
            // A worker that waits inside a job is parked on something else.
            return isWorker(worker) && worker.getPool().equals(LockSupport.getBlocker(worker));
        }
        return POOLS.stream().anyMatch(pool -> thread.equals(JvmCensus.delayThreadOf(pool)));
    }

    public static boolean hasQueuedJobs() {
        return POOLS.stream().anyMatch(pool -> pool.hasQueuedSubmissions() || pool.getQueuedTaskCount() > 0);
    }

    /** Returns a number that grows whenever an idle worker takes a job. */
    public static long jobsTaken() {
        return POOLS.stream().mapToLong(ForkJoinPool::getStealCount).sum();
    }

    /**
     * Returns whether the common pool has a delayed job. The carriers' delayed jobs only wake virtual threads, which
     * are listed anyway.
     */
    public static boolean hasDelayedJobs() {
        ForkJoinPool pool = ForkJoinPool.commonPool();
        Thread delayThread = JvmCensus.delayThreadOf(pool);
        if (delayThread == null) return false;
        // The pool counts delayed jobs only when that thread goes to sleep, so one scheduled a moment ago is missing.
        // Sending a job of our own through the thread, and seeing it sleep afterwards, makes the count current.
        var probe = new CompletableFuture<Boolean>().completeOnTimeout(true, 0, TimeUnit.NANOSECONDS);
        long giveUp = System.nanoTime() + PATIENCE_NANOS;
        while (!probe.isDone() || !isAsleep(delayThread)) {
            if (System.nanoTime() - giveUp > 0) return true;
            LockSupport.parkNanos(50_000);
        }
        return pool.getDelayedTaskCount() > 0;
    }

    /** Returns whether the delay thread is parked in its own loop, and not inside a job that it runs. */
    private static boolean isAsleep(Thread delayThread) {
        StackTraceElement[] stack = delayThread.getStackTrace();
        return stack.length > 1
                && stack[0].getMethodName().equals("park")
                && stack[1].getClassName().equals(delayThread.getClass().getName());
    }

    /**
     * On a carrier: returns whether its tasks may have given a job to a ForkJoinPool since the last call. That leaves
     * a hash on the carrier, as only the first use of ThreadLocalRandom and contention on a counter also do.
     */
    public static boolean takeSignOfSubmission() {
        if ((int) Probe.HASH.get(Thread.currentThread()) == 0) return false;
        Probe.HASH.set(Thread.currentThread(), 0);
        return true;
    }

    /** Returns whether this JDK lets {@link #steal} work. */
    static boolean canSteal() {
        try {
            MethodHandles.lookup().ensureInitialized(Scan.class);
            return true;
        } catch (IllegalAccessException | LinkageError _) {
            return false;
        }
    }

    /**
     * Takes the oldest job of some queue, another worker's included, or returns null if there is none. The pool's own
     * {@code pollTask} does so only for a worker that has no job left. The caller must have the job run.
     */
    public static @Nullable ForkJoinTask<?> steal(ForkJoinPool pool) {
        try {
            return (ForkJoinTask<?>) Scan.POLL.invokeExact(pool, false);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static final class Scan {
        static final MethodHandle POLL;

        static {
            try {
                POLL = JdkPackages.lookupIn(ForkJoinPool.class.getName())
                        .findVirtual(ForkJoinPool.class, "pollScan", methodType(ForkJoinTask.class, boolean.class));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("java.util.concurrent.ForkJoinPool has changed", e);
            }
        }
    }

    private static final class Probe {
        static final VarHandle HASH;

        static {
            try {
                HASH = JdkPackages.lookupIn(Thread.class.getName())
                        .findVarHandle(Thread.class, "threadLocalRandomProbe", int.class);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("java.lang.Thread has changed", e);
            }
        }
    }
}
