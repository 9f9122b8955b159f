package dev.weft.internal.sim;

import dev.weft.Task;
import dev.weft.internal.hooks.Observer;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Steers one simulated run: everything that could go more than one way is put to it. Its methods are called on the
 * carrier, and like an observer's they may not switch or use a primitive.
 */
public interface Chooser extends Observer {
    /** Returns a pick from 0 to {@code choice.count() - 1}. Not called once the run has failed. */
    int choose(Choice choice);

    /** Returns what {@code Weft.random()} gives. */
    RandomGenerator random();

    /**
     * A task's next step will be this operation. Called ahead of any choice of who goes first.
     *
     * @param target what the operation acts on, or null if that is not one known object
     */
    default void approaching(Task task, Operation operation, @Nullable Object target) {}

    /** In a task that was passed over: it is about to leave the carrier, ahead of this operation. */
    default void leaving(Task task, Operation operation, @Nullable Guard guard) {}

    /** On the carrier, ahead of the next choice: a task has let go of a monitor to wait in {@code Object.wait}. */
    default void releasing(Task task) {}

    /** Returns lines, each after a line break, that say how to start the JVM with the agent. */
    String howToLoadAgent();

    /** The clock has moved to this reading. */
    default void advanced(long nanoTime) {}

    /** A stand-in has a phrase for the story, about the running task or else about the clock's last move. */
    default void told(Supplier<String> phrase) {}

    /** The run has failed. Whatever the tasks do from now on is their unwinding. */
    void failed();

    /**
     * Returns the failure for a run that cannot go on.
     *
     * @param tasks describes the live tasks, which is costly
     */
    Throwable failureFor(Simulator.Trouble trouble, Simulator.Rules rules, boolean bodyEnded, Supplier<String> tasks);
}
