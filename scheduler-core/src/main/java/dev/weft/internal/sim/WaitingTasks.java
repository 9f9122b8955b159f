package dev.weft.internal.sim;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weft.internal.jdk.UnmountedThreads;
import dev.weft.internal.jdk.WaitTimers;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.sim.JdkWait.Kind;
import dev.weft.internal.task.TaskState;
import dev.weft.spi.SchedulerClock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The tasks of one run that wait in the JDK, and when each may go on. Everything belongs to the carrier. */
final class WaitingTasks {
    // Invariant: when a task is queued never depends on the speed of another thread. What a task or the clock wakes is
    // queued ahead of the next choice, in the order of task ids, since the JDK often wakes in the order of hash codes.
    // What a real thread wakes is queued once no task can run, one task at a time.

    private static final Comparator<JdkWait> BY_TASK = Comparator.comparingLong(wait -> wait.task.id());
    private static final Comparator<JdkWait> BY_OPEN_DEADLINE = Comparator.comparingLong(wait -> wait.openDeadline);
    private static final long LOOK_EVERY_NANOS = 1_000_000;

    /** A task may be spinning until another gets an answer from outside, so busy tasks are paused after so many steps. */
    private static final long STEPS_BETWEEN_PAUSES = 10_000;

    private static final long LONGEST_PAUSE_NANOS = 1_000_000_000;
    private static final long SHORT_PAUSE_NANOS = 10_000_000;

    private final SimulatedRun run;
    private final SimulatedLoop loop;
    private final Escapes escapes;
    private final RealWork realWork;
    private final Map<CarrierTask, JdkWait> waits = new LinkedHashMap<>();
    private final Set<JdkWait> onMonitors = new LinkedHashSet<>();
    private final Set<JdkWait> onLocks = new LinkedHashSet<>();
    private final Set<JdkWait> open = new LinkedHashSet<>();
    private final List<JdkWait> woken = new ArrayList<>();
    private final List<JdkWait> wokenFromOutside = new ArrayList<>(0);
    private final WaitSorter sorter;
    private final JdkTimeouts timeouts;
    private int onSignals;
    private WaitTimers.@Nullable Timer newTimer;
    private @Nullable JdkWait resumed;
    private boolean leavesToSleep;
    private boolean idleSinceLastTurn;
    private long nextPause;
    private @Nullable Set<CarrierTask> aborted;
    private @Nullable CarrierTask toAbort;

    WaitingTasks(SimulatedRun run) {
        this.run = run;
        this.loop = run.loop;
        this.escapes = run.simulator.escapes;
        this.realWork = run.simulator.realWork;
        this.sorter = new WaitSorter(run, onMonitors);
        this.timeouts = new JdkTimeouts(run);
        this.nextPause = loop.steps() + STEPS_BETWEEN_PAUSES;
    }

    /** Takes the timer of the task that is just leaving the carrier. */
    void take(WaitTimers.Timer timer) {
        newTimer = timer;
    }

    void runningTaskSleeps(boolean sleeps) {
        leavesToSleep = sleeps;
    }

    /** Notes that a task has left the carrier for the JDK. */
    JdkWait begin(CarrierTask task) {
        var wait = new JdkWait(task, Objects.requireNonNull(task.thread()));
        wait.timer = newTimer;
        newTimer = null;
        // A thread that was resumed in vain is still in its old wait, whose timer the JDK has therefore not cancelled.
        JdkWait old = resumed;
        boolean goesOn = wait.timer == null && old != null && old.timer != null && !old.timer.isCancelled();
        if (goesOn) {
            wait.timer = Objects.requireNonNull(old).timer;
            wait.timerClock = old.timerClock;
        }
        wait.kind = leavesToSleep && task.place() != CarrierTask.QUEUED ? Kind.SLEEP : sorter.sort(wait);
        if (goesOn && wait.kind == Kind.REAL_SLEEP) wait.kind = Kind.HIDDEN;
        waits.put(task, wait);
        timeouts.set(wait);

        switch (wait.kind) {
            case OPEN -> {
                if (open.isEmpty()) nextPause = loop.steps() + STEPS_BETWEEN_PAUSES;
                open.add(wait);
            }
            case LOCK -> onLocks.add(wait);
            case SIGNAL -> {
                onSignals++;
                // Only the agent can tell whether the task has handed work to a real thread.
                if (run.hasJdkThreads() && !JdkHooks.isPatched()) realWork.expectAnswer();
            }
            default -> wait.onMonitor = false;
        }
        if (wait.onMonitor) {
            UnmountedThreads.mark(wait.thread);
            onMonitors.add(wait);
        }
        return wait;
    }

