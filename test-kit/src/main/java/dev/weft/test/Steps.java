package dev.weft.test;

import dev.weft.Task;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The operations and choices of one run, to tell whether another run repeats it. The buffers serve run after run. */
final class Steps {
    // An entry is an operation, with a positive code that stands for its task and name; or a choice, with a negative
    // code that stands for its pick. Steps beyond the buffer's limit go unchecked.
    private static final int MOST_ENTRIES = 1 << 18;

    /** Later entries keep only their codes, which cost the garbage collector nothing. */
    private static final int MOST_NAMED = 1 << 14;

    private record Step(
            Task task, Operation operation, @Nullable Guard guard) {}

    private int[] codes = new int[64];
    private @Nullable Step[] steps = new Step[64];
    private int size;
    private int firstRandom;

    void clear() {
        size = 0;
        firstRandom = Integer.MAX_VALUE;
    }

    void operation(Task task, Operation operation, @Nullable Guard guard) {
        if (!hasRoom()) return;
        if (size < MOST_NAMED) steps[size] = new Step(task, operation, guard);
        codes[size++] = (31 * operation.name().hashCode() + (int) task.id()) & Integer.MAX_VALUE;
    }

    void choice(int pick) {
        if (hasRoom()) codes[size++] = ~pick;
    }

    void usedRandom() {
        firstRandom = Math.min(firstRandom, size);
    }

    private boolean hasRoom() {
        if (size < codes.length) return true;
        if (size == MOST_ENTRIES) return false;
        codes = Arrays.copyOf(codes, 4 * size);
        if (size < MOST_NAMED) steps = Arrays.copyOf(steps, 4 * size);
        return true;
    }

    /**
     * Returns the position of the first entry that differs from an earlier run's for no reason, or -1. Another pick is a
     * reason, and so are other random numbers.
     */
    int firstDifference(Steps earlier, boolean sameRandom) {
        int at = Arrays.mismatch(codes, 0, size, earlier.codes, 0, earlier.size);
        if (at < 0 || (isChoice(at) && earlier.isChoice(at))) return -1;
        return sameRandom || at < Math.min(firstRandom, earlier.firstRandom) ? at : -1;
    }

    private boolean isChoice(int at) {
        return at < size && codes[at] < 0;
    }

    /** Says what this run and an earlier one did from a position on. */
    String describeDifference(Steps earlier, int at) {
        long step = 1 + Arrays.stream(codes, 0, at).filter(code -> code >= 0).count();
        String before = earlier.nextOperation(at);
        String now = nextOperation(at);
        if (before == null || now == null) return "step " + step + " was the first to differ";
        if (before.equals(now)) now += ", with other tasks or cases ready";
        return "step " + step + " was " + before + ", and then " + now;
    }

    private @Nullable String nextOperation(int from) {
        int at = from;
        while (isChoice(at)) at++;
        if (at == size) return "the end of the run";
        if (at >= MOST_NAMED) return null;
        Step step = Objects.requireNonNull(steps[at]);
        return Words.operation(step.operation(), step.guard()) + " by " + Words.name(step.task());
    }
}
