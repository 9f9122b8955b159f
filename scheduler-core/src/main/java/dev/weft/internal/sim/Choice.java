package dev.weft.internal.sim;

/**
 * One decision in a simulation, among two or more picks. Pick 0 is what the ordinary run loop would do. The object is
 * valid only during the call that it is passed to.
 */
public interface Choice {
    /** The candidate that stands for letting time pass. No task has this id. */
    long CLOCK = 0;

    /** What is being decided, and in which order the picks stand. The clock, if it is a candidate, is the last. */
    enum Kind {
        /** Who runs now that a task has parked or ended: the run queue. */
        NEXT,
        /** Whether a task goes on with its operation: the task, then the run queue. */
        SWITCH,
        /** Who runs now that a task offers its turn: the run queue, then the task. */
        YIELD,
        /** Which ready case a select tries, or where a read is {@linkplain Choice#isSplit split}. */
        CASE
    }

    /** Returns what is being decided. */
    Kind kind();

    /** Returns whether it splits a read of {@link #count} bytes. Pick 0 gives all, and any other forces that many. */
    default boolean isSplit() {
        return false;
    }

    /** Returns the number of picks. */
    int count();

    /**
     * Returns how many of the first picks are unforced. The rest stop a task that could go on, or move the clock early.
     */
    int unforced();

    /** Returns how many of the first picks have no order among them: ready cases, or tasks woken at one instant. */
    int tied();

    /** Returns what a pick stands for: a task's id or {@link #CLOCK}; for a case, the pick itself. */
    long candidate(int pick);

    /** Returns the id of the task that is running, or that ran last. */
    long task();
}
