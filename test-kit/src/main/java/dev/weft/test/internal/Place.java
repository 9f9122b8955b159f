package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Where a choice falls in the life of one task. Unlike its index, that stays the same when other tasks run earlier or
 * later, so one switch can be taken out of a schedule without displacing the rest.
 *
 * @param repeat how many choices of this kind the task has met since its last step
 */
public record Place(long task, long steps, Choice.Kind kind, int repeat) {
    /** Keeps count during one run. */
    static final class Finder {
        private static final class Count {
            long steps;
            final int[] repeats = new int[Choice.Kind.values().length];
        }

        private final Map<Long, Count> counts = new HashMap<>();

        void stepped(long task) {
            Count count = counts.computeIfAbsent(task, _ -> new Count());
            count.steps++;
            Arrays.fill(count.repeats, 0);
        }

        /** Call it once for each choice. */
        @SuppressWarnings("EnumOrdinal") // an index that is never stored
        Place of(Choice choice) {
            Count count = counts.computeIfAbsent(choice.task(), _ -> new Count());
            return new Place(
                    choice.task(),
                    count.steps,
                    choice.kind(),
                    count.repeats[choice.kind().ordinal()]++);
        }
    }
}
