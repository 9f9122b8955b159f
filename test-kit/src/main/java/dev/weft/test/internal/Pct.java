package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.Arrays;
import java.util.random.RandomGenerator;

/**
 * Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010): tasks get random
 * priorities, the highest runs, and at a few random points the running task drops below all others. It finds bugs that
 * need one task to fall far behind.
 */
final class Pct implements Strategy {
    // The points lie within a horizon that is drawn anew for each run. The length of earlier runs would not do, since
    // spin loops inflate it.
    private static final int SHORTEST_HORIZON = 8;
    private static final int HORIZONS = 6;
    private static final int UNDRAWN = 0;

    private final RandomGenerator random;
    private final int[] dropPoints;
    private int[] priorities = new int[8]; // by task id: positive as drawn, negative once dropped
    private int lowest;

    /** Aims at bugs that need {@code depth} events in a certain order. */
    Pct(RandomGenerator random, int depth) {
        this.random = random;
        this.dropPoints = new int[depth - 1];
        int horizon = SHORTEST_HORIZON << random.nextInt(HORIZONS);
        for (int i = 0; i < dropPoints.length; i++) dropPoints[i] = random.nextInt(horizon);
    }

    @Override
    public int choose(Choice choice, long index) {
        for (int point : dropPoints) {
            if (point == index) set(choice.task(), --lowest);
        }
        if (choice.kind() == Choice.Kind.CASE) return random.nextInt(choice.count());
        int best = 0;
        int highest = Integer.MIN_VALUE;
        for (int pick = 0, count = choice.count(); pick < count; pick++) {
            int priority = priorityOf(choice.candidate(pick));
            if (priority > highest) {
                highest = priority;
                best = pick;
            }
        }
        // Each deadline races on its own.
        if (choice.candidate(best) == Choice.CLOCK) set(Choice.CLOCK, UNDRAWN);
        return best;
    }

    private int priorityOf(long id) {
        if (id >= priorities.length || priorities[(int) id] == UNDRAWN) set(id, 1 + (random.nextInt() >>> 2));
        return priorities[(int) id];
    }

    private void set(long id, int priority) {
        if (id >= priorities.length) priorities = Arrays.copyOf(priorities, Math.toIntExact(2 * id));
        priorities[(int) id] = priority;
    }
}
