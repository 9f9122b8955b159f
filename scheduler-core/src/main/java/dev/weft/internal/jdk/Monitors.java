package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads one thread's monitors, as the JDK's thread dump does. It walks the thread's stack. */
final class Monitors {
    // JDK 25 can crash if a virtual thread mounts or unmounts while it is read. So where the JDK has a state bit that
    // keeps a virtual thread off its carrier, this sets the bit first, and skips a thread for which it cannot. A
    // carrier's own monitors are never read.

    /** Whether the flag was given and this JDK has the expected internals. */
    static final boolean USABLE = isUsable();

    /**
     * A thread's monitors at one moment. They are the program's objects, so none of their methods may be called.
     *
     * @param entered those that its frames have entered, which includes one that {@code Object.wait} has released
     * @param awaited the one that it is entering or waiting on. A thread that was notified may name none
     * @param inWait whether it is inside {@code Object.wait}
     */
    record View(List<Object> entered, @Nullable Object awaited, boolean inWait) {}

    private Monitors() {}

    private static boolean isUsable() {
        try {
            if (VirtualThreads.USABLE) MethodHandles.lookup().ensureInitialized(Internals.class);
            return VirtualThreads.USABLE;
        } catch (IllegalAccessException | LinkageError _) {
            return false;
        }
    }

    /** Returns whether a thread may be in an untimed {@code Object.wait}. Reads no stack, and rules out sockets. */
    static boolean mayBeInWait(Thread thread) {
        if (thread.getClass() == Internals.VIRTUAL) return (stateOf(thread) & ~Internals.HELD) == Internals.WAIT;
        return thread.getState() == Thread.State.WAITING && LockSupport.getBlocker(thread) == null;
    }

    /** Returns null if the thread has ended or cannot be read safely now. */
    static @Nullable View of(Thread thread) {
        if (Internals.CARRIER.isInstance(thread)) return null;
        if (thread.getClass() != Internals.VIRTUAL || Internals.HELD == 0) return read(thread);
        while (true) {
            int state = stateOf(thread) & ~Internals.HELD;
            if (!Internals.AT_REST.contains(state)) return null;
            if (move(thread, state, state | Internals.HELD)) return readHeld(thread, state);
            VirtualThreads.yieldProcessor(); // someone else is reading its stack
        }
    }

    private static @Nullable View readHeld(Thread virtual, int state) {
        try {
            return read(virtual);
        } finally {
            move(virtual, state | Internals.HELD, state);
            // A wake-up that came meanwhile has only left its permit. The JDK acts on that after reading a stack.
            var _ = virtual.getStackTrace();
        }
    }

    private static int stateOf(Thread virtual) {
        return (int) Internals.STATE.getVolatile(virtual);
    }

    private static boolean move(Thread virtual, int fromState, int toState) {
        return Internals.STATE.compareAndSet(virtual, fromState, toState);
    }

    /** Like {@link #of}, for a thread that nobody can mount or unmount meanwhile. */
    static @Nullable View read(Thread thread) {
        try {
            Object snapshot = Internals.SNAPSHOT.invoke(thread);
            if (snapshot == null) return null;
            var stack = (StackTraceElement[]) Internals.STACK.invoke(snapshot);
            List<Object> entered = new ArrayList<>(0);
            if ((boolean) Internals.HAS_ENTERED.invoke(snapshot)) {
                for (int depth = 0; depth < stack.length; depth++) {
                    // A null stands for a monitor that the compiler has removed, which no other thread can want.
                    ((Stream<?>) Internals.ENTERED_AT.invoke(snapshot, depth))
                            .filter(Objects::nonNull)
                            .forEach(entered::add);
                }
            }
            Object awaited = switch ((Thread.State) Internals.THREAD_STATE.invoke(snapshot)) {
                case BLOCKED -> Internals.BLOCKED_ON.invoke(snapshot);
                case WAITING, TIMED_WAITING -> Internals.WAITING_ON.invoke(snapshot);
                default -> null;
            };
            return new View(entered, awaited, stack.length > 0 && isWait(stack[0]));
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static boolean isWait(StackTraceElement frame) {
        return frame.getClassName().equals(Object.class.getName())
                && frame.getMethodName().startsWith("wait");
    }

    private static final class Internals {
        static final MethodHandle SNAPSHOT;
        static final MethodHandle STACK;
        static final MethodHandle THREAD_STATE;
        static final MethodHandle HAS_ENTERED;
        static final MethodHandle ENTERED_AT;
        static final MethodHandle BLOCKED_ON;
        static final MethodHandle WAITING_ON;
        static final Class<?> VIRTUAL;
        static final Class<?> CARRIER;
        static final VarHandle STATE;
        static final int WAIT;
        static final Set<Integer> AT_REST;

        /** Zero on a JDK that holds the thread by itself. */
        static final int HELD;

        static {
            try {
                var dump = JdkPackages.lookupIn("jdk.internal.vm.ThreadSnapshot");
                Class<?> type = dump.lookupClass();
                SNAPSHOT = dump.findStatic(type, "of", methodType(type, Thread.class));
                STACK = dump.findVirtual(type, "stackTrace", methodType(StackTraceElement[].class));
                THREAD_STATE = dump.findVirtual(type, "threadState", methodType(Thread.State.class));
                HAS_ENTERED = dump.findVirtual(type, "ownsMonitors", methodType(boolean.class));
                ENTERED_AT = dump.findVirtual(type, "ownedMonitorsAt", methodType(Stream.class, int.class));
                BLOCKED_ON = dump.findVirtual(type, "blockedOn", methodType(Object.class));
                WAITING_ON = dump.findVirtual(type, "waitingOn", methodType(Object.class));
                CARRIER = Class.forName("jdk.internal.misc.CarrierThread", false, null);

                var virtual = JdkPackages.lookupIn("java.lang.VirtualThread");
                VIRTUAL = virtual.lookupClass();
                STATE = virtual.findVarHandle(VIRTUAL, "state", int.class);
                WAIT = constant(virtual, "WAIT");
                AT_REST = Set.of(
                        WAIT,
                        constant(virtual, "TIMED_WAIT"),
                        constant(virtual, "PARKED"),
                        constant(virtual, "TIMED_PARKED"),
                        constant(virtual, "BLOCKED"));
                HELD = heldBit(virtual);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("jdk.internal.vm.ThreadSnapshot or VirtualThread has changed", e);
            }
        }

        private static int heldBit(MethodHandles.Lookup virtual) throws ReflectiveOperationException {
            try {
                return constant(virtual, "SUSPENDED");
            } catch (NoSuchFieldException e) {
                if (Runtime.version().feature() < 27) throw e;
                return 0;
            }
        }

        private static int constant(MethodHandles.Lookup in, String name) throws ReflectiveOperationException {
            return (int)
                    in.findStaticVarHandle(in.lookupClass(), name, int.class).get();
        }
    }
}
