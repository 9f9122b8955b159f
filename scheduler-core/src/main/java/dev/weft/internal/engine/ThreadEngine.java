package dev.weft.internal.engine;

import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Runs each task on a thread of its own, in parallel with the others. */
public final class ThreadEngine {
    private final ThreadGroup group;
    private final @Nullable ThreadFactory factory;
    private final long stackSize;
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

    /** Makes threads with the factory or, without one, platform threads in the group. */
    public ThreadEngine(ThreadGroup group, @Nullable ThreadFactory factory, long stackSize) {
        this.group = group;
        this.factory = factory;
        this.stackSize = stackSize;
    }

    /** Returns a thread that will run the task once started. */
    public Thread newThread(EngineTask task) {
        if (factory != null) return Objects.requireNonNull(factory.newThread(task), "the ThreadFactory returned null");
        var thread = new TaskThread(group, stackSize, task);
        thread.setContextClassLoader(loader); // the spawner may be the timer thread, or anyone's
        return thread;
    }
}
