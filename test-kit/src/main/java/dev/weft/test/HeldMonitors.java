package dev.weft.test;

import dev.weft.Task;
import dev.weft.internal.sim.Simulator;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Catches a bare continuation that leaves the carrier inside {@code synchronized}. One serves a whole exploration. */
final class HeldMonitors {
    /** Only the management interface knows a thread's monitors, and it takes tens of microseconds to say. */
    private static final int CHECKED_SWITCHES = 1_000;

    private record Frame(Class<?> type, String method, int instruction) {}

    private final Simulator simulator;
    private final Set<List<Frame>> checkedStacks = new HashSet<>();
    private int checksLeft = CHECKED_SWITCHES;

    HeldMonitors(Simulator simulator) {
        this.simulator = simulator;
    }

    /** Whether monitors are held depends only on the stack, which is several times cheaper to ask for. */
    private static List<Frame> stackOfCaller() {
        var stack = new ArrayList<Frame>();
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .forEach(frame -> stack.add(
                        new Frame(frame.getDeclaringClass(), frame.getMethodName(), frame.getByteCodeIndex())));
        return stack;
    }

    /** In a task that is about to switch: fails the run if it holds a monitor. */
    void check(Task task) {
        if (checksLeft == 0) return;
        Thread thread = Thread.currentThread();
        checksLeft = thread.isVirtual() ? 0 : checksLeft - 1;
        if (thread.isVirtual() || !checkedStacks.add(stackOfCaller())) return;
        ThreadInfo info =
                ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {thread.threadId()}, true, false)[0];
        MonitorInfo[] held = info.getLockedMonitors();
        if (held.length == 0) return;
        StackTraceElement[] stack = info.getStackTrace();
        StackTraceElement[] fromHolder =
                Arrays.copyOfRange(stack, Math.max(held[0].getLockedStackDepth(), 0), stack.length);
        simulator.fail(
                new IllegalStateException(Words.name(task) + " switches inside synchronized" + Words.at(fromHolder)
                        + ", holding the monitor of a " + held[0].getClassName()
                        + "\n  Hint: on the continuation backend all tasks share one thread, so a monitor cannot keep them apart."
                        + " Use a Mutex."));
    }
}
