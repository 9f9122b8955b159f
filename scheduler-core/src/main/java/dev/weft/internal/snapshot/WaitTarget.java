package dev.weft.internal.snapshot;

import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.SpinLimit;
import dev.weft.spi.Operation;
import dev.weft.spi.Selectable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One thing that a parked task waits for. A select has several, and a sleep none. */
public record WaitTarget(GuardState guard, Operation operation) {
    /** Returns what a task or thread waits for. If it can run meanwhile, the answer may be stale or partial. */
    public static List<WaitTarget> of(Waiter waiter) {
        Object on = waiter.waitingOn();
        Operation operation = waiter.operation();
        if (on instanceof GuardState guard && operation != null) return List.of(new WaitTarget(guard, operation));
        var waits = new ArrayList<WaitTarget>();
        if (on instanceof List<?> cases) {
            for (Object each : cases.toArray()) {
                if (each instanceof Selectable selectable) {
                    waits.add(new WaitTarget((GuardState) selectable.guard(), selectable.operation()));
                }
            }
        }
        return waits;
    }

    /**
     * Returns whether it is in an untimed wait that names a holder or a waiter ahead. Only such a wait can be in a
     * cycle.
     */
    public static boolean namesSomeone(Waiter waiter, Set<WaitTarget> known) {
        if (!waiter.isUnclaimed() || waiter.timed()) return false;
        List<WaitTarget> waits = of(waiter);
        if (waits.isEmpty()) return false;
        // Only the first wait is described. Only waits that name someone are cached, or a million idle tasks would fill
        // the set.
        WaitTarget first = waits.getFirst();
        try {
            if (!known.contains(first) && first.describe().blockers.isEmpty()) return false;
        } catch (RuntimeException _) {
            return false; // one broken describer must not hide every cycle, and a snapshot shows what it threw
        }
        known.add(first);
        return true;
    }

    // Written out, since a record's generated methods are slow until compiled, and most JVMs take only one snapshot.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WaitTarget that && guard == that.guard && operation.equals(that.operation);
    }

    @Override
    public int hashCode() {
        return guard.hashCode();
    }

    /** Asks the primitive about this wait. Takes its guard. */
    public WaitFacts describe() {
        var facts = new WaitFacts(this);
        describeTo(facts);
        return facts;
    }

    void describeTo(WaitFacts facts) {
        if (!SpinLimit.tryRun(() -> guard.describer.describe(facts))) {
            facts.detail("its state is unreadable, as after a stack overflow inside it");
        }
    }
}
