package dev.weft.internal.task;

import dev.weft.internal.jdk.VirtualThreads;
import dev.weft.internal.util.OwnThread;
import org.jspecify.annotations.Nullable;

/** A scheduler's own thread. On the single-carrier backends every task runs on it. */
public final class Carrier extends OwnThread {
    /** A switch copies frames through the carrier's stack, and overflows long before a recursion would fill it. */
    private static final long DEFAULT_STACK_SIZE = 16L << 20;

    /** The task being run. Written by this thread alone; any other reads a guess. */
    private @Nullable TaskState running;

    /** Makes one in a group of its own, with the caller's context class loader. A size of zero means the default. */
    public Carrier(String name, long stackSize, Runnable work) {
        super(new ThreadGroup(WEFT, name), name, stackSize == 0 ? DEFAULT_STACK_SIZE : stackSize, work);
        setContextClassLoader(Thread.currentThread().getContextClassLoader());
    }

    @Override
    public boolean isCarrier() {
        return true;
    }

    public @Nullable TaskState running() {
        return running;
    }

    /** On this thread: says which task it is about to run, or that it runs none. */
    public void running(@Nullable TaskState task) {
        running = task;
    }

    /** Returns the task that the caller is running in on a carrier, or null. */
    public static @Nullable TaskState taskOfCaller() {
        return taskOn(Thread.currentThread());
    }

    /** Returns the task that a carrier is running, or the task that a virtual thread on one is. Otherwise null. */
    public static @Nullable TaskState taskOn(Thread thread) {
        if (thread instanceof Carrier carrier) return carrier.running;
        // A virtual thread constructed inside a task inherits that task as its executor.
        if (VirtualThreads.USABLE
                && VirtualThreads.executorOf(thread) instanceof TaskState task
                && task.thread == thread) {
            return task;
        }
        return null;
    }
}