    /** Hears that the JDK asks for a task to be resumed. Returns true if this will see to that. */
    boolean takesWakeUp(CarrierTask task, boolean fromOutside) {
        JdkWait wait = waits.get(task);
        if (wait == null || wait.kind == Kind.HIDDEN || wait.kind == Kind.YIELD || wait.kind == Kind.REAL_SLEEP) {
            return false;
        }
        // A cancellation from outside comes the same way, and finds the thread waiting.
        if (wait.thread.getState() != Thread.State.RUNNABLE) return false;
        if (wait.requested) return true;
        wait.requested = true;
        if (!fromOutside) end(wait);
        else if (!wait.onMonitor || !UnmountedThreads.wasPicked(wait.thread)) wokenFromOutside.add(wait);
        return true;
    }

    private void end(JdkWait wait) {
        if (wait.over) return;
        wait.over = true;
        woken.add(wait);
    }

    /** Ahead of every choice: queues the tasks whose waits the simulation has ended. */
    void queueWoken() {
        if (!onMonitors.isEmpty()) {
            for (JdkWait wait : onMonitors) {
                if (wait.over || !UnmountedThreads.wasPicked(wait.thread)) continue;
                end(wait);
                if (idleSinceLastTurn && wait.kind != Kind.LOCK) escapes.answered(wait);
            }
        }
        if (woken.isEmpty()) return;
        woken.sort(BY_TASK);
        for (JdkWait wait : woken) loop.queueAfterJdkWait(wait.task);
        woken.clear();
    }

    /** Forgets the wait of a task that is about to be resumed. */
    void beforeResume(CarrierTask task) {
        idleSinceLastTurn = false;
        leavesToSleep = false;
        JdkWait wait = waits.isEmpty() ? null : waits.get(task);
        resumed = wait;
        if (wait == null) return;
        // The unblocker's request must not come later, when it would wake the task from some other wait.
        while (wait.onMonitor
                && UnmountedThreads.wasPicked(wait.thread)
                && !(wait.requested && UnmountedThreads.isUnblocked(wait.thread))
                && loop.isLive()) {
            loop.awaitMail(wait.requested ? LOOK_EVERY_NANOS / 100 : LOOK_EVERY_NANOS);
        }
        waits.remove(task);
        woken.remove(wait);
        wokenFromOutside.remove(wait);
        if (wait.onMonitor) onMonitors.remove(wait);
        switch (wait.kind) {
            case OPEN -> open.remove(wait);
            case LOCK -> onLocks.remove(wait);
            case SIGNAL -> onSignals--;
            case HIDDEN -> timeouts.catchUpWith(wait);
            default -> {}
        }
    }

    /** With no task to run: does the next thing that the real world is due, and returns false if there is none. */
    boolean attendToOutside() {
        idleSinceLastTurn = true;
        if (admitWakeUp()) return true;
        if (run.hasFailed()) return false;
        if (!open.isEmpty()) {
            awaitOpen(SchedulerClock.NEVER);
            return true;
        }
        boolean due =
                onLocks.stream().anyMatch(sorter::hasLostLockToOutsider) || (onSignals > 0 && realWork.mayAnswer());
        if (due) loop.awaitMail(LOOK_EVERY_NANOS);
        return due;
    }

