package dev.weft.internal.task;

/** Decides, when no task of a scheduler can run, whether any ever will. */
public interface Judge {
    /** What a judge may ask of a dispatcher, on the scheduler's own thread. */
    interface Idleness {
        /** Returns whether no task has been able to run since the dispatcher last found none. */
        boolean isStillIdle();

        /** Returns whether any task has begun a wait since the last call. */
        boolean takeNewWaits();
    }

    /**
     * On the scheduler's own thread: gives a verdict, or during shutdown aborts a stuck wait, if it can.
     *
     * @return the nanoseconds until it should be asked again
     */
    long whenIdle();

    /** From any thread, during shutdown: whether stuck tasks will be freed within one more grace period. */
    boolean willFreeTasks();

    /** Runs the calling thread's wait for the scheduler's end, during which that thread cannot wake a task. */
    void whileAwaitingEnd(Runnable wait);
}
