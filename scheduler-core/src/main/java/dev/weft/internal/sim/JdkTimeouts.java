package dev.weft.internal.sim;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weft.internal.jdk.JdkWaits;
import dev.weft.internal.jdk.WaitTimers.Timer;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.sim.JdkWait.Kind;
import dev.weft.internal.time.DeadlineAction;
import dev.weft.internal.time.TimeSource;
import dev.weft.spi.SchedulerClock;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

/** Puts the timeout of each JDK wait in one run on the virtual clock or the real one. It works on the carrier. */
final class JdkTimeouts {
    // Object.wait ends when its timer runs. Every other timed wait then looks at System.nanoTime and parks again if it
    // is early, so its timeout can be virtual only where the agent has redirected that clock.

    private static final long MILLI = 1_000_000;

    /** Some 146 years. A program that waits for longer means for ever. */
    private static final long FOR_EVER = 1L << 62;

    private final SimulatedRun run;

    /** The sum of the real timeouts that have expired one after another, which orders those to come. */
    private long openClock;

    JdkTimeouts(SimulatedRun run) {
        this.run = run;
    }

    /** Sees to it that a wait's timer runs, if it has one. */
    void set(JdkWait wait) {
        if (!(wait.timer instanceof Timer timer) || wait.timerClock != null) return;
        switch (wait.kind) {
            case HIDDEN -> {
                // A queued task is resumed at once. If it turns out to be waiting still, its wait is sorted anew.
                if (wait.task.place() == CarrierTask.QUEUED) return;
                timer.giveBack();
                wait.timerClock = TimeSource.REAL;
            }
            case OPEN -> {
                wait.openDeadline = openClock + inWholeMillis(timer);
                // The search was asked to try every timeout, and cannot try this one.
                if (run.rules.eagerTimers()) run.simulator.escapes.realTime(wait);
            }
            case LOCK, SIGNAL, SLEEP -> {
                if (!isEndless(wait, timer)) setVirtual(wait, timer);
                wait.timerClock = run.clock;
            }
            case REAL_SLEEP -> {
                if (!run.loop.deadlines.isEmpty()) run.simulator.escapes.realTime(wait);
            }
            case YIELD -> {}
        }
    }

    /** The JDK asks for what is left of a timeout by the real clock, which is a little less in each run. */
    private static long inWholeMillis(Timer timer) {
        return Math.ceilDiv(Math.min(timer.nanos(), FOR_EVER), MILLI) * MILLI;
    }

    /** A pool's close waits a day at a time. Were those timeouts to expire, a deadlock would look like a busy loop. */
    private static boolean isEndless(JdkWait wait, Timer timer) {
        if (timer.nanos() >= FOR_EVER) return true;
        boolean aboutADay = Math.ceilDiv(timer.nanos(), DAYS.toNanos(1) / 2) == 2;
        return aboutADay && JdkWaits.isForPoolToClose(wait.thread.getStackTrace());
    }

    private void setVirtual(JdkWait wait, Timer timer) {
        long nanos = run.hasVirtualJdkTime() ? timer.nanos() : inWholeMillis(timer);
        var action = new DeadlineAction(Math.min(run.clock.deadlineAfter(nanos), SchedulerClock.NEVER - 1)) {
            @Override
            protected void fire() {
                expire(wait, timer);
            }
        };
        run.loop.deadlines.add(action);
        timer.onCancel(() -> run.loop.clear(action));
    }

    private void expire(JdkWait wait, Timer timer) {
        // A thread need not end when it is interrupted. Its time stops with the run, as it would with the JVM.
        if (run.isStopping() && run.loop.knownThreadOf(wait.task) != null) return;
        if (run.hasVirtualJdkTime() || wait.inObjectWait) {
            timer.run();
        } else if (run.hasJdkThreads() && wait.kind != Kind.LOCK) {
            if (!run.isStopping()) run.needsAgent("the timeout of " + wait.task + " in " + wait.describe() + " is due");
        } else {
            while (timer.getDelay(NANOSECONDS) > 0 && !run.hasFailed()) {
                LockSupport.parkNanos(Math.min(timer.getDelay(NANOSECONDS), 10 * MILLI));
            }
            if (!run.hasFailed()) timer.run();
        }
    }

    /** Ends an open wait whose real time is up. */
    void expireOpen(JdkWait wait) {
        openClock = wait.openDeadline;
        run.simulator.escapes.realTime(wait);
        Objects.requireNonNull(wait.timer).run();
    }

    /** Moves the JDK's virtual clock past a hidden wait that has timed out, or the thread would only wait again. */
    void catchUpWith(JdkWait wait) {
        if (!run.hasVirtualJdkTime() || wait.timerClock != TimeSource.REAL) return;
        if (wait.timer instanceof Timer timer && timer.getDelay(NANOSECONDS) <= 0) {
            run.clock.advanceTo(run.clock.deadlineAfter(timer.nanos()));
        }
    }
}
