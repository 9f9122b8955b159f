package dev.weft.internal.snapshot;

import dev.weft.internal.report.UserFrames;
import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.Text;
import dev.weft.internal.util.TinyLock;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where one task was spawned, and where it last reached for each primitive. Kept only for a simulation that is explaining a failure. */
public final class CallSites implements Waiter.CheckpointProbe {
    // A Throwable is the cheapest record of a stack. Its frames are worked out only for a report.
    private static final int MOST_PRIMITIVES = 256;

    /** The attempt before the last matters when a holder is waiting for the same primitive again. */
    private record Attempts(Throwable last, @Nullable Throwable before) {}

    private final Throwable spawn = new Throwable();
    private final TinyLock lock = Waiter.newLock();
    private final Map<GuardState, Attempts> attempts = new LinkedHashMap<>(); // under lock, oldest first

    /** In the spawner: starts recording a task. */
    public static void record(TaskState task) {
        task.attach(new CallSites());
    }

    /** Returns a task's call sites, or null if they are not being recorded. */
    static @Nullable CallSites of(TaskState task) {
        return task.probe() instanceof CallSites sites ? sites : null;
    }

    @Override
    public void passed(Operation operation, @Nullable Guard on) {
        if (!(on instanceof GuardState guard)) return;
        boolean mayAcquire = operation.kind() != Operation.Kind.IMMEDIATE || Text.hasWord(operation.name(), "try");
        if (!mayAcquire || guard.describer == GuardState.NOTHING_TO_ADD) return;
        var here = new Throwable();
        lock.lock();
        try {
            Attempts earlier = attempts.remove(guard);
            attempts.put(guard, new Attempts(here, earlier == null ? null : earlier.last()));
            if (attempts.size() > MOST_PRIMITIVES)
                attempts.remove(attempts.keySet().iterator().next());
        } finally {
            lock.unlock();
        }
    }

    @Nullable
    StackTraceElement startedAt() {
        return UserFrames.find(spawn.getStackTrace());
    }

    /** Returns where the task took a primitive that it holds, or null. */
    @Nullable
    StackTraceElement heldSince(GuardState guard, boolean waitsForItAgain) {
        Attempts known;
        lock.lock();
        try {
            known = attempts.get(guard);
        } finally {
            lock.unlock();
        }
        Throwable taken = known == null ? null : waitsForItAgain ? known.before() : known.last();
        return taken == null ? null : UserFrames.find(taken.getStackTrace());
    }
}
