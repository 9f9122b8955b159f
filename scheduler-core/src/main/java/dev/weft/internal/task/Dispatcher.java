package dev.weft.internal.task;

import dev.weft.Body;
import dev.weft.internal.time.DeadlineKeeper;
import dev.weft.spi.TaskOwner;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs a scheduler's tasks: in turns on one carrier, or each on its own thread. This is what tasks and the life cycle ask
 * of it. Onlookers ask its {@link Census}, and the judge its {@link Judge.Idleness}.
 */
public abstract class Dispatcher {
    /** Safe to keep and to share between tasks, unlike ThreadLocalRandom.current() itself. */
    public static final RandomGenerator ANY_THREAD_RANDOM =
            () -> ThreadLocalRandom.current().nextLong();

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

    /** From any thread: gives up on the remaining tasks, which are already marked. */
    protected abstract void abandon();

    public abstract DeadlineKeeper deadlineKeeper();

    /** In one of its tasks: numbers a new primitive. */
    protected abstract long nextGuardSerial();

    /** From any thread, when someone waits for the scheduler's end or it has come: stops depending on a host. */
    public void unleash() {}

    public RandomGenerator random() {
        return ANY_THREAD_RANDOM;
    }

    /** Hears that a stranger is about to use a primitive that one of its tasks made. */
    protected void touchedFromOutside(GuardState guard, Waiter stranger) {
        guard.disproveVerdict(stranger);
    }
}
