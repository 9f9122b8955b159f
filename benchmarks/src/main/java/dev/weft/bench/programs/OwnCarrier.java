package dev.weft.bench.programs;

import dev.weft.internal.jdk.VirtualThreads;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ThreadFactory;

/** Virtual threads on a pool like the JDK's with one carrier, except that the JDK's socket pollers do not run on it. */
final class OwnCarrier implements ThreadFactory {
    private final Executor pool = new ForkJoinPool(1, ForkJoinPool.defaultForkJoinWorkerThreadFactory, null, true);

    /** On a platform thread, or the pollers would inherit its scheduler. */
    OwnCarrier() {
        try {
            Class.forName("sun.nio.ch.Poller");
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("This JDK's socket pollers are not where they were", e);
        }
    }

    @Override
    public Thread newThread(Runnable body) {
        return VirtualThreads.create(pool, null, body);
    }
}
