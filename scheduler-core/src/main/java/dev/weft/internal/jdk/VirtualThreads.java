package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/** Virtual threads on an executor of our own. Only {@link #USABLE} and {@link #require} work without the JVM flag. */
public final class VirtualThreads {
    /** Whether the flag was given and this JDK has the expected internals. */
    public static final boolean USABLE;

    private static final JdkAccess ACCESS;

    static {
        boolean open = Thread.class.getModule().isOpen("java.lang", VirtualThreads.class.getModule());
        Throwable mismatch = null;
        try {
            if (open) MethodHandles.lookup().ensureInitialized(Internals.class);
        } catch (IllegalAccessException | LinkageError e) {
            mismatch = e;
        }
        ACCESS = new JdkAccess("virtual", "--add-opens", "java.lang", open, mismatch);
        USABLE = ACCESS.usable();
    }

    private VirtualThreads() {}

    /** Throws an IllegalStateException that says what to do, unless {@link #USABLE} and the JDK behaves as expected. */
    public static void require() {
        ACCESS.require();
        if (SelfTest.OF_VIRTUAL_THREADS.fault() instanceof Throwable fault) refuse(fault);
    }

    /** Returns whether an executor of our own can pass its threads on to the JDK's ForkJoinPool. Works without the flag. */
    public static boolean canWrapDefaultScheduler() {
        return USABLE
                && defaultScheduler() instanceof ForkJoinPool
                && JdkPools.canSteal()
                && (SelfTest.IS_TESTED_JDK || SelfTest.OF_VIRTUAL_THREADS.fault() == null);
    }

    /** Throws the IllegalStateException that says that this JDK is not what the backend needs. */
    static void refuse(Throwable fault) {
        new JdkAccess(ACCESS.backend(), ACCESS.option(), ACCESS.packageName(), true, fault).require();
    }

    /** Returns an unstarted virtual thread that hands itself to {@code executor} whenever it can run. */
    public static Thread create(Executor executor, @Nullable String name, Runnable body) {
        try {
            return (Thread) Internals.CREATE.invokeExact(executor, name, 0, body);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /** Returns a virtual thread's executor, or null for any other thread. One made inside another inherits it. */
    public static @Nullable Executor executorOf(Thread thread) {
        return thread.getClass() == Internals.TYPE ? (Executor) Internals.EXECUTOR.get(thread) : null;
    }

    /**
     * Ends an untimed park without handing the thread to its executor, which the caller stands in for. That is the one
     * step of {@code unpark} that matters then, at a third of its atomic instructions.
     *
     * @return false, having done nothing, if the thread is in any other state
     */
    public static boolean makeRunnableIfParked(Thread virtual) {
        return Internals.STATE.compareAndSet(virtual, Internals.PARKED, Internals.UNPARKED);
    }

    /** Returns whether a virtual thread is unmounted in an untimed park. */
    static boolean isParked(Thread virtual) {
        return (int) Internals.STATE.getVolatile(virtual) == Internals.PARKED;
    }

    /** Returns whether a virtual thread is on a carrier. One that is, and waits, is pinned. */
    public static boolean isMounted(Thread virtual) {
        return (Thread) Internals.CARRIER.getVolatile(virtual) != null;
    }

    /** Returns the platform thread that is running the caller, which may be the caller itself. */
    public static Thread carrierOfCaller() {
        Thread caller = Thread.currentThread();
        return caller.getClass() == Internals.TYPE ? (Thread) Internals.CARRIER.get(caller) : caller;
    }

    /** Returns the scheduler of the JVM's ordinary virtual threads. */
    public static Executor defaultScheduler() {
        return Internals.DEFAULT_SCHEDULER;
    }

    /** Offers the processor to other OS threads, where {@code Thread.yield} would switch virtual threads. */
    public static void yieldProcessor() {
        try {
            Internals.YIELD_PROCESSOR.invokeExact();
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static final class Internals {
        static final MethodHandle CREATE;
        static final MethodHandle YIELD_PROCESSOR;
        static final Class<?> TYPE;
        static final VarHandle EXECUTOR;
        static final VarHandle STATE;
        static final VarHandle CARRIER;
        static final int PARKED;
        static final int UNPARKED;
        static final Executor DEFAULT_SCHEDULER;

        static {
            try {
                Class<?> type = Class.forName("java.lang.VirtualThread");
                var lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
                var shape = methodType(void.class, Executor.class, String.class, int.class, Runnable.class);
                CREATE = lookup.findConstructor(type, shape).asType(shape.changeReturnType(Thread.class));
                EXECUTOR = lookup.findVarHandle(type, "scheduler", Executor.class);
                TYPE = type;
                STATE = lookup.findVarHandle(type, "state", int.class);
                CARRIER = lookup.findVarHandle(type, "carrierThread", Thread.class);
                PARKED =
                        (int) lookup.findStaticGetter(type, "PARKED", int.class).invokeExact();
                UNPARKED = (int)
                        lookup.findStaticGetter(type, "UNPARKED", int.class).invokeExact();
                DEFAULT_SCHEDULER = (Executor) lookup.findStatic(type, "defaultScheduler", methodType(Executor.class))
                        .invokeExact();
                YIELD_PROCESSOR = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup())
                        .findStatic(Thread.class, "yield0", methodType(void.class));
            } catch (Throwable e) {
                throw new LinkageError("java.lang.VirtualThread has changed", e);
            }
        }
    }
}
