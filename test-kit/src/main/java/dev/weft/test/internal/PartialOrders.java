package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.Arrays;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Partial-order sampling (Yuan, Yang and Gu, 2018): each task's next step gets a random priority, the highest is taken,
 * and the steps that conflict with it draw again. A step can so stay behind any number of steps that have nothing to do
 * with it, which a random walk all but rules out.
 */
final class PartialOrders implements Strategy {
    private static final int UNDRAWN = 0;

    private final RandomGenerator random;
    private final NextSteps steps;
    private int[] priorities = new int[8]; // by task id
    private @Nullable Access taken;

    PartialOrders(RandomGenerator random, NextSteps steps) {
        this.random = random;
        this.steps = steps;
    }

    @Override
    public int choose(Choice choice, long index) {
        if (choice.kind() == Choice.Kind.CASE) return random.nextInt(choice.count());
        int best = 0;
        int highest = UNDRAWN;
        for (int pick = 0, count = choice.count(); pick < count; pick++) {
            int priority = priorityOf(Math.toIntExact(choice.candidate(pick)));
            if (priority > highest) {
                highest = priority;
                best = pick;
            }
        }
        int chosen = (int) choice.candidate(best);
        priorities[chosen] = UNDRAWN;
        taken = steps.of(chosen);
        return best;
    }

    private int priorityOf(int id) {
        if (id >= priorities.length) priorities = Arrays.copyOf(priorities, 2 * id);
        if (priorities[id] == UNDRAWN
                || (taken != null && steps.of(id) instanceof Access next && next.conflictsWith(taken))) {
            priorities[id] = 1 + (random.nextInt() >>> 2);
        }
        return priorities[id];
    }
}
