package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;

/** Makes the choices of one run. It is called on the carrier, and may not switch or use a primitive. */
public interface Strategy {
    /** How many choices a loop that spins until another task acts may take before a strategy turns fair. */
    int FAIR_FROM = 1_000;

    /**
     * Returns a pick from 0 to {@code choice.count() - 1}.
     *
     * @param index how many choices the run has made before
     */
    int choose(Choice choice, long index);

    /** Hears of a new task. Tasks with equal codes have the same body. */
    default void spawned(long task, int code) {}

    /** Hears what a task's next step will touch, ahead of any choice of who goes first. */
    default void approaching(long task, Access next) {}

    /** Hears that a task has begun an operation. */
    default void stepped(long task) {}
}
