package dev.weft.internal.sim;

import dev.weft.internal.jdk.JdkWaits;
import dev.weft.internal.jdk.WaitTimers;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.report.UserFrames;
import dev.weft.spi.SchedulerClock;
import org.jspecify.annotations.Nullable;

/** One stay of a simulated task in the JDK, from when it leaves the carrier until it is resumed. */
final class JdkWait {
    /** What ends the wait, which decides who may run meanwhile and whether time may pass. */
    enum Kind {
        /** The real world, at a moment that differs from run to run. Nothing else happens until then. */
        HIDDEN,
        /** Nothing: it is a {@code Thread.yield}. */
        YIELD,
        /** Real time. Others may go first, and then the rest of the sleep is hidden. */
        REAL_SLEEP,
        /** A task or a real thread. Others run, and time stands still. */
        OPEN,
        /** The release of a lock or a monitor that a task holds. */
        LOCK,
        /** A task, as far as anyone can tell: a latch, a queue or a future has no owner. */
        SIGNAL,
        /** Virtual time. */
        SLEEP
    }

    final CarrierTask task;
    final Thread thread;
    Kind kind = Kind.HIDDEN;

    /** The lock, monitor or other object that it waits for, if that is known. */
    @Nullable
    Object target;

    /** Whether a monitor's exit ends it: it is entering one, or is in {@code Object.wait}. */
    boolean onMonitor;

    boolean inObjectWait;

    WaitTimers.@Nullable Timer timer;

    /** The clock that will run the timer, or null if none has been told to. */
    @Nullable
    SchedulerClock timerClock;

    /** For an open wait: its deadline, in an order that does not depend on how fast the run goes. */
    long openDeadline = Long.MAX_VALUE;

    /** Whether the JDK has asked for a resume. */
    boolean requested;

    /** Whether the task has been queued because the wait is over. */
    boolean over;

    JdkWait(CarrierTask task, Thread thread) {
        this.task = task;
        this.thread = thread;
    }

    /** Returns {@code CountDownLatch.await at Shop.java:12}. It reads the stack. */
    String describe() {
        boolean entering = onMonitor && !inObjectWait && target != null;
        StackTraceElement[] stack = thread.getStackTrace();
        if (JdkWaits.isForJob(stack)) return "its idle pool";
        int depth = 0;
        while (depth < stack.length && UserFrames.isJdk(stack[depth])) depth++;
        // A frame at the top, or just above the thread's own start, has called no method that waits.
        boolean called = depth > 0
                && depth < stack.length
                && !stack[depth - 1].getMethodName().equals("runWith");
        String call = called ? UserFrames.method(stack[depth - 1]) : entering ? "synchronized" : "the JDK";
        return call.replace('$', '.') + at(stack);
    }

    /** Returns " at" and the user's line, or nothing. */
    static String at(StackTraceElement[] stack) {
        return UserFrames.find(stack) instanceof StackTraceElement site ? " at " + UserFrames.format(site) : "";
    }
}
