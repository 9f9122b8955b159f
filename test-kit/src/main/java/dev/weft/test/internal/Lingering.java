package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.Arrays;
import java.util.random.RandomGenerator;

/**
 * A random walk in which a task sometimes lingers before a plain access while the others catch up. A data race shows
 * only if a second task gets to the location in that time.
 */
final class Lingering implements Strategy {
    // It is fair in the end: tasks are passed over in only so many choices of a run, since others may spin on them.
    // When all tasks linger, the last to have stopped goes on, so that the first stays while the rest run to their end.
    private static final int[] PATIENCES = {100, 1_000, 10_000};
    private static final int[] RARITIES = {2, 8, 32};

    private final RandomGenerator random;
    private final NextSteps steps;
    private int[] stops = new int[0]; // by task id: which stop of the run it lingers in, or zero
    private int stopsMade;
    private int patience;
    private int rarity; // zero until the first plain access

    Lingering(RandomGenerator random, NextSteps steps) {
        this.random = random;
        this.steps = steps;
    }

    @Override
    public void approaching(long task, Access next) {
        int id = Math.toIntExact(task);
        if (id < stops.length) stops[id] = 0;
        if (!next.plain() || Integer.bitCount(steps.visits(task)) != 1) return;
        if (rarity == 0) {
            rarity = RARITIES[random.nextInt(RARITIES.length)];
            patience = PATIENCES[random.nextInt(PATIENCES.length)];
        }
        if (random.nextInt(rarity) != 0) return;
        if (id >= stops.length) stops = Arrays.copyOf(stops, 2 * id);
        stops[id] = ++stopsMade;
    }

    @Override
    public int choose(Choice choice, long index) {
        int count = choice.count();
        if (patience == 0 || choice.kind() == Choice.Kind.CASE) return random.nextInt(count);
        int free = 0;
        int latest = 0;
        for (int pick = 0; pick < count; pick++) {
            int stop = stopOf(choice.candidate(pick));
            if (stop == 0) free++;
            else if (stop > stopOf(choice.candidate(latest))) latest = pick;
        }
        if (free < count) patience--;
        if (free == 0) return latest;
        int pick = -1;
        for (int left = random.nextInt(free); left >= 0; ) {
            if (stopOf(choice.candidate(++pick)) == 0) left--;
        }
        return pick;
    }

    private int stopOf(long task) {
        return task < stops.length ? stops[(int) task] : 0;
    }
}
