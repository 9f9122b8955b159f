package dev.weft.internal.sim;

import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.util.Text;
import java.lang.Thread.UncaughtExceptionHandler;
import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Notices, with no agent, the threads that simulated tasks make, and brings their failures to the exploration. */
final class RealThreads {
    // A thread inherits its origin from the one that constructs it, and the JDK asks the constructing thread for the
    // value to pass on. A failure reaches the JVM's default handler, which is wrapped while any exploration lasts.

    /** The frames between this class and the constructor of a virtual thread are fewer. */
    private static final int FRAMES_TO_CONSTRUCTOR = 12;

    private static final InheritableThreadLocal<@Nullable Origin> ORIGIN = new InheritableThreadLocal<>() {
        @Override
        protected @Nullable Origin childValue(@Nullable Origin parent) {
            if (Carrier.taskOfCaller() instanceof CarrierTask task && task.loop instanceof SimulatedLoop loop) {
                noticeConstruction(loop.run);
            }
            return parent;
        }
    };

    private static int explorations; // under the class's monitor

    /** Leads to an exploration while it lasts. Its threads may live longer, and must not keep it in memory. */
    static final class Origin extends WeakReference<Escapes> {
        Origin(Escapes escapes) {
            super(escapes);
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
    static void watchDuring(Escapes escapes, Runnable work) {
        Origin origin = escapes.origin;
        ORIGIN.set(origin);
        count(1);
        try {
            work.run();
        } finally {
            origin.clear();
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

    /** In a task: returns a handler for a thread that may have inherited nothing. */
    static UncaughtExceptionHandler handlerFor(Escapes escapes) {
        Origin origin = escapes.origin;
        return (thread, thrown) -> {
            UncaughtExceptionHandler usual = Thread.getDefaultUncaughtExceptionHandler();
            report(origin, usual instanceof Catcher ours ? ours.usual() : usual, thread, thrown);
        };
    }

    private static void report(
            @Nullable Origin origin, @Nullable UncaughtExceptionHandler usual, Thread thread, Throwable thrown) {
        Escapes escapes = origin == null ? null : origin.get();
        if (escapes != null) {
            escapes.failed(thread.getName().isEmpty() ? "a thread" : "thread " + Text.quote(thread.getName()), thrown);
        }
        if (usual != null) {
            usual.uncaughtException(thread, thrown);
        } else if (escapes == null) {
            // What the JVM does when there is no handler.
            System.err.print("Exception in thread \"" + thread.getName() + "\" ");
            thrown.printStackTrace(System.err);
        }
    }

    static boolean isCallerOne() {
        return !(Thread.currentThread() instanceof Carrier)
                && Carrier.taskOfCaller() == null
                && ORIGIN.get() instanceof Origin origin
                && origin.get() != null;
    }

    private static void noticeConstruction(SimulatedRun run) {
        if (JdkHooks.isPatched() || isInVirtualConstructor()) return; // either is seen when it starts
        if (run.hasJdkThreads() && !isInClassInitializer()) {
            run.needsAgent("a platform thread is made" + JdkWait.at(new Throwable().getStackTrace()));
        } else {
            run.simulator.escapes.madeThread();
        }
    }

    private static boolean isInVirtualConstructor() {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(FRAMES_TO_CONSTRUCTOR)
                        .anyMatch(frame -> frame.getClassName().equals("java.lang.VirtualThread")));
    }

    /** Returns whether the caller is inside a static initializer, whose threads outlive the run. */
    static boolean isInClassInitializer() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
    }
}
