package dev.weft.internal.engine;

/**
 * Makes the stacks that tasks run on. Constructing an engine fails at once if this JVM cannot support it.
 *
 * @param <F> its kind of stack
 */
public interface Engine<F extends Fiber> {
    /** Returns a fiber that will run the job once started. */
    F newFiber(Job job);

    /** Called on the scheduler's own thread before its first task. */
    default void prepare() {}

    /** Returns whether tasks share their carrier's Thread, so that a fiber whose job has ended may run another. */
    default boolean sharesThread() {
        return false;
    }
}
