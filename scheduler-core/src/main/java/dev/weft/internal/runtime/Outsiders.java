package dev.weft.internal.runtime;

import dev.weft.internal.engine.OwnThread;
import dev.weft.internal.engine.ThreadEngine;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the threads that a program plainly started and that might yet wake its tasks. Mistakes go one way only: a thread
 * of someone else's may be taken for the program's, which delays a verdict and never causes one.
 */
final class Outsiders {
    // A platform thread is the program's if it is newer than the run and in a group that it could have inherited from
    // a task. A virtual thread cannot be listed or watched, so once one is born it counts for the rest of the run.

    /** The group of virtual threads, which the platform threads that they construct inherit. */
    private static final String VIRTUAL_GROUP = "VirtualThreads";

    /** Copied into each new thread as it is constructed, which is the only notice that the JDK gives. */
    private static final InheritableThreadLocal<@Nullable Births> BIRTHS = new InheritableThreadLocal<>() {
        @Override
        protected @Nullable Births childValue(@Nullable Births births) {
            if (births != null && !births.virtualThread && isConstructingVirtualOutsider()) births.virtualThread = true;
            return births;
        }
    };

    /** What cannot be found by looking at the platform threads. */
    private static final class Births {
        final Set<SchedulerCore> schedulers = ConcurrentHashMap.newKeySet();
        volatile boolean virtualThread;
    }

    private final Births births = new Births();
    private final Set<ThreadGroup> groups = ConcurrentHashMap.newKeySet();
    private final Instant began = Instant.now();
    private final long firstThreadId;
    private volatile boolean tasksAreVirtual;

    Outsiders(Thread carrier, boolean tasksAreVirtual) {
        this.firstThreadId = carrier.threadId();
        this.tasksAreVirtual = tasksAreVirtual;
        groups.add(carrier.getThreadGroup());
    }

    void sawVirtualThread() {
        if (!births.virtualThread) births.virtualThread = true;
    }

    /** On a thread that runs the program's code: notices the virtual threads born from it and from its descendants. */
    void watchThreadsBornHere() {
        BIRTHS.set(births);
    }

    static void stopWatchingThreadsBornHere() {
        BIRTHS.remove();
    }

    /** Notices the platform threads born from one that runs the program's code. */
    void watchChildrenOf(@Nullable Thread parent) {
        if (parent == null) return;
        if (parent.isVirtual()) tasksAreVirtual = true;
        else if (parent.getThreadGroup() instanceof ThreadGroup group && !groups.contains(group)) groups.add(group);
    }

    /** Notes a scheduler that the caller started or gave work to. It counts for the caller's run until it has ended. */
    static void watch(Waiter caller, SchedulerCore other) {
        Births births = caller.scheduler != null ? caller.scheduler.outsiders.births : BIRTHS.get();
        if (births != null && births.schedulers.add(other)) {
            births.schedulers.removeIf(each -> each.shutdown.isFinished());
        }
    }

    /** Returns whether the program has an outsider alive. The tasks' own threads are none. */
    @SuppressWarnings("IdentityBinaryExpression") // the two looks can differ
    boolean isAnyAlive(List<TaskState> tasks) {
        // One outsider can hand over to another while we look, so it takes two looks that find none.
        return isAnyAliveNow(tasks) || isAnyAliveNow(tasks);
    }

    private boolean isAnyAliveNow(List<TaskState> tasks) {
        if (births.schedulers.stream().anyMatch(other -> !other.shutdown.isFinished())) return true;
        List<Thread> threads = platformThreads();
        Set<Thread> started = new HashSet<>();
        for (Thread thread : threads) {
            if (isStartedByProgram(thread)) started.add(thread);
        }
        if (!started.isEmpty()) tasks.forEach(task -> started.remove(task.thread));
        return !started.isEmpty()
                || ChildProcesses.mayReportExit(began, threads)
                || CommonPool.hasWork(threads)
                || births.virtualThread;
    }

    private boolean isStartedByProgram(Thread thread) {
        if (thread.threadId() < firstThreadId || thread instanceof OwnThread || CommonPool.owns(thread)) return false;
        for (ThreadGroup group = thread.getThreadGroup(); group != null; group = group.getParent()) {
            if (groups.contains(group) || (tasksAreVirtual && VIRTUAL_GROUP.equals(group.getName()))) return true;
        }
        return false;
    }

    private static List<Thread> platformThreads() {
        ThreadGroup root = OwnThread.rootGroup();
        for (int room = root.activeCount() + 16; ; room *= 2) {
            var threads = new Thread[room];
            int count = root.enumerate(threads);
            if (count < room) return Arrays.asList(threads).subList(0, count);
        }
    }

    /** The thread of a task in threads mode is no outsider, even if its factory makes it virtual. */
    private static boolean isConstructingVirtualOutsider() {
        List<String> classes = StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName).toList());
        return classes.contains("java.lang.BaseVirtualThread") && !classes.contains(ThreadEngine.class.getName());
    }
}
