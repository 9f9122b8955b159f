package dev.weft.diagnostics;

import dev.weft.Backend;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** A scheduler's tasks at one moment. It is immutable, and keeps no task or primitive alive. */
public interface Snapshot {
    /** Returns the scheduler's name. */
    String schedulerName();

    /** Returns the scheduler's backend. */
    Backend backend();

    /** Returns when it was taken, on the scheduler's clock. */
    Instant takenAt();

    /** Returns the scheduler's counters. */
    Counters counters();

    /** Returns the tasks that have not ended, oldest first. */
    List<TaskInfo> tasks();

    /**
     * Returns the cycles of tasks that wait for each other without a time limit: a short one for each set of tasks that
     * are tied together. Each task waits for the next one, and the last for the first, directly or
     * {@linkplain Step#through through} others. A cycle may pass through monitors, ReentrantLocks and the write locks of
     * ReentrantReadWriteLocks.
     */
    List<List<Step>> cycles();

    /** Returns the tasks that have been parked for longer than this, grouped by stack, the largest group first. */
    List<List<TaskInfo>> parkedLongerThan(Duration time);

    /** Returns the text of {@link dev.weft.Scheduler#dump}. It is for people, and its wording may change. */
    String toText();

    /** Returns everything in it as a JSON object, whose {@code version} is 1. */
    String toJson();

    /** Returns the wait-for graph in Graphviz's DOT language, with the cycles in red. */
    String toDot();

    /** One task of a cycle. */
    interface Step {
        /** Returns the task. */
        TaskInfo task();

        /** Returns its wait, among whose blockers is the next member of the cycle. */
        WaitInfo waitsFor();

        /**
         * Returns the ordinary threads and other schedulers' tasks that stand between this task and the next, in order.
         * They are not among the snapshot's tasks. Each has a negative id, and its label as its name, such as
         * {@code thread "main"}.
         */
        default List<Step> through() {
            return List.of();
        }
    }
}