    private boolean admitWakeUp() {
        if (wokenFromOutside.isEmpty()) return false;
        JdkWait wait = wokenFromOutside.stream().min(BY_TASK).orElseThrow();
        wokenFromOutside.remove(wait);
        if (wait.kind != Kind.LOCK) escapes.answered(wait);
        end(wait);
        return true;
    }

    private void awaitOpen(long mostNanos) {
        JdkWait first = open.stream().min(BY_OPEN_DEADLINE).orElseThrow();
        WaitTimers.Timer timer = first.timer;
        long left = timer == null || timer.isDone() ? SchedulerClock.NEVER : timer.getDelay(NANOSECONDS);
        if (left > 0) loop.awaitMail(Math.min(left, mostNanos));
        else timeouts.expireOpen(first);
    }

    /** Returns whether busy tasks have kept the real world waiting for so long that it gets a turn. */
    boolean needsPause() {
        if (loop.steps() < nextPause) return false;
        boolean expected = !open.isEmpty() || (onSignals > 0 && escapes.exist());
        return !wokenFromOutside.isEmpty() || (expected && realWork.isWorthWaitingFor());
    }

    /** Gives the real world that turn. */
    void pause() {
        nextPause = loop.steps() + STEPS_BETWEEN_PAUSES;
        long end = System.nanoTime() + (open.isEmpty() ? SHORT_PAUSE_NANOS : LONGEST_PAUSE_NANOS);
        for (int queued = loop.queue.size(); loop.queue.size() == queued && !run.hasFailed(); queueWoken()) {
            if (admitWakeUp()) continue;
            if (System.nanoTime() - end > 0) {
                if (!open.isEmpty()) realWork.waitedInVain();
                return;
            }
            if (open.isEmpty()) loop.awaitMail(LOOK_EVERY_NANOS);
            else awaitOpen(LOOK_EVERY_NANOS);
        }
    }

    /** With every task waiting and no deadline: returns whether a real thread is at work on what one waits for. */
    boolean dependsOnOutsider() {
        return (onSignals > 0 && realWork.isUnderWay())
                || onMonitors.stream().anyMatch(sorter::hasLostMonitorToOutsider);
    }

    /** Returns whether some task waits for something that a real thread could do as well as a task. */
    boolean awaitsSignal() {
        return onSignals > 0;
    }

    /** Returns the oldest task whose wait is open, or else the one given, or else any that waits here. */
    @Nullable
    TaskState firstHeldUp(@Nullable TaskState awaiting) {
        if (!open.isEmpty()) return open.iterator().next().task;
        return awaiting != null || waits.isEmpty()
                ? awaiting
                : waits.keySet().iterator().next();
    }

    /**
     * In a run that is stopping, under the agent: has one task throw from a wait that is deaf to interrupts. Returns
     * false if none is left that can.
     */
    boolean abortOne() {
        if (aborted == null) aborted = new HashSet<>();
        for (JdkWait wait : List.copyOf(waits.values()).reversed()) {
            // A wait on a condition would throw without its lock, and the JVM alone runs a wait for a monitor.
            if (wait.onMonitor || wait.target instanceof Condition || !aborted.add(wait.task)) continue;
            toAbort = wait.task;
            LockSupport.unpark(wait.thread);
            return true;
        }
        return false;
    }

    /** In a task that is about to park in the JDK: returns whether it is to throw instead. */
    boolean takesAbort(CarrierTask task) {
        if (task != toAbort) return false;
        toAbort = null;
        return true;
    }

    /** Lets go of the tasks, which will never run again. */
    void strand() {
        for (JdkWait wait : waits.values()) {
            WaitSorter.strand(wait.thread);
            UnmountedThreads.unlist(wait.thread);
            if (wait.onMonitor) run.simulator.noteStrandedThread();
        }
    }
}
