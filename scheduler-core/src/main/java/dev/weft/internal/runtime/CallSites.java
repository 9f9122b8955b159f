package dev.weft.internal.runtime;

import dev.weft.internal.report.UserFrames;
import dev.weft.spi.Operation;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where one task was spawned, and where it last reached for each primitive. Kept only if the settings ask for it. */
final class CallSites {
    // A Throwable is the cheapest record of a stack. Its frames are worked out only for a report.
    private static final int MOST_PRIMITIVES = 256;

    /** The attempt before the last matters when a holder is waiting for the same primitive again. */
    private record Attempts(Throwable last, @Nullable Throwable before) {}

    private final Throwable spawn = new Throwable();
    private final GuardState lock = GuardState.spinLock();
    private final Map<GuardState, Attempts> attempts = new LinkedHashMap<>(); // under lock, oldest first

    /** In the task, at an operation's checkpoint. */
    void note(Operation operation, GuardState guard) {
        boolean mayAcquire = operation.kind() != Operation.Kind.IMMEDIATE
                || operation.name().toLowerCase(Locale.ROOT).contains("try");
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
