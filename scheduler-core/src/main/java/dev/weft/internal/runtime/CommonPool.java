package dev.weft.internal.runtime;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Tells whether the JDK's common pool, where CompletableFuture runs things by default, has work now or later. */
final class CommonPool {
    private static final String DELAY_THREAD = "ForkJoinPool.commonPool-delayScheduler";
    private static final long PATIENCE_NANOS = 20_000_000;

    /** The pool's workers that are only waiting for a run to end. */
    private static final Set<Thread> RUN_CALLERS = ConcurrentHashMap.newKeySet();

    private CommonPool() {}

    static boolean owns(Thread thread) {
        return isWorker(thread) || DELAY_THREAD.equals(thread.getName());
    }

    private static boolean isWorker(Thread thread) {
        return thread instanceof ForkJoinWorkerThread worker && worker.getPool() == ForkJoinPool.commonPool();
    }

    /** Says whether the calling thread is now waiting for a run, and so cannot wake any task. */
    static void callerAwaitsRun(boolean waiting) {
        Thread caller = Thread.currentThread();
        if (!isWorker(caller)) return;
        if (waiting) RUN_CALLERS.add(caller);
        else RUN_CALLERS.remove(caller);
    }

    /** Looks in the order that work moves: delayed, queued, running. */
    static boolean hasWork(List<Thread> platformThreads) {
        ForkJoinPool pool = ForkJoinPool.commonPool();
        for (Thread thread : platformThreads) {
            if (DELAY_THREAD.equals(thread.getName()) && hasDelayedWork(pool, thread)) return true;
        }
        if (pool.hasQueuedSubmissions() || pool.getQueuedTaskCount() > 0) return true;
        if (pool.getActiveThreadCount() > RUN_CALLERS.size()) return true;
        // A worker that waits inside a job does not count as active. An idle one is parked on the pool itself.
        return platformThreads.stream()
                .anyMatch(thread -> isWorker(thread)
                        && thread.isAlive()
                        && !RUN_CALLERS.contains(thread)
                        && LockSupport.getBlocker(thread) != pool);
    }

    /**
     * The pool counts delayed work only when its delay thread goes to sleep, so a job scheduled a moment ago is missing.
     * Sending a job of our own through that thread, and seeing it sleep afterwards, makes the count current.
     */
    private static boolean hasDelayedWork(ForkJoinPool pool, Thread delayThread) {
        var probe = new CompletableFuture<Boolean>().completeOnTimeout(true, 0, TimeUnit.NANOSECONDS);
        long giveUp = TimeSource.REAL.deadlineAfter(PATIENCE_NANOS);
        while (!probe.isDone() || !isAsleep(delayThread)) {
            if (TimeSource.REAL.nanoTime() > giveUp) return true;
            LockSupport.parkNanos(50_000);
        }
        return pool.getDelayedTaskCount() > 0;
    }

    /** A job that runs on the delay thread itself may be waiting too, but then it has a frame below the loop's park. */
    private static boolean isAsleep(Thread delayThread) {
        StackTraceElement[] stack = delayThread.getStackTrace();
        return stack.length > 1
                && stack[0].getMethodName().equals("park")
                && stack[1].getClassName().equals(delayThread.getClass().getName());
    }
}
