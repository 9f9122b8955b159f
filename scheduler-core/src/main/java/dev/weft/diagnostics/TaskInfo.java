package dev.weft.diagnostics;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One task in a {@link Snapshot}. */
public interface TaskInfo {
    /** What a task is doing. */
    enum State {
        /** It has the carrier or, in threads mode, is not waiting. */
        RUNNING,
        /** It waits for its turn on the carrier. */
        RUNNABLE,
        /** It is in a Weft wait: on a primitive, or in a sleep, a join, an await or a blocking call. */
        PARKED,
        /** It waits in the JDK, for example on a socket, on a monitor or in {@code Thread.sleep}. */
        IN_JDK_WAIT
    }

    /** Returns its {@linkplain dev.weft.Task#id id}. */
    long id();

    /** Returns its {@linkplain dev.weft.Task#name name}. */
    String name();

    /** Returns what it is doing. */
    State state();

    /** Returns whether it has been cancelled. */
    boolean isCancelled();

    /** Returns whether it is parked with a time limit. */
    boolean isTimed();

    /**
     * Returns how long its present wait has lasted, in real time and to about a tenth of a second. It is zero if the
     * task is not waiting, in a simulation, and for a JDK wait in threads mode.
     */
    Duration parkedFor();

    /**
     * Returns what it is parked on: one wait, one for each case of a select, or none in a sleep. In a JDK wait it has
     * one if it waits with no time limit for a monitor, a ReentrantLock or a ReentrantReadWriteLock.
     */
    List<WaitInfo> waits();

    /** Returns its whole stack, innermost frame first. It is empty if the task has not started. */
    List<StackTraceElement> stack();

    /** Returns the innermost frame of the user's own code, or null if there is none, as in {@code go(wg::await)}. */
    @Nullable
    StackTraceElement site();

    /** Returns where it was spawned, or null except in a simulation's account of a failure. */
    @Nullable
    StackTraceElement startedAt();
}
