package dev.weft.internal.snapshot;

import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.CoarseClock;
import java.util.List;
import java.util.function.Supplier;

/** Takes snapshots, from any thread. */
public final class Snapshots {
    private Snapshots() {}

    /** Takes one of all of a scheduler's tasks. */
    public static Snapshot take(SchedulerCore scheduler) {
        return take(scheduler, scheduler.census::tasksAndArrivals);
    }

    /** Takes one of some of them, which are asked for once the scheduler has paused. */
    public static Snapshot take(SchedulerCore scheduler, Supplier<List<TaskState>> tasks) {
        CoarseClock.catchUp();
        return scheduler.census.whilePaused(stacks -> Capture.of(scheduler, tasks.get(), stacks));
    }
}
