package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;

/** Makes the choices of one run. It is called on the carrier, and may not switch or use a primitive. */
public interface Strategy {
    /** From this choice on every strategy is fair, so that a loop which spins until another task acts comes to an end. */
    int FAIR_FROM = 1_000;

    /**
     * Returns a pick from 0 to {@code choice.count() - 1}.
     *
     * @param index how many choices the run has made before
     */
    int choose(Choice choice, long index);

    /** Hears what a task's next step will touch, ahead of any choice of who goes first. */
    default void approaching(long task, Access next) {}

    /** Hears that a task has begun an operation. */
    default void stepped(long task) {}
}
