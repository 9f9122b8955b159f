package dev.weft.diagnostics;

/** How much a scheduler has to do, and has done. */
public interface Counters {
    /** Returns how many tasks have been spawned and have not ended. */
    int getLiveTasks();

    /** Returns how many tasks have ended. */
    long getEndedTasks();

    /** Returns how many tasks are waiting for their turn on the carrier, which in threads mode is none. */
    int getRunQueueLength();

    /** Returns how many turns tasks have had. Threads mode counts spawns and wake-ups from untimed waits. */
    long getSwitches();

    /** Returns how many times the watchdog has logged a task for keeping the carrier from others. */
    default long getStalls() {
        return 0;
    }

    /** Returns how many suspected deadlocks the watchdog has reported. */
    default long getSuspicions() {
        return 0;
    }

    /** Returns how many tasks and jobs have failed, whoever took the failure. A clean exit is none. */
    default long getFailures() {
        return 0;
    }

    /** Returns how many of its blocking calls are queued or running, the abandoned ones included. */
    default int getPendingBlockingCalls() {
        return 0;
    }
}
