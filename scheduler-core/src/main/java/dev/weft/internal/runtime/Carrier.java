package dev.weft.internal.runtime;

import dev.weft.internal.engine.OwnThread;
import dev.weft.internal.jdk.VirtualThreads;
import org.jspecify.annotations.Nullable;

/** A scheduler's own thread. On the single-carrier backends every task runs on it. */
final class Carrier extends OwnThread {
    /** The task being run. Written by this thread alone; any other reads a guess. */
    @Nullable
    CarrierTask running;

    Carrier(ThreadGroup group, String name, long stackSize, Runnable loop) {
        super(group, name, stackSize, loop);
    }

    /** Returns the task that the caller is running in on a carrier, or null. */
    static @Nullable CarrierTask taskOfCaller() {
        Thread thread = Thread.currentThread();
        if (thread instanceof Carrier carrier) return carrier.running;
        // A virtual thread constructed inside a task inherits that task as its executor.
        if (VirtualThreads.USABLE
                && VirtualThreads.executorOf(thread) instanceof CarrierTask task
                && task.thread == thread) {
            return task;
        }
        return null;
    }

    /** Offers the processor to other OS threads without switching tasks. The caller is a carrier or a task on one. */
    @SuppressWarnings("ThreadPriorityCheck") // the holder of a spin lock may be waiting for this processor
    static void yieldProcessor() {
        if (Thread.currentThread().isVirtual()) VirtualThreads.yieldProcessor();
        else Thread.yield();
    }
}
