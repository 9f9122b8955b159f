package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What a simulation reads and changes in a virtual thread. The thread must be off its carrier, and the caller the only
 * one who can resume it. Needs {@link VirtualThreads#require}.
 */
public final class UnmountedThreads {
    // A monitor's exit picks the next owner, and leaves the wake-up to the JDK's unblocker thread, which comes when it
    // likes. But the exit itself links the thread into the unblocker's list. So a mark in that link tells of the pick
    // at once, which a simulation needs in order to repeat itself.

    private static final Thread MARK = VirtualThreads.create(_ -> {}, "weft-mark", () -> {});
    private static final VarHandle STATE;
    private static final VarHandle LINK;
    private static final VarHandle BLOCK_PERMIT;
    private static final MethodHandle UNLIST;
    private static final int STARTED;
    private static final int YIELDED;
    private static final int WAIT;
    private static final int TIMED_WAIT;

    static {
        try {
            var lookup = JdkPackages.lookupIn("java.lang.VirtualThread");
            Class<?> type = lookup.lookupClass();
            STATE = lookup.findVarHandle(type, "state", int.class);
            LINK = lookup.findVarHandle(type, "next", type);
            BLOCK_PERMIT = lookup.findVarHandle(type, "blockPermit", boolean.class);
            STARTED = constant(lookup, "STARTED");
            YIELDED = constant(lookup, "YIELDED");
            WAIT = constant(lookup, "WAIT");
            TIMED_WAIT = constant(lookup, "TIMED_WAIT");

            var inContainers = JdkPackages.lookupIn("jdk.internal.vm.ThreadContainers");
            Class<?> container = Class.forName("jdk.internal.vm.ThreadContainer");
            Object root = inContainers
                    .findStatic(inContainers.lookupClass(), "root", methodType(container))
                    .invoke();
            UNLIST = inContainers
                    .findVirtual(container, "remove", methodType(void.class, Thread.class))
                    .bindTo(root);
        } catch (Throwable e) {
            throw new LinkageError("java.lang.VirtualThread has changed", e);
        }
    }

    private UnmountedThreads() {}

    private static int constant(MethodHandles.Lookup in, String name) throws ReflectiveOperationException {
        return (int) in.findStaticVarHandle(in.lookupClass(), name, int.class).get();
    }

    /** Throws if this JDK is one that Weft's tests have not met, and its monitors behave otherwise. */
    public static void require() {
        if (!SelfTest.IS_TESTED_JDK) Experiments.run(UnmountedThreads::checkMarks);
    }

    static boolean checkMarks() {
        var monitor = new Object();
        Runnable parksInside = () -> {
            synchronized (monitor) {
                LockSupport.park();
            }
        };
        var holder = new SteppedThread(parksInside);
        var next = new SteppedThread(parksInside);
        holder.run();
        next.run();
        mark(next.thread);
        Experiments.expect(!wasPicked(next.thread), "a thread that waits for a monitor keeps its mark");
        LockSupport.unpark(holder.thread);
        holder.run();
        Experiments.expect(wasPicked(next.thread), "leaving a monitor takes the mark from its next owner");
        Experiments.await(() -> next.requests() == 2, "the next owner of a monitor is woken");
        Experiments.expect(isUnblocked(next.thread), "the next owner of a monitor has a permit");
        LockSupport.unpark(next.thread);
        next.run();
        return true;
    }

    /** Returns the thread that a runnable resumes, if the JDK is handing it to an executor for the first time. */
    public static @Nullable Thread startedBy(Runnable step) {
        return ChildThreads.threadOf(step) instanceof Thread thread && hasYetToRun(thread) ? thread : null;
    }

    /** Takes a thread that will never end off the JVM's list, so that it can be collected and counts as no waker. */
    public static void unlist(Thread virtual) {
        try {
            UNLIST.invokeExact(virtual);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static int stateOf(Thread virtual) {
        return (int) STATE.getVolatile(virtual);
    }

    private static boolean hasYetToRun(Thread virtual) {
        return stateOf(virtual) == STARTED;
    }

    /** Returns whether it left by {@code Thread.yield}. */
    public static boolean hasYielded(Thread virtual) {
        return stateOf(virtual) == YIELDED;
    }

    /** Returns whether it is in {@code Object.wait}, and has not been notified. */
    public static boolean awaitsNotify(Thread virtual) {
        int state = stateOf(virtual);
        return state == WAIT || state == TIMED_WAIT;
    }

    /** Marks a thread that waits for a monitor or in {@code Object.wait}, for {@link #wasPicked}. */
    public static void mark(Thread virtual) {
        // If a real thread picks it just now, the unblocker may follow the link. It then gives the mark a permit.
        LINK.compareAndSet(virtual, (Thread) null, MARK);
    }

    /** Returns whether the exit of a monitor has picked a marked thread to try for it next. */
    public static boolean wasPicked(Thread virtual) {
        return (Thread) LINK.getVolatile(virtual) != MARK;
    }

    /** Returns whether the unblocker has got to a thread that was picked. */
    public static boolean isUnblocked(Thread virtual) {
        return (boolean) BLOCK_PERMIT.getVolatile(virtual);
    }

    /** Returns the monitor that it is entering, or null if it has been notified and is taking one back. */
    public static @Nullable Object monitorAwaitedBy(Thread virtual) {
        return Monitors.read(virtual) instanceof Monitors.View view ? view.awaited() : null;
    }

    /** Returns whether it is in {@code Object.wait}, notified or not. It reads the stack. */
    public static boolean isInsideWait(Thread virtual) {
        return Monitors.read(virtual) instanceof Monitors.View view && view.inWait();
    }

    /** Returns the monitors that it holds. If it has been notified, the one that it is taking back is among them. */
    public static List<Object> monitorsHeldBy(Thread virtual) {
        if (hasYetToRun(virtual) || !(Monitors.read(virtual) instanceof Monitors.View view)) return List.of();
        return view.entered().stream().filter(each -> each != view.awaited()).toList();
    }
}
