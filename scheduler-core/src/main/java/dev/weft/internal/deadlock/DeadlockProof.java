package dev.weft.internal.deadlock;

import dev.weft.DeadlockException;
import dev.weft.internal.monitoring.FlightEvents;
import dev.weft.internal.snapshot.Reports;
import dev.weft.internal.snapshot.WaitTarget;
import dev.weft.internal.task.Census;
import dev.weft.internal.task.ColdState;
import dev.weft.internal.task.Judge;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.TimeSource;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides, when no task can run, whether any ever will. A deadlock is proven and never timed: every task is in an
 * untimed wait, and nothing else in the JVM can run the program's code. During shutdown it frees the stuck tasks.
 */
public final class DeadlockProof implements Judge {
    // Runs on the scheduler's own thread, with no task running on it.
    // The order of a proof matters. Outsiders are looked for before the last look at the tasks, because one that has
    // ended may have woken a task first. Last, the dispatcher confirms that no task ran meanwhile.
    private static final long SOON = 1_000_000;

    /** Nobody tells us when an outsider ends, so we look again after a quarter of the time that we have been idle. */
    private static final int IDLE_TIME_PER_PAUSE = 4;

    private static final long LONGEST_PAUSE = 30_000_000_000L;
    private static final long LONGEST_PAUSE_IN_SHUTDOWN = 50_000_000;

    /** A failed proof is not tried again until it has rested this many times as long as it took. */
    private static final int REST_FACTOR = 20;

    private static final long LONGEST_REST = 250_000_000;

    /**
     * So many aborts each rest on a proof of the present state. Since a proof examines every task, each further one
     * covers as many aborts as have been made, whatever the cleanup does in between.
     */
    private static final int CAREFUL_ABORTS = 32;

    /** A task, and the wait in which it was found stuck. */
    private record Stuck(
            TaskState task,
            @Nullable Operation operation,
            @Nullable Object waitingOn) {
        Stuck(TaskState task) {
            this(task, task.operation(), task.waitingOn());
        }

        boolean stillIs() {
            return task.isParked() && !task.timed() && task.operation() == operation && task.waitingOn() == waitingOn;
        }
    }

    private enum Finding {
        STUCK,
        /** Something is about to happen, or can stop being possible without a wake-up. */
        UNSETTLED,
        /** Nothing can change until some task is woken. */
        WAITING
    }

    private final SchedulerCore scheduler;
    private final Idleness idleness;
    private final Outsiders outsiders;
    private final LostWakeUps lostWakeUps;
    private long pulse = -1;
    private boolean wasStopping;
    private long idleSince;
    private long restUntil;
    private boolean reportedAborting;

    /** During shutdown: the tasks that were found stuck, oldest first. */
    private final List<Stuck> toFree = new ArrayList<>();

    /** Whether some task has begun a wait since they were found. */
    private boolean outdated;

    private long aborts;

    /** Until there have been this many aborts, an outdated finding will do. */
    private long abortsCovered;

    /** During shutdown: whether a whole grace period has passed in which no outsider woke any task. */
    private boolean outOfPatience;

    private volatile boolean givingOutsidersTime;

    public DeadlockProof(SchedulerCore scheduler, Idleness idleness, Outsiders outsiders) {
        this.scheduler = scheduler;
        this.idleness = idleness;
        this.outsiders = outsiders;
        this.lostWakeUps = new LostWakeUps(scheduler, idleness);
    }

    @Override
    public void whileAwaitingEnd(Runnable wait) {
        outsiders.awaitEnd(wait);
    }

    @Override
    public boolean willFreeTasks() {
        return givingOutsidersTime;
    }

    @Override
    public long whenIdle() {
        // Read isJudging before isStopping. Otherwise a close between the two reads would look like a scheduler that is
        // draining, and its idle tasks would get a verdict.
        if (!scheduler.lifecycle.isJudging()) return SchedulerClock.NEVER;
        boolean stopping = scheduler.lifecycle.isStopping();
        if (scheduler.lifecycle.isCancelling()) return SOON;
        Census census = scheduler.census;
        if (!stopping && census.hasPendingDeadlines()) return SchedulerClock.NEVER;
        long started = TimeSource.REAL.nanoTime();
        if (census.pulse() != pulse || stopping != wasStopping) idleSince = started;
        pulse = census.pulse();
        wasStopping = stopping;
        // Examining everyone after each abort would be quadratic, and a finding holds until some task waits anew.
        outdated |= idleness.takeNewWaits();
        if (outdated && aborts >= abortsCovered) toFree.clear();
        while (!toFree.isEmpty() && !toFree.getLast().stillIs()) toFree.removeLast();
        if (!toFree.isEmpty()) return abortYoungest();
        if (started < restUntil) return restUntil - started;
        Finding finding = prove(stopping);
        if (finding == Finding.STUCK) {
            if (stopping) return abortYoungest();
            giveVerdict();
            return 0;
        }
        long ended = TimeSource.REAL.nanoTime();
        restUntil = ended + Math.min((ended - started) * REST_FACTOR, LONGEST_REST);
        if (finding == Finding.WAITING) return SchedulerClock.NEVER;
        long pause = (ended - idleSince) / IDLE_TIME_PER_PAUSE;
        return Math.clamp(pause, SOON, stopping ? LONGEST_PAUSE_IN_SHUTDOWN : LONGEST_PAUSE);
    }

