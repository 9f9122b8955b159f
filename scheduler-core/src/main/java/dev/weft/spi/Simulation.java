package dev.weft.spi;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.internal.sim.Escapes;
import dev.weft.internal.sim.SimulatedWorld;
import dev.weft.internal.task.Waiter;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One run of the test kit, for code that stands in for a part of the outside world, such as the network.
 *
 * <p>Call its methods in the run's own tasks and timed actions, with no guard held. Only one of those runs at a time,
 * so a stand-in needs no lock. Only {@link #go} and {@link #cancel} may switch tasks, in a preemptive run.
 *
 * <p>A <em>family</em> is a task that {@link #go} started, and all that descend from it. Any object can stand for one.
 */
public abstract sealed class Simulation permits SimulatedWorld {
    /** For the scheduler's own subclass. */
    protected Simulation() {}

    /** Returns the run that the calling task is part of, or null outside a simulation. */
    public static @Nullable Simulation ofCaller() {
        Waiter caller = Waiter.ofCaller();
        return caller.scheduler == null ? null : caller.scheduler.dispatcher.simulation();
    }

    /** Returns whether the caller is a real thread that descends from a simulation which is still under way. */
    public static boolean hasCallerEscaped() {
        return Escapes.isCallerEscaped();
    }

    /** Returns this run's one object of a type, which is made at the first call. */
    public abstract <T> T standIn(Class<T> type, Function<Simulation, T> maker);

    /** Returns the run's virtual clock. */
    public abstract SchedulerClock clock();

    /**
     * Has an action run at a deadline, outside any task, so it may wake tasks and must not pass a checkpoint. Until then
     * it holds off a deadlock. Does nothing once the run is over.
     *
     * @return what withdraws the action
     */
    public abstract Runnable at(long deadline, Runnable action);

    /**
     * Returns how many of some bytes come through at once: usually all, and never none. Fewer is a forced choice, which
     * a search tries, a shrinker takes back and a token replays.
     */
    public abstract int split(int bytes);

    /** Adds a phrase, such as "gets 5 bytes", to the story of a failing run. Other runs never ask for the phrase. */
    public abstract void tell(Supplier<String> phrase);

    /** Spawns a task in a family, in place of the caller's. */
    public abstract Task go(Object family, String name, Body<?> body);

    /** Returns the family of the calling task, or null if it has none. */
    public abstract @Nullable Object familyOfCaller();

    /**
     * Cancels a family's tasks, and those that join it later as they start.
     *
     * @return those that have yet to end, oldest first
     */
    public abstract List<Task> cancel(Object family);
}
