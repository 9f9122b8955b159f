package dev.weft.internal.recording;

import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.trace.EventBuffer;
import dev.weft.internal.trace.OperationLabel;
import dev.weft.internal.trace.TaskLabel;
import dev.weft.spi.Operation;
import dev.weft.spi.Selectable;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Finds a buffer's labels for tasks and operations, and adds those that it lacks. A label never refers to the thing
 * itself: a trace that kept a dead channel would keep everything that was left in it.
 */
final class TraceLabels {
    // Invariant: the two caches hold only labels of the buffer's current chunk. A collision costs another label.
    private static final int SLOTS = 256;
    private static final int MOST_CASES = 8;

    private final EventBuffer.Writer buffer;

    /** A task's id, shifted left past its label's index. Ids begin at one. */
    private final long[] tasks = new long[SLOTS];

    private final @Nullable Use[] uses = new Use[SLOTS];

    /** An operation, on a primitive if it has a kind. */
    private static final class Use implements OperationLabel {
        final Operation operation;
        final @Nullable String kind;
        final @Nullable String name;
        final long serial;
        int index;

        Use(Operation operation, @Nullable GuardState guard) {
            this.operation = operation;
            this.kind = guard == null ? null : guard.kind;
            this.name = guard == null ? null : guard.givenName();
            this.serial = guard == null ? 0 : guard.serial();
        }

        /** An equal string that is not the same one only costs another label. */
        boolean isOn(@Nullable GuardState guard) {
            if (guard == null) return kind == null;
            return serial == guard.serial() && kind == guard.kind && name == guard.givenName();
        }

        String primitive() {
            return kind == null ? "" : GuardState.describe(kind, name, serial);
        }

        @Override
        public List<String> primitives() {
            return kind == null ? List.of() : List.of(primitive());
        }

        @Override
        public String toString() {
            return kind == null ? operation.name() : operation.name() + " on " + primitive();
        }
    }

    /** A select, with its first cases. */
    private static final class Cases implements OperationLabel {
        private final Operation operation;
        private final Use[] first;
        private final int count;

        Cases(Operation operation, List<?> cases) {
            this.operation = operation;
            count = cases.size();
            first = new Use[Math.min(count, MOST_CASES)];
            for (int i = 0; i < first.length; i++) {
                var each = (Selectable) cases.get(i);
                first[i] = new Use(each.operation(), (GuardState) each.guard());
            }
        }

        @Override
        public List<String> primitives() {
            return Arrays.stream(first)
                    .flatMap(use -> use.primitives().stream())
                    .toList();
        }

        @Override
        public String toString() {
            var text = new StringJoiner(" or ").setEmptyValue("no case");
            for (Use each : first) text.add(each.primitive() + " (" + each.operation.name() + ")");
            if (count > MOST_CASES) text.add(count - MOST_CASES + " more");
            return operation.name() + " on " + text;
        }
    }

    TraceLabels(EventBuffer.Writer buffer) {
        this.buffer = buffer;
    }

    static TaskLabel newLabel(TaskState task) {
        return new TaskLabel(task.id(), task.givenName());
    }

    /** Comes before each new chunk. */
    void forget() {
        Arrays.fill(tasks, 0);
        Arrays.fill(uses, null);
    }

    int of(TaskState task) {
        long id = task.id();
        long known = tasks[(int) id & (SLOTS - 1)];
        return known >>> Character.SIZE == id ? (char) known : add(task);
    }

    private int add(TaskState task) {
        int index = buffer.addLabel(newLabel(task));
        tasks[(int) task.id() & (SLOTS - 1)] = task.id() << Character.SIZE | index;
        return index;
    }

    /** The target is a guard, a select's list of cases, or null. */
    int of(Operation operation, @Nullable Object target) {
        if (target != null && !(target instanceof GuardState)) {
            return buffer.addLabel(new Cases(operation, (List<?>) target));
        }
        var guard = (GuardState) target;
        int slot = (operation.name().hashCode() + (guard == null ? 0 : 7 * (int) guard.serial())) & (SLOTS - 1);
        Use known = uses[slot];
        return known != null && known.operation == operation && known.isOn(guard)
                ? known.index
                : add(new Use(operation, guard), slot);
    }

    private int add(Use use, int slot) {
        use.index = buffer.addLabel(use);
        uses[slot] = use;
        return use.index;
    }
}
