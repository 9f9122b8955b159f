package dev.weft.internal.runtime;

import dev.weft.spi.Operation;
import dev.weft.spi.Selectable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that a parked task waits for. A select has several, and a sleep none. */
record Wait(GuardState guard, Operation operation) {
    /** Returns what a task waits for. If the task can run meanwhile, the answer may be stale or partial. */
    static List<Wait> of(TaskState task) {
        Object on = task.waitingOn;
        Operation operation = task.operation;
        if (on instanceof GuardState guard && operation != null) return List.of(new Wait(guard, operation));
        var waits = new ArrayList<Wait>();
        if (on instanceof List<?> cases) {
            for (Object each : cases.toArray()) {
                if (each instanceof Selectable selectable) {
                    waits.add(new Wait((GuardState) selectable.guard(), selectable.operation()));
                }
            }
        }
        return waits;
    }

    // Written out, since a record's own are slow until they are compiled, and a JVM's first snapshot is the usual one.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Wait that && guard == that.guard && operation.equals(that.operation);
    }

    @Override
    public int hashCode() {
        return guard.hashCode();
    }

    /** Asks the primitive about this wait. Takes its guard. */
    WaitFacts describe() {
        var facts = new WaitFacts(this);
        guard.describer.describe(facts);
        return facts;
    }
}
