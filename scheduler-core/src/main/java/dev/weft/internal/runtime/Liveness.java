package dev.weft.internal.runtime;

import dev.weft.DeadlockException;
import dev.weft.internal.monitoring.FlightEvents;
import dev.weft.spi.SchedulerClock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides, when no task can run, whether any ever will. A deadlock is proven and never timed: every task is in an
 * untimed wait that only the others could end, and the program has no outsider of its own alive.
 */
final class Liveness {
    // Runs on the scheduler's own thread, with no task running on it.
    // The order of a proof matters. Outsiders are looked for before the last look at the tasks, because one that has
    // ended has left its marks by then; and the dispatcher confirms at the end that nothing ran meanwhile.
    private static final long SOON = 1_000_000;
    private static final long LONGEST_PAUSE = 250_000_000;

    /** A failed proof is not tried again until it has rested this many times as long as it took. */
    private static final int REST_FACTOR = 20;

    private enum Finding {
        STUCK,
        /** Something is about to happen, or can stop being possible without a wake-up. */
        UNSETTLED,
        /** Nothing can change until some task is woken. */
        WAITING
    }

    private final SchedulerCore scheduler;
    private final LostWakeUps lostWakeUps;
    private long restUntil;
    private long pause = SOON;
    private boolean provenWhileStopping;

    Liveness(SchedulerCore scheduler) {
        this.scheduler = scheduler;
        this.lostWakeUps = new LostWakeUps(scheduler);
    }

    /** Returns whether being idle can mean anything: a scheduler that still takes work from outside is never stuck. */
    boolean isJudging() {
        return scheduler.hasMain() || !scheduler.shutdown.isOpen();
    }

    /** Gives a verdict, or aborts a task during shutdown, if it can. Returns the nanoseconds until it should be asked again. */
    long whenIdle() {
        // In this order, or a close in between would pass for a scheduler that waits for its tasks to finish.
        if (!isJudging()) return SchedulerClock.NEVER;
        boolean stopping = scheduler.shutdown.isStopping();
        if (scheduler.shutdown.isCancelling()) return SOON;
        Dispatcher dispatcher = scheduler.dispatcher;
        if (!stopping && dispatcher.hasAlarms()) return SchedulerClock.NEVER;
        // Examining everyone after each abort would be quadratic, and a proof holds until some task waits anew.
        if (dispatcher.takeNewWaits()) provenWhileStopping = false;
        if (provenWhileStopping) return abortYoungest();
        long started = TimeSource.REAL.nanoTime();
        if (started < restUntil) return restUntil - started;
        Finding finding = prove(stopping);
        if (finding == Finding.STUCK) {
            if (stopping) return abortYoungest();
            giveVerdict();
            return 0;
        }
        long ended = TimeSource.REAL.nanoTime();
        restUntil = ended + Math.min((ended - started) * REST_FACTOR, LONGEST_PAUSE);
        pause = finding == Finding.WAITING ? SOON : Math.min(pause * 2, LONGEST_PAUSE);
        return finding == Finding.WAITING ? SchedulerClock.NEVER : pause;
    }

    private long abortYoungest() {
        provenWhileStopping = true;
        TaskState youngest = scheduler.dispatcher.youngest();
        if (youngest != null && scheduler.dispatcher.isStillIdle()) {
            scheduler.shutdown.reportAborting();
            youngest.abort();
        }
        return 0;
    }

    private Finding prove(boolean stopping) {
        List<TaskState> tasks = scheduler.dispatcher.tasks();
        Finding first = examine(tasks, stopping);
        if (first == Finding.UNSETTLED) lostWakeUps.unwind(tasks);
        else lostWakeUps.clear();
        if (first != Finding.STUCK) return first;
        if (scheduler.outsiders.isAnyAlive(tasks)) return Finding.UNSETTLED;
        if (!stopping && scheduler.dispatcher.hasAlarms()) return Finding.WAITING;
        Finding last = examine(tasks, stopping);
        return last == Finding.STUCK && !scheduler.dispatcher.isStillIdle() ? Finding.UNSETTLED : last;
    }

    private Finding examine(List<TaskState> tasks, boolean stopping) {
        if (tasks.isEmpty()) return Finding.WAITING;
        Set<Wait> examined = new HashSet<>();
        for (TaskState task : tasks) {
            // The flag is read first: its thread clears it only after claiming the wait.
            boolean interrupted = task.thread != null && task.thread.isInterrupted();
            if (interrupted || !task.isParked()) return Finding.UNSETTLED;
            if (task.waitsCancellably() && task.seesCancellation(false)) return Finding.UNSETTLED;
            if (task.timed || (stopping && isUnderDeadline(task))) return Finding.WAITING;
            if (Scope.reachOfCancellers(task) != WaitFacts.Reach.CLOSED) return Finding.WAITING;
            for (Wait wait : Wait.of(task)) {
                if (!examined.add(wait)) continue;
                WaitFacts.Reach reach = wait.describe().reach(scheduler);
                if (reach == WaitFacts.Reach.OPEN_WHILE_HELD) return Finding.UNSETTLED;
                if (reach != WaitFacts.Reach.CLOSED) return Finding.WAITING;
            }
        }
        return Finding.STUCK;
    }

    /** Shutdown ignores alarms, except one that bounds a task's shielded cleanup. */
    private static boolean isUnderDeadline(TaskState task) {
        WaiterExtras extras = task.extrasIfAny();
        return extras != null && task.waitsCancellably() && extras.cancellation.level().pendingDeadlines > 0;
    }

    /** Ends the run with a report of the tasks as they stand. */
    void giveVerdict() {
        List<TaskState> tasks = scheduler.dispatcher.tasks();
        for (TaskState task : tasks) {
            for (Wait wait : Wait.of(task)) wait.guard().judged = true;
        }
        DeadlockException verdict = Reports.deadlock(scheduler, tasks);
        FlightEvents.deadlock(verdict.snapshot(), true, String.valueOf(verdict.getMessage()));
        scheduler.failures.endRun(verdict);
    }

    /** Hears that an outsider is using a primitive on which a verdict rested. */
    static void disproved(GuardState guard, Waiter outsider) {
        guard.judged = false;
        Log.warn(outsider + " used " + guard + " after a deadlock was reported on it. If it was meant to end that wait,"
                + " the verdict was wrong: declare the primitive shared(), since Weft cannot see threads that are"
                + " older than the run.");
    }
}
