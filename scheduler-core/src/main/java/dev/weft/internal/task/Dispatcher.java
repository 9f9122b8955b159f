package dev.weft.internal.task;

import dev.weft.Body;
import dev.weft.internal.time.DeadlineKeeper;
import dev.weft.spi.Simulation;
import dev.weft.spi.TaskOwner;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs a scheduler's tasks: in turns on one carrier, or each on its own thread. Tasks and the life cycle call this
 * class. Snapshots and the watchdog use the same object as a {@link Census}, and the judge as a {@link Judge.Idleness}.
 */
public abstract class Dispatcher {
    public final SchedulerCore scheduler;
    public final Carrier carrier;

    protected Dispatcher(SchedulerCore scheduler, Carrier carrier) {
        this.scheduler = scheduler;
        this.carrier = carrier;
    }

    /** On the scheduler's own thread: works until every task has ended or been abandoned. Throws nothing. */
    protected abstract void run();

    /** Spawns from any thread. Returns null if the scheduler has ended. */
    protected abstract @Nullable TaskState spawn(
            Waiter spawner, @Nullable String name, Body<?> body, @Nullable TaskOwner owner);

    /** From any thread, once the scheduler is stopping. Tasks spawned later start cancelled. */
    protected abstract void cancelAll();

    /** From any thread: has the scheduler's own thread look again at whether it is done or stuck. */
    public abstract void recheck();

    /** From any thread: stops running the remaining tasks, whose ABANDONED bits are already set. */
    protected abstract void abandon();

    public abstract DeadlineKeeper deadlineKeeper();

    /** In one of its tasks: numbers a new primitive. */
    protected abstract long nextGuardSerial();

    /** From any thread, when the scheduler has ended or is awaited: lets a hosted one run without being pumped. */
    public void unleash() {}

    public RandomGenerator random() {
        return anyThreadRandom();
    }

    /** Safe to keep and to share between tasks, unlike ThreadLocalRandom.current() itself. */
    public static RandomGenerator anyThreadRandom() {
        return () -> ThreadLocalRandom.current().nextLong();
    }

    /** Returns whether it is a simulation in which other tasks run while one waits in the JDK. */
    public boolean simulatesJdkWaits() {
        return false;
    }

    /** Hears that one of its tasks has started another scheduler. */
    public void launched(SchedulerCore other) {}

    /** In one of its tasks: returns the simulation that it runs, if it runs one. */
    public @Nullable Simulation simulation() {
        return null;
    }

    /** In one of its tasks: returns the body for a task that a deadline will spawn on the caller's behalf. */
    public Body<?> forDelayedSpawn(Body<?> body) {
        return body;
    }

    /** Hears that an outsider is about to use a primitive that one of its tasks made. */
    protected void touchedFromOutside(GuardState guard, Waiter outsider) {
        guard.disproveVerdict(outsider);
    }
}
