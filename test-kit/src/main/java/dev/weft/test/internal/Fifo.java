package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.random.RandomGenerator;

/** Keeps the ordinary run loop's order, and draws lots where that has none: among ready cases and equal deadlines. */
record Fifo(RandomGenerator random) implements Strategy {
    @Override
    public int choose(Choice choice, long index) {
        int tied = choice.tied();
        return tied == 1 ? 0 : random.nextInt(tied);
    }
}
