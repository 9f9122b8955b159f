package dev.weft.internal.runtime;

import dev.weft.diagnostics.Snapshot;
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
    static Snapshot take(SchedulerCore scheduler, Supplier<List<TaskState>> tasks) {
        WatchClock.catchUp();
        return scheduler.census.whilePaused(stacks -> Capture.of(scheduler, tasks.get(), stacks));
    }
}
