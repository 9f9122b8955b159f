package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Frees the virtual threads that are constructed inside a task, which inherit that task as their executor. A child that
 * kept it would keep the task's scheduler and Weft's class loader alive. The JDK's socket pollers are such children if a
 * task is the first to wait for a socket, and they never end.
 */
public final class ChildThreads {
    private ChildThreads() {}

    /**
     * Makes the thread behind a runnable an ordinary virtual thread, and has the JDK's scheduler run it. The caller is
     * the executor that the JDK has just given the runnable to. Needs the JVM flag.
     */
    public static void handOver(Runnable step) {
        try {
            if (threadOf(step) instanceof Thread child) move(child, VirtualThreads.defaultScheduler());
        } catch (Throwable _) {
            // With the heap or the stack full the thread must still run. It then comes back here for its next step.
        }
        VirtualThreads.defaultScheduler().execute(step);
    }

    /** Returns the thread that a runnable resumes, or null if the runnable is not the JDK's. */
    static @Nullable Thread threadOf(Runnable step) {
        try {
            return Internals.threadOf(step);
        } catch (IllegalAccessException e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /** Has the JDK hand a virtual thread to another executor from now on. */
    public static void move(Thread child, Executor executor) {
        // The check keeps the write from any object that lacks the field.
        if (VirtualThreads.executorOf(child) == null) return;
        try {
            Internals.SET_EXECUTOR.invokeExact((Object) child, (Object) executor);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static final class Internals {
        private static final MethodHandle SET_EXECUTOR;
        private static volatile @Nullable Field threadOfStep;

        static {
            try {
                // The field is final, and since JDK 26 reflection warns of writing such a one.
                var inUnsafe = JdkPackages.lookupIn("jdk.internal.misc.Unsafe");
                Class<?> type = inUnsafe.lookupClass();
                Object unsafe = type.getMethod("getUnsafe").invoke(null);
                Object offset = type.getMethod("objectFieldOffset", Class.class, String.class)
                        .invoke(unsafe, Class.forName("java.lang.VirtualThread"), "scheduler");
                var shape = methodType(void.class, Object.class, long.class, Object.class);
                SET_EXECUTOR = MethodHandles.insertArguments(
                        inUnsafe.findVirtual(type, "putReferenceVolatile", shape)
                                .bindTo(unsafe),
                        1,
                        offset);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("java.lang.VirtualThread has changed", e);
            }
        }

        /** A thread's runnable is a method reference, whose one field holds that thread. */
        static @Nullable Thread threadOf(Runnable step) throws IllegalAccessException {
            Field captured = threadOfStep;
            if (captured == null) {
                captured = step.getClass().getDeclaredFields()[0];
                captured.setAccessible(true);
                threadOfStep = captured;
            }
            return captured.get(step) instanceof Thread thread ? thread : null;
        }
    }
}
