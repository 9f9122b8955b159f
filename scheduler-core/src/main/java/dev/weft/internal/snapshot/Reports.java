package dev.weft.internal.snapshot;

import static java.util.stream.Collectors.joining;

import dev.weft.DeadlockException;
import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.jdk.LockWait;
import dev.weft.internal.report.Diagnosis;
import dev.weft.internal.report.TextReport;
import dev.weft.internal.report.WaitGraph;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import java.util.List;

/** Describes a scheduler's tasks for people. Every method works from any thread. */
public final class Reports {
    /** How many possible wakers a report names. */
    public static final int MOST_WAKERS = 8;

    private static final String IF_MEANT =
            "\n  Hint: if something outside the run is meant to end a wait, declare that primitive shared().";

    private Reports() {}

    /** Returns the verdict on these tasks, which are all of the scheduler's. */
    public static DeadlockException deadlock(SchedulerCore scheduler, List<TaskState> tasks) {
        Snapshot snapshot = Snapshots.take(scheduler, () -> tasks);
        String report = "all tasks are asleep - deadlock! " + explain(snapshot);
        return new DeadlockException(report, snapshot);
    }

    /** Returns the suspicion that these tasks, in or behind a cycle, will wait for ever. */
    public static String suspectedCycle(SchedulerCore scheduler, Snapshot snapshot) {
        boolean onlyMonitors = WaitGraph.whole(snapshot.cycles().getFirst()).stream()
                .allMatch(step -> LockWait.isMonitor(step.waitsFor().primitive()));
        return suspected(scheduler, snapshot) + "\n  Note: "
                + (onlyMonitors
                        ? "nothing ends a wait for a monitor, so cancelling these tasks will not free them."
                        : "this is not proven, since any task may still unlock a lock or cancel a task.");
    }

    /** Returns the suspicion that none of these possible wakers will wake a task. The list ends early if it is long. */
    public static String suspectedSleep(SchedulerCore scheduler, Snapshot snapshot, List<String> wakers) {
        String names = wakers.stream().limit(MOST_WAKERS).collect(joining("\n      ", "\n      ", ""));
        return suspected(scheduler, snapshot)
                + "\n  Note: all tasks are asleep, but this is not proven, since one of these might still wake a task:"
                + names + (wakers.size() > MOST_WAKERS ? "\n      and more" : "") + IF_MEANT;
    }

    /** Returns the suspicion of a sleep of all tasks in a JVM whose possible wakers cannot be listed. */
    public static String suspectedSleepUnseen(SchedulerCore scheduler, Snapshot snapshot, String why) {
        return suspected(scheduler, snapshot)
                + "\n  Note: all tasks are asleep, but this is not proven, since Weft cannot list the JVM's threads and"
                + "\n      shutdown hooks " + why + IF_MEANT;
    }

    private static String suspected(SchedulerCore scheduler, Snapshot snapshot) {
        return "suspected deadlock in " + scheduler + ": " + explain(snapshot);
    }

    /** Returns the cause in a sentence, and then lines like those of {@link #leaks}. */
    static String explain(Snapshot snapshot) {
        return Diagnosis.summary(snapshot) + TextReport.stuckTasks(snapshot);
    }

    /** Returns indented lines that say where these tasks of one scheduler are, and what they wait for. */
    public static String list(List<TaskState> tasks) {
        return tasks.isEmpty() ? "" : TextReport.tasks(snapshotOf(tasks));
    }

    /** Like {@link #list}, for tasks that are stuck, and with hints. */
    public static String leaks(List<TaskState> tasks) {
        return tasks.isEmpty() ? "" : TextReport.stuckTasks(snapshotOf(tasks));
    }

    private static Snapshot snapshotOf(List<TaskState> tasks) {
        return Snapshots.take(tasks.getFirst().core(), () -> tasks);
    }
}
