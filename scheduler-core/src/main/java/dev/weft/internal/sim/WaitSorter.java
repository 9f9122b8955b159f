package dev.weft.internal.sim;

import dev.weft.internal.jdk.JdkLocks;
import dev.weft.internal.jdk.JdkWaits;
import dev.weft.internal.jdk.UnmountedThreads;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.sim.JdkWait.Kind;
import dev.weft.internal.sim.Simulator.Trouble;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.ColdState;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.util.WeakIdentitySet;
import java.util.Collection;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** Finds out what kind of wait a task has left the carrier for. It works on the carrier, between two turns. */
final class WaitSorter {
    // A lock that a real thread holds, such as a logger's, stays hidden. Whether a task meets it is chance, so a choice
    // there could not be replayed, and time would jump while the holder works.

    /** The monitors that abandoned tasks hold, and so never come free. */
    private static final WeakIdentitySet<Object> STRANDED = new WeakIdentitySet<>();

    private final SimulatedRun run;
    private final Collection<JdkWait> onMonitors;

    /** Takes a live view of the other waits that a monitor's exit ends. */
    WaitSorter(SimulatedRun run, Collection<JdkWait> onMonitors) {
        this.run = run;
        this.onMonitors = onMonitors;
    }

    /** Returns the wait's kind, and fills in what it waits for. */
    Kind sort(JdkWait wait) {
        Thread thread = wait.thread;
        if (UnmountedThreads.hasYielded(thread)) return Kind.YIELD;
        // Its wait has been interrupted for a cancellation, or has ended before it began.
        if (wait.task.place() == CarrierTask.QUEUED) return Kind.HIDDEN;
        if (thread.getState() == Thread.State.BLOCKED) return sortMonitor(wait);

        Kind ownerless = isInBlockingCall(wait.task) ? Kind.HIDDEN : run.hasJdkThreads() ? Kind.SIGNAL : Kind.OPEN;
        if (UnmountedThreads.awaitsNotify(thread)) {
            wait.onMonitor = true;
            wait.inObjectWait = true;
            return ownerless;
        }
        wait.target = LockSupport.getBlocker(thread);
        if (wait.target instanceof Object blocker) {
            if (JdkLocks.isLock(blocker)) return sortLock(wait, blocker);
            return blocker instanceof StampedLock ? Kind.SIGNAL : ownerless;
        }

        StackTraceElement[] stack = thread.getStackTrace();
        if (wait.task.place() == CarrierTask.QUEUED) return Kind.HIDDEN;
        if (JdkWaits.isSleep(stack)) {
            if (run.hasVirtualJdkTime() || ownerless == Kind.SIGNAL) return Kind.SLEEP;
            return ownerless == Kind.HIDDEN ? Kind.HIDDEN : Kind.REAL_SLEEP;
        }
        if (ownerless != Kind.HIDDEN && JdkWaits.isForSocket(stack)) {
            run.simulator.escapes.socket(wait);
            return Kind.OPEN;
        }
        // A real thread may have let go of a monitor before its state was read above.
        return thread.getState() == Thread.State.RUNNABLE ? Kind.HIDDEN : ownerless;
    }

    private static boolean isInBlockingCall(CarrierTask task) {
        return task.coldIfAny() instanceof ColdState cold
                && cold.cancellation.level().isInBlockingCall();
    }

    private Kind sortMonitor(JdkWait wait) {
        wait.onMonitor = true;
        Object monitor = UnmountedThreads.monitorAwaitedBy(wait.thread);
        wait.target = monitor;
        // No monitor shows if the thread is back from Object.wait, or if a real thread has let go of it meanwhile.
        if (monitor == null) return UnmountedThreads.isInsideWait(wait.thread) ? Kind.LOCK : Kind.HIDDEN;
        // The monitor's next exit may pick such a task, and then this one depends on it.
        for (JdkWait other : onMonitors) {
            if (other.target == monitor) return Kind.LOCK;
        }
        if (isHeldByOtherTask(monitor, wait)) return Kind.LOCK;
        return STRANDED.contains(monitor) ? refuseStranded(wait, "monitor") : Kind.HIDDEN;
    }

    private boolean isHeldByOtherTask(Object monitor, JdkWait wait) {
        for (TaskState task : run.loop.tasks()) {
            if (task == wait.task || !(task.thread() instanceof Thread own)) continue;
            for (Object held : UnmountedThreads.monitorsHeldBy(own)) {
                if (held == monitor) return true;
            }
        }
        return false;
    }

    private Kind sortLock(JdkWait wait, Object lock) {
        Thread holder = JdkLocks.holderOf(lock);
        if (isTask(holder)) return Kind.LOCK;
        // The holder is read again, since a task of a parallel test may have let go and ended meanwhile.
        if (holder != null && isLeftOver(holder) && JdkLocks.holderOf(lock) == holder) {
            return refuseStranded(wait, "lock");
        }
        if (JdkLocks.queuedAhead(lock, wait.thread).anyMatch(this::isTask)) return Kind.LOCK;
        return holder == null && JdkLocks.hasReaders(lock) ? Kind.SIGNAL : Kind.HIDDEN;
    }

    private boolean isTask(@Nullable Thread thread) {
        return thread != null && Carrier.taskOn(thread) instanceof CarrierTask task && task.loop == run.loop;
    }

    private static boolean isLeftOver(Thread thread) {
        return Carrier.taskOn(thread) instanceof CarrierTask task
                && task.loop instanceof SimulatedLoop
                && !task.loop.isLive()
                && thread.getState() != Thread.State.RUNNABLE;
    }

    private Kind refuseStranded(JdkWait wait, String what) {
        run.fail(
                Trouble.INTERFERENCE,
                new IllegalStateException(wait.task + " waits in " + wait.describe() + " for a " + what + " that a task"
                        + " of an earlier run still holds, and will hold until the JVM ends. Mend the failure of that"
                        + " run, or make the " + what + " inside the body."));
        return Kind.LOCK;
    }

    /** Returns whether a real thread has since taken the j.u.c. lock of such a wait, or is passing it on. */
    boolean hasLostLockToOutsider(JdkWait wait) {
        if (wait.onMonitor || wait.target == null) return false;
        Thread holder = JdkLocks.holderOf(wait.target);
        return holder == null ? !JdkLocks.hasReaders(wait.target) : !isTask(holder);
    }

    /** The same for a monitor. It reads the tasks' stacks. */
    boolean hasLostMonitorToOutsider(JdkWait wait) {
        return wait.kind == Kind.LOCK && wait.target != null && !isHeldByOtherTask(wait.target, wait);
    }

    /** Notes the monitors of a task that will never run again. */
    static void strand(Thread thread) {
        UnmountedThreads.monitorsHeldBy(thread).forEach(STRANDED::add);
    }
}