    private long abortYoungest() {
        if (idleness.isStillIdle()) {
            reportAborting();
            aborts++;
            toFree.removeLast().task().abort();
        }
        return 0;
    }

    /**
     * Fails the run once, since an aborted wait can let a task into a half-changed section. After a deadlock report
     * there is nothing to add.
     */
    private void reportAborting() {
        if (reportedAborting) return;
        reportedAborting = true;
        if (scheduler.failures.first() instanceof DeadlockException) return;
        scheduler.failures.endRun(new IllegalStateException(scheduler + " had to abort waits that ignore cancellation"
                + " and that nothing could end while it was shutting down, so their work may be half done."
                + Reports.leaks(scheduler.census.tasks())));
    }

    private Finding prove(boolean stopping) {
        List<TaskState> tasks = scheduler.census.tasks();
        Sleep sleep = examine(tasks, stopping);
        if (sleep == Sleep.AWAKE) lostWakeUps.unwind(tasks);
        else lostWakeUps.clear();
        if (sleep != Sleep.UNTIMED && givingOutsidersTime) givingOutsidersTime = false;
        if (!sleep.isEndless()) return sleep == Sleep.AWAKE ? Finding.UNSETTLED : Finding.WAITING;
        List<TaskState> stuck = List.of();
        if (outsiders.areAbsent(tasks)) stuck = tasks;
        else if (stopping && sleep == Sleep.UNTIMED) stuck = stuckBesideOutsiders(tasks);
        if (stuck.isEmpty()) return Finding.UNSETTLED;
        if (!stopping && scheduler.census.hasPendingDeadlines()) return Finding.WAITING;
        if (examine(tasks, stopping) != sleep || !idleness.isStillIdle()) return Finding.UNSETTLED;
        if (stopping) planToFree(stuck);
        return Finding.STUCK;
    }

    private void planToFree(List<TaskState> stuck) {
        for (TaskState task : stuck) toFree.add(new Stuck(task));
        outdated = false;
        abortsCovered = aborts < CAREFUL_ABORTS ? 0 : 2 * aborts;
    }

    /**
     * Returns the tasks that a shutdown may abort although outsiders exist. Those that only wait for each other are
     * aborted at once. Any other may be cleanup that waits for a pool's answer, so it gets the grace period first.
     */
    private List<TaskState> stuckBesideOutsiders(List<TaskState> tasks) {
        long grace = TimeUnit.NANOSECONDS.convert(scheduler.settings.shutdownGrace());
        outOfPatience |= TimeSource.REAL.nanoTime() - idleSince >= grace;
        givingOutsidersTime = true;
        return outOfPatience ? tasks : Sleep.stuckOnEachOther(tasks);
    }

    /** Like {@link Sleep#of}, but also sees a cancellation that is on its way to a task. */
    private static Sleep examine(List<TaskState> tasks, boolean stopping) {
        Sleep sleep = Sleep.of(tasks);
        if (!sleep.isEndless()) return sleep;
        for (TaskState task : tasks) {
            // The flag is read first: its thread clears it only after claiming the wait.
            boolean interrupted = task.thread() != null && task.thread().isInterrupted();
            if (interrupted || !task.isParked()) return Sleep.AWAKE;
            if (task.waitsCancellably() && task.seesCancellation(false)) return Sleep.AWAKE;
            if (stopping && isUnderDeadline(task)) return Sleep.WILL_END;
        }
        return sleep;
    }

    /** A shutdown waits for no deadline action, except one that bounds a task's shielded cleanup. */
    private static boolean isUnderDeadline(TaskState task) {
        ColdState coldState = task.coldIfAny();
        return coldState != null
                && task.waitsCancellably()
                && coldState.cancellation.level().pendingDeadlines() > 0;
    }

    /** Ends the run with a report of the tasks as they stand. */
    private void giveVerdict() {
        List<TaskState> tasks = scheduler.census.tasks();
        for (TaskState task : tasks) {
            for (WaitTarget wait : WaitTarget.of(task)) wait.guard().noteVerdict();
        }
        DeadlockException verdict = Reports.deadlock(scheduler, tasks);
        FlightEvents.deadlock(verdict.snapshot(), true, String.valueOf(verdict.getMessage()));
        scheduler.failures.endRun(verdict);
    }
}
