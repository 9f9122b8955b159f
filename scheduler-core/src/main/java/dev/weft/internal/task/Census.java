package dev.weft.internal.task;

import dev.weft.diagnostics.Counters;
import java.util.List;
import java.util.function.Function;

/** What snapshots, the deadlock proof and the watchdog may ask about a scheduler's tasks. All of it works from any thread. */
public interface Census {
    /** Reads a task's frames, innermost first. */
    @FunctionalInterface
    interface StackReader {
        /** The frames of a task that has not started, or whose stack was not read. */
        StackTraceElement[] NO_FRAMES = {};

        StackTraceElement[] framesOf(TaskState task);
    }

    /** Returns the live tasks, oldest first. */
    List<TaskState> tasks();

    /** Returns the live tasks, and those spawned from outside that the scheduler has not taken in yet. */
    default List<TaskState> tasksAndArrivals() {
        return tasks();
    }

    /** Calls the function at a time when the tasks' stacks can be read. A single carrier starts no turn meanwhile. */
    <T> T whilePaused(Function<StackReader, T> look);

    /**
     * Returns a number that changes whenever a task enters or leaves an untimed wait. For timed waits it changes at least
     * once in each tick of the {@code CoarseClock} in which one begins.
     */
    long pulse();

    /** Returns whether a deadline action is set, which may yet wake or spawn a task. */
    boolean hasPendingDeadlines();

    /**
     * Returns whether the watchdog may stop the {@code CoarseClock} for now. It may if the scheduler is sure to call
     * {@code catchUp} before a task next reads that clock.
     */
    boolean letsWatchdogDoze();

    /** Returns the counts, which are rough unless the caller is on the carrier. */
    Counters counters();
}
