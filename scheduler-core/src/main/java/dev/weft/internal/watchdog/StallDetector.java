package dev.weft.internal.watchdog;

import dev.weft.internal.jdk.ClassInitializers;
import dev.weft.internal.jdk.ClassInitializers.Initializer;
import dev.weft.internal.jdk.JdkCalls;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.loop.RunLoop;
import dev.weft.internal.monitoring.FlightEvents;
import dev.weft.internal.report.Phrases;
import dev.weft.internal.report.Stall;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.util.Log;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Notices a task that keeps the carrier from others, reports that turn once, and has it checked for a deadlock. Runs on
 * the watchdog's thread.
 */
final class StallDetector {
    // It reads the carrier's plain fields without a lock. They do not change during a stall, and the next glance
    // corrects a stale reading.
    // Time counts only while someone is held up: a task that is alone may compute for as long as it likes.
    private static final int FIRST_DEADLOCK_CHECK_TICKS = 10;
    private static final int LONGEST_DEADLOCK_CHECK_GAP_TICKS = 600;

    private final RunLoop loop;
    private final int threshold;
    private final SchedulerWatch watch;
    private long turn = -1;
    private int turnSeenAt;
    private long deadlockCheckAfter;
    private boolean holdingUp;
    private int holdingUpSince;
    private boolean reported;
    private @Nullable SpinProbe probe;

    StallDetector(RunLoop loop, int threshold, SchedulerWatch watch) {
        this.watch = watch;
        this.loop = loop;
        this.threshold = threshold;
    }

    void glance() {
        long present = loop.switches();
        if (!(loop.carrier.running() instanceof CarrierTask task) || present != turn) {
            turn = present;
            turnSeenAt = CoarseClock.ticks();
            deadlockCheckAfter = Math.min(threshold, FIRST_DEADLOCK_CHECK_TICKS);
            holdingUp = false;
            reported = false;
            dropProbe();
            return;
        }
        boolean pinned = task.isSuspended() && task.thread() != null;
        try {
            checkForDeadlock();
            if (!reported) measure(task, pinned);
        } finally {
            // With the heap full a virtual thread parks pinned, and stays so once there is room. An unpark makes it try
            // again.
            if (pinned) LockSupport.unpark(task.thread());
        }
    }

    /** A deadlock can form at any time in a long turn. A check stops the JVM briefly, so they come ever more rarely. */
    private void checkForDeadlock() {
        if (CoarseClock.ticksSince(turnSeenAt) < deadlockCheckAfter) return;
        deadlockCheckAfter += Math.min(deadlockCheckAfter, LONGEST_DEADLOCK_CHECK_GAP_TICKS);
        long checked = turn;
        watch.inspectAlso(() -> CarrierDeadlock.failIfFound(loop, checked));
    }

    private void measure(CarrierTask task, boolean pinned) {
        // An untimed JDK wait may be for something that a parked task must do, so it counts although nobody is queued.
        boolean stuck = pinned || (loop.live.size() > 1 && isUntimedWait(stateOf(task)));
        if (!stuck && !loop.isAnyoneHeldUp()) {
            holdingUp = false;
            return;
        }
        if (!holdingUp) holdingUpSince = CoarseClock.ticks();
        holdingUp = true;
        int ticks = CoarseClock.ticksSince(holdingUpSince);
        if (probe != null) {
            if (ticks >= threshold - 1) report(task, pinned, probe.spin());
        } else if (ticks >= (threshold - 1) / 2) {
            probe = new SpinProbe(task);
            probe.attach();
        }
    }

    private Thread.State stateOf(CarrierTask task) {
        return threadOf(task).getState();
    }

    private Thread threadOf(CarrierTask task) {
        Thread own = task.thread();
        return own != null ? own : loop.carrier;
    }

    private static boolean isUntimedWait(Thread.State state) {
        return state == Thread.State.BLOCKED || state == Thread.State.WAITING;
    }

    private void report(CarrierTask task, boolean pinned, SpinProbe.@Nullable Spin seen) {
        List<StackTraceElement> stack = List.of(loop.stackOfRunning());
        boolean waits = pinned || stateOf(task) != Thread.State.RUNNABLE || JdkCalls.isSocketCall(stack);
        List<Initializer> awaited = initializersAwaitedBy(task);
        if (loop.switches() != turn || loop.carrier.running() != task) return;
        SpinProbe.Spin spin = waits ? null : seen;
        var stall = new Stall(
                loop.scheduler.name(),
                loop.engine.sharesThread(),
                Phrases.label(task.id(), task.name()),
                CoarseClock.since(holdingUpSince),
                spin != null ? spin.stack() : stack,
                waits,
                awaited,
                spin != null ? spin.operation() : null);
        loop.scheduler.tally.stalls.incrementAndGet();
        Log.warn(stall.toText());
        reported = true;
        dropProbe();
        FlightEvents.stall(stall, task.id(), task.name());
    }

    private List<Initializer> initializersAwaitedBy(CarrierTask task) {
        try {
            return new ClassInitializers().awaitedBy(threadOf(task));
        } catch (LinkageError _) {
            return List.of(); // a JDK with other internals must not cost the whole report
        }
    }

    private void dropProbe() {
        if (probe != null) probe.detach();
        probe = null;
    }
}
