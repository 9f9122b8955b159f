package dev.weft.internal.deadlock;

import dev.weft.internal.snapshot.WaitTarget;
import dev.weft.internal.task.Judge;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.TimeSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds tasks whose waker claimed them and never readied them, because its stack overflowed, the heap ran out, or a
 * custom primitive forgot. Neither a wake-up nor a cancellation can reach such a task any more.
 */
final class LostWakeUps {
    /**
     * How long a wake-up must stay unfinished. An outsider that never touched the guard may only be slow to finish it.
     */
    private static final long PATIENCE_NANOS = 500_000_000;

    private final SchedulerCore scheduler;
    private final Judge.Idleness idleness;
    private @Nullable TaskState suspect;
    private long suspectedUntil;

    LostWakeUps(SchedulerCore scheduler, Judge.Idleness idleness) {
        this.idleness = idleness;
        this.scheduler = scheduler;
    }

    /** Forgets the suspect, since no task looks stranded any more. */
    void clear() {
        suspect = null;
    }

    /** With no task able to run: ends the run if a wake-up was lost, and unwinds its task. */
    void unwind(List<TaskState> tasks) {
        boolean afterVmError = scheduler.failures.first() instanceof VirtualMachineError;
        List<TaskState> lost = tasks.stream()
                .filter(task -> task.isAsleepThoughClaimed() && (afterVmError || onlyTasksCanHaveClaimed(task)))
                .toList();
        if (lost.isEmpty() || !idleness.isStillIdle()) {
            clear();
            return;
        }
        if (!afterVmError) {
            if (suspect != lost.getFirst()) {
                suspect = lost.getFirst();
                suspectedUntil = TimeSource.REAL.deadlineAfter(PATIENCE_NANOS);
            }
            if (TimeSource.REAL.nanoTime() < suspectedUntil) return;
            scheduler.failures.endRun(new IllegalStateException("A wake-up of " + lost.getFirst() + " was begun and"
                    + " never finished. Either a StackOverflowError or OutOfMemoryError inside a primitive was caught,"
                    + " and should end the run instead, or a custom primitive won a claim and did not call ready."));
        }
        lost.forEach(TaskState::abortAfterLostWakeUp);
    }

    /** An outsider may simply be between its claim and its ready. */
    private static boolean onlyTasksCanHaveClaimed(TaskState task) {
        List<WaitTarget> waits = WaitTarget.of(task);
        return !task.wasClaimedByCancellation()
                && !waits.isEmpty()
                && waits.stream()
                        .map(WaitTarget::guard)
                        .allMatch(guard -> guard.home == task.scheduler && !guard.foreign() && !guard.isShared());
    }
}
