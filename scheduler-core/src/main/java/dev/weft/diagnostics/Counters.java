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
}
