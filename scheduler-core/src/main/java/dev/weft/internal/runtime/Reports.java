package dev.weft.internal.runtime;

import dev.weft.DeadlockException;
import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.report.Diagnosis;
import dev.weft.internal.report.TextReport;
import java.util.List;

/** Describes a scheduler's tasks for people. Every method works from any thread. */
final class Reports {
    private static final String SHARED_NOTE = "\n  Note: Weft sees the threads that this run started. Only if a thread,"
            + " pool or client that is older\n      than the run should end one of these waits, declare that primitive"
            + " shared().";

    private Reports() {}

    /** Returns the verdict on these tasks, which are all of the scheduler's. */
    static DeadlockException deadlock(SchedulerCore scheduler, List<TaskState> tasks) {
        Snapshot snapshot = Snapshots.take(scheduler, () -> tasks);
        String report = "all tasks are asleep - deadlock! " + explain(snapshot);
        return Handles.get().newDeadlock(scheduler.isSimulated() ? report : report + SHARED_NOTE, snapshot);
    }

    /** Returns the suspicion that these tasks, in or behind a cycle, will wait for ever. */
    static String suspectedCycle(SchedulerCore scheduler, Snapshot snapshot) {
        return suspected(scheduler, snapshot)
                + "\n  Note: this is not proven, since any task may still unlock a lock or" + " cancel a task.";
    }

    /** Returns the suspicion that nobody outside will use {@code open}, and so wake one of the scheduler's tasks. */
    static String suspectedSleep(SchedulerCore scheduler, Snapshot snapshot, String open) {
        return suspected(scheduler, snapshot) + "\n  Note: all tasks are asleep, but this is not proven, since "
                + Text.oneLine(open)
                + " is known outside the run.\n      If a thread out there is meant to end the wait,"
                + " declare that primitive shared().";
    }

    private static String suspected(SchedulerCore scheduler, Snapshot snapshot) {
        return "suspected deadlock in " + scheduler + ": " + explain(snapshot);
    }

    /** Returns the cause in a sentence, and then lines like those of {@link #leaks}. */
    static String explain(Snapshot snapshot) {
        return Diagnosis.summary(snapshot) + TextReport.stuckTasks(snapshot);
    }

    /** Returns indented lines that say where these tasks of one scheduler are, and what they wait for. */
    static String list(List<TaskState> tasks) {
        return tasks.isEmpty() ? "" : TextReport.tasks(snapshotOf(tasks));
    }

    /** Like {@link #list}, for tasks that are stuck, and with hints. */
    static String leaks(List<TaskState> tasks) {
        return tasks.isEmpty() ? "" : TextReport.stuckTasks(snapshotOf(tasks));
    }

    private static Snapshot snapshotOf(List<TaskState> tasks) {
        return Snapshots.take(tasks.getFirst().core(), () -> tasks);
    }
}
