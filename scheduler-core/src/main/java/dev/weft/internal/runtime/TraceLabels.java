package dev.weft.internal.runtime;

import dev.weft.internal.trace.EventBuffer;
import dev.weft.internal.trace.TaskLabel;
import dev.weft.spi.Operation;
import dev.weft.spi.Selectable;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Finds a buffer's labels for tasks, operations and primitives, and adds those that it lacks. A label never refers to
 * the thing itself: a trace that kept a dead channel would keep everything that was left in it.
 */
final class TraceLabels {
    // Tasks and primitives both count from one, so their hashes are kept apart.
    private static final int PRIMITIVE_HASHES = 512;
    private static final int MOST_CASES = 8;

    private final EventBuffer buffer;

    private record Primitive(String kind, @Nullable String name, long serial) {
        Primitive(GuardState guard) {
            this(guard.kind, guard.givenName(), guard.serial());
        }

        @Override
        public String toString() {
            return GuardState.describe(kind, name, serial);
        }
    }

    /** The first cases of a select. */
    private static final class Cases {
        private final Operation[] operations;
        private final Primitive[] primitives;
        private final int count;

        Cases(List<?> cases) {
            count = cases.size();
            operations = new Operation[Math.min(count, MOST_CASES)];
            primitives = new Primitive[operations.length];
            for (int i = 0; i < operations.length; i++) {
                var each = (Selectable) cases.get(i);
                operations[i] = each.operation();
                primitives[i] = new Primitive((GuardState) each.guard());
            }
        }

        @Override
        public String toString() {
            var text = new StringJoiner(" or ").setEmptyValue("no case");
            for (int i = 0; i < operations.length; i++) text.add(primitives[i] + " (" + operations[i].name() + ")");
            if (count > MOST_CASES) text.add(count - MOST_CASES + " more");
            return text.toString();
        }
    }

    TraceLabels(EventBuffer buffer) {
        this.buffer = buffer;
    }

    static TaskLabel newLabel(TaskState task) {
        return new TaskLabel(task.id(), task.givenName());
    }

    int of(TaskState task) {
        int hash = (int) task.id();
        int guess = buffer.guess(hash);
        if (buffer.label(guess) instanceof TaskLabel label && label.id() == task.id()) return guess;
        return buffer.addLabel(hash, newLabel(task));
    }

    @SuppressWarnings("ReferenceEquality") // an equal string that is not the same only costs another label
    int of(@Nullable Operation operation) {
        if (operation == null) return EventBuffer.NONE;
        String name = operation.name();
        int guess = buffer.guess(name.hashCode());
        return buffer.label(guess) == name ? guess : buffer.addLabel(name.hashCode(), name);
    }

    /** Takes a guard, a select's list of cases, or null. */
    @SuppressWarnings("ReferenceEquality") // as above
    int ofTarget(@Nullable Object target) {
        if (!(target instanceof GuardState guard)) {
            return target instanceof List<?> cases ? buffer.addLabel(0, new Cases(cases)) : EventBuffer.NONE;
        }
        int hash = PRIMITIVE_HASHES + (int) guard.serial();
        int guess = buffer.guess(hash);
        boolean known = buffer.label(guess) instanceof Primitive label
                && label.serial() == guard.serial()
                && label.kind() == guard.kind
                && label.name() == guard.givenName();
        return known ? guess : buffer.addLabel(hash, new Primitive(guard));
    }
}
