package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.StackWalker.StackFrame;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the stacks of many virtual threads, for one thread. Half the cost of {@link Thread#getStackTrace} is looking up
 * each frame's names and line, which this does once per place in the code.
 */
public final class UnmountedStacks {
    // Walking a stack that is running can crash the JVM. So a parked thread is held by the state that the JDK itself
    // uses for that: nobody mounts it then, and an unpark only leaves its permit, which the holder has to act on.
    private static final int USUAL_DEPTH = 16;

    /** An untested JDK, or one with other internals, gives the same frames more slowly. */
    private static final boolean HAS_SHORTCUT = SelfTest.IS_TESTED_JDK && hasShortcut();

    /** The JVM has one object for each method, for as long as anyone holds it. */
    private record Place(Object method, int bytecodeIndex) {
        // Written out, since a record's own are slow until they are compiled.
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Place that && method.equals(that.method) && bytecodeIndex == that.bytecodeIndex;
        }

        @Override
        public int hashCode() {
            return 31 * method.hashCode() + bytecodeIndex;
        }
    }

    private final Map<Place, StackTraceElement> known = new HashMap<>();
    private final List<StackTraceElement> frames = new ArrayList<>();

    /** Needs {@link VirtualThreads#USABLE}. */
    public UnmountedStacks() {}

    /** Returns a virtual thread's frames, innermost first, whatever it is doing. */
    public StackTraceElement[] of(Thread virtual) {
        // The finally block repeats these two calls, which are linked by then. Linking could fail with the heap full.
        if (!HAS_SHORTCUT || hasPermit(virtual) || !move(virtual, Internals.PARKED, Internals.PARKED_AND_HELD)) {
            return virtual.getStackTrace();
        }
        try {
            frames.clear();
            walkerOf(virtual).forEach(frame -> frames.add(elementFor(frame)));
        } finally {
            if (move(virtual, Internals.PARKED_AND_HELD, Internals.PARKED) && hasPermit(virtual)) finishUnpark(virtual);
        }
        return frames.toArray(StackTraceElement[]::new);
    }

    private static boolean move(Thread virtual, int fromState, int toState) {
        return Internals.STATE.compareAndSet(virtual, fromState, toState);
    }

    private static boolean hasPermit(Thread virtual) {
        return (boolean) Internals.PERMIT.getVolatile(virtual);
    }

    private static void finishUnpark(Thread virtual) {
        try {
            if (VirtualThreads.makeRunnableIfParked(virtual)) Internals.SUBMIT.invokeExact(virtual);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private StackTraceElement elementFor(StackFrame frame) {
        var place = new Place((Object) Internals.METHOD.get(frame), frame.getByteCodeIndex());
        return known.computeIfAbsent(place, _ -> frame.toStackTraceElement());
    }

    private static StackWalker walkerOf(Thread virtual) {
        try {
            return (StackWalker) Internals.WALKER.invokeExact(virtual);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static boolean hasShortcut() {
        try {
            MethodHandles.lookup().ensureInitialized(Internals.class);
            return true;
        } catch (IllegalAccessException | LinkageError _) {
            return false;
        }
    }

    private static final class Internals {
        static final MethodHandle WALKER;
        static final MethodHandle SUBMIT;
        static final VarHandle METHOD;
        static final VarHandle STATE;
        static final VarHandle PERMIT;
        static final int PARKED;
        static final int PARKED_AND_HELD;

        static {
            try {
                var lookup = MethodHandles.privateLookupIn(StackWalker.class, MethodHandles.lookup());
                Class<?> thread = Class.forName("java.lang.VirtualThread");
                Class<?> continuation = Class.forName("jdk.internal.vm.Continuation");
                Class<?> scope = Class.forName("jdk.internal.vm.ContinuationScope");
                Class<?> extras = Class.forName("java.lang.StackWalker$ExtendedOption");
                var inThread = MethodHandles.privateLookupIn(thread, MethodHandles.lookup());
                MethodHandle create = lookup.findConstructor(
                        StackWalker.class,
                        methodType(void.class, EnumSet.class, int.class, extras, scope, continuation));
                MethodHandle forContinuation = MethodHandles.insertArguments(
                        create,
                        0,
                        EnumSet.of(StackWalker.Option.SHOW_REFLECT_FRAMES),
                        USUAL_DEPTH,
                        null,
                        inThread.findStatic(thread, "continuationScope", methodType(scope))
                                .invoke());
                WALKER = MethodHandles.filterReturnValue(
                                inThread.findGetter(thread, "cont", continuation), forContinuation)
                        .asType(methodType(StackWalker.class, Thread.class));
                SUBMIT = inThread.findVirtual(thread, "submitRunContinuation", methodType(void.class))
                        .asType(methodType(void.class, Thread.class));
                STATE = inThread.findVarHandle(thread, "state", int.class);
                PERMIT = inThread.findVarHandle(thread, "parkPermit", boolean.class);
                PARKED = (int)
                        inThread.findStaticGetter(thread, "PARKED", int.class).invokeExact();
                PARKED_AND_HELD = PARKED
                        | (int) inThread.findStaticGetter(thread, "SUSPENDED", int.class)
                                .invokeExact();
                METHOD = lookup.findVarHandle(
                        Class.forName("java.lang.ClassFrameInfo"), "classOrMemberName", Object.class);
            } catch (Throwable e) {
                throw new LinkageError("java.lang.StackWalker or VirtualThread has changed", e);
            }
        }
    }
}
