package dev.weft.internal.engine;

import dev.weft.internal.jdk.VirtualThreads;
import org.jspecify.annotations.Nullable;

/** A scheduler's own thread. On the single-carrier backends every task runs on it. */
public final class Carrier extends OwnThread {
    /** The job being run. Written by this thread alone; any other reads a guess. */
    public @Nullable Job running;

    /** Makes an unstarted carrier. */
    public Carrier(ThreadGroup group, String name, long stackSize, Runnable loop) {
        super(group, name, stackSize, loop);
    }

    /** Returns the job that the caller is running in on a carrier, or null. */
    public static @Nullable Job jobOfCaller() {
        Thread thread = Thread.currentThread();
        if (thread instanceof Carrier carrier) return carrier.running;
        if (VirtualThreads.USABLE
                && thread.isVirtual()
                && VirtualThreads.executorOf(thread) instanceof VirtualEngine.VirtualFiber fiber) {
            return fiber.jobOn(thread);
        }
        return null;
    }

    /** Offers the processor to other OS threads without switching tasks. The caller is a carrier or a job on one. */
    @SuppressWarnings("ThreadPriorityCheck") // the holder of a spin lock may be waiting for this processor
    public static void yieldProcessor() {
        if (Thread.currentThread().isVirtual()) VirtualThreads.yieldProcessor();
        else Thread.yield();
    }
}
