package dev.weft.internal.engine;

import dev.weft.internal.jdk.VirtualThreads;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Runs each task on a thread of its own, in parallel with the others. */
public final class ThreadEngine {
    /** Whether its threads are virtual ones in the JDK's own pool. */
    public final boolean isParallel;

    /** Whether each task makes its own virtual thread, as its executor, and does not call {@link #newThread}. */
    public final boolean leavesThreadsToTasks;

    /** The context class loader of its threads. The spawner's will not do: it may be the timer thread, or anyone's. */
    public final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();

    private final ThreadGroup group;
    private final @Nullable ThreadFactory factory;
    private final long stackSize;

    private ThreadEngine(ThreadGroup group, @Nullable ThreadFactory factory, long stackSize, boolean isParallel) {
        this.group = group;
        this.factory = factory;
        this.stackSize = stackSize;
        this.isParallel = isParallel;
        this.leavesThreadsToTasks = isParallel && VirtualThreads.canWrapDefaultScheduler();
    }

    /** Makes threads with the factory or, without one, platform threads in the group. */
    public static ThreadEngine threads(ThreadGroup group, @Nullable ThreadFactory factory, long stackSize) {
        return new ThreadEngine(group, factory, stackSize, false);
    }

    /** Makes virtual threads. */
    public static ThreadEngine parallel(ThreadGroup group) {
        return new ThreadEngine(group, null, 0, true);
    }

    /** Returns whether its threads are of a kind that does not lead to their tasks. */
    public boolean hidesTasks() {
        return factory != null || (isParallel && !leavesThreadsToTasks);
    }

    /** Returns a thread that will run the task once started. */
    public Thread newThread(EngineTask task) {
        if (factory != null) return Objects.requireNonNull(factory.newThread(task), "the ThreadFactory returned null");
        Thread thread = isParallel
                ? Thread.ofVirtual()
                        .name(Objects.requireNonNullElse(task.threadName(), ""))
                        .inheritInheritableThreadLocals(false)
                        .unstarted(task)
                : new TaskThread(group, stackSize, task);
        thread.setContextClassLoader(loader);
        return thread;
    }
}
