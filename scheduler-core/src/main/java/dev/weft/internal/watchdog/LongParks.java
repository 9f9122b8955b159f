package dev.weft.internal.watchdog;

import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.monitoring.FlightEvents;
import dev.weft.internal.snapshot.Snapshots;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.CoarseClock;
import java.util.List;

/** Gives a flight recording one event for each wait that grows old. Parking pays nothing: the inspector finds them. */
final class LongParks {
    /** Reading stacks holds up the carrier, so a crowd that parks at once is sampled. */
    private static final int MOST_PER_INSPECTION = 1000;

    private final SchedulerCore scheduler;
    private final int threshold;
    private boolean recording;
    private int inspectedAt;

    LongParks(SchedulerCore scheduler, int threshold) {
        this.scheduler = scheduler;
        this.threshold = threshold;
    }

    /** Returns whether a wait can have grown old unrecorded, given the tick at which the pulse last changed. */
    boolean mayHaveNews(int activeAt) {
        if (FlightEvents.wantsLongParks()) return !recording || inspectedAt - activeAt < threshold;
        recording = false;
        return false;
    }

    void inspect() {
        int now = CoarseClock.ticks();
        List<TaskState> aged = scheduler.census.tasks().stream()
                .filter(task -> hasJustAged(task, now))
                .limit(MOST_PER_INSPECTION)
                .toList();
        if (!aged.isEmpty()) {
            FlightEvents.longParks(Snapshots.take(
                    scheduler,
                    () -> aged.stream().filter(task -> hasJustAged(task, now)).toList()));
        }
        recording = true;
        inspectedAt = now;
    }

    /** A new recording also gets the waits that were old before it began. A sleep is long on purpose. */
    private boolean hasJustAged(TaskState task, int now) {
        int parkedAt = task.parkedAt();
        if (now - parkedAt < threshold || (recording && inspectedAt - parkedAt >= threshold)) return false;
        TaskInfo.State state = task.observedState();
        return state == TaskInfo.State.PARKED
                ? task.waitingOn() != null
                : state == TaskInfo.State.IN_JDK_WAIT && task.takesTurns();
    }
}
