package dev.weft.internal.sim;

import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.Waiter;
import java.lang.Thread.UncaughtExceptionHandler;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Notices, with no agent, the threads that simulated tasks make, and brings their failures to the exploration. */
final class RealThreads {
    // A thread inherits its origin from the one that constructs it, and the JDK asks the constructing thread for the
    // value to pass on. A failure reaches the JVM's default handler, which is wrapped while any exploration lasts.

    private static final InheritableThreadLocal<@Nullable Origin> ORIGIN =
            new InheritableThreadLocal<@Nullable Origin>() {
                @Override
                protected @Nullable Origin childValue(@Nullable Origin parent) {
                    if (Carrier.taskOfCaller() instanceof CarrierTask task && task.loop instanceof SimulatedLoop loop) {
                        noticeConstruction(loop.run);
                    }
                    return parent;
                }
            };

    /** The schedulers that live explorations have started. Their threads inherit nothing. */
    private static final Map<SchedulerCore, Origin> SCHEDULERS = new ConcurrentHashMap<>();

    private static int explorations; // under the class's monitor

    /**
     * Leads to an exploration while it lasts. Its threads may live longer, and must not keep it in memory. It is also
     * the handler for a thread that is seen to start, and may have inherited nothing.
     */
    static final class Origin implements UncaughtExceptionHandler {
        private volatile @Nullable RealWork work;

        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            UncaughtExceptionHandler usual = Thread.getDefaultUncaughtExceptionHandler();
            report(this, usual instanceof Catcher ours ? ours.usual() : usual, thread, thrown);
        }
    }

    private record Catcher(@Nullable UncaughtExceptionHandler usual) implements UncaughtExceptionHandler {
        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            report(ORIGIN.get(), usual, thread, thrown);
        }
    }

    private RealThreads() {}

    /** On a carrier: does the work of an exploration, and watches the threads that descend from it meanwhile. */
    static void watchDuring(Origin origin, RealWork realWork, Runnable work) {
        origin.work = realWork;
        ORIGIN.set(origin);
        count(1);
        try {
            work.run();
        } finally {
            origin.work = null;
            SCHEDULERS.values().removeIf(origin::equals);
            count(-1);
        }
    }

    private static synchronized void count(int change) {
        explorations += change;
        if (explorations == 0 && Thread.getDefaultUncaughtExceptionHandler() instanceof Catcher ours) {
            Thread.setDefaultUncaughtExceptionHandler(ours.usual());
        }
    }

    /** Ahead of each run, since a fixture or another test may have set a handler of its own. */
    static void catchFailures() {
        if (Thread.getDefaultUncaughtExceptionHandler() instanceof Catcher) return;
        synchronized (RealThreads.class) {
            UncaughtExceptionHandler usual = Thread.getDefaultUncaughtExceptionHandler();
            if (!(usual instanceof Catcher)) Thread.setDefaultUncaughtExceptionHandler(new Catcher(usual));
        }
    }

    private static void report(
            @Nullable Origin origin, @Nullable UncaughtExceptionHandler usual, Thread thread, Throwable thrown) {
        RealWork work = origin == null ? null : origin.work;
        if (work != null) work.failed(Escapes.nameOf(thread), thrown);
        if (usual != null) {
            usual.uncaughtException(thread, thrown);
        } else if (work == null) {
            // What the JVM does when there is no handler.
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
            thrown.printStackTrace(System.err);
        }
    }

    /** Counts the tasks of a scheduler as real threads that descend from an exploration. */
    static void add(SchedulerCore scheduler, Origin origin) {
        SCHEDULERS.put(scheduler, origin);
    }

    static void forget(SchedulerCore ended) {
        SCHEDULERS.remove(ended);
    }

    static boolean isCallerOne() {
        if (Waiter.ofCaller().scheduler instanceof SchedulerCore own && SCHEDULERS.containsKey(own)) return true;
        return !(Thread.currentThread() instanceof Carrier)
                && Carrier.taskOfCaller() == null
                && ORIGIN.get() instanceof Origin origin
                && origin.work != null;
    }

    private static void noticeConstruction(SimulatedRun run) {
        // A virtual thread's start is seen if the thread that made it is virtual, and the agent sees all others.
        boolean seesVirtual = Thread.currentThread().isVirtual();
        if (seesVirtual && JdkHooks.isPatched()) return;
        boolean virtual = isInVirtualConstructor();
        if (virtual ? seesVirtual : JdkHooks.isPatched()) return;
        if (run.hasJdkThreads() && !isInClassInitializer()) {
            run.needsAgent("a platform thread is made" + JdkWait.at(new Throwable().getStackTrace()));
        } else {
            run.simulator.escapes.made(virtual);
        }
    }

    private static boolean isInVirtualConstructor() {
        return StackWalker.getInstance(StackWalker.Option.DROP_METHOD_INFO)
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .dropWhile(type -> !type.equals(Thread.class.getName()))
                        .skip(1)
                        .findFirst()
                        .filter(type -> type.endsWith("VirtualThread") && type.startsWith("java.lang."))
                        .isPresent());
    }

    /** Returns whether the caller is inside a static initializer, whose threads outlive the run. */
    static boolean isInClassInitializer() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
    }
}
