package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.random.RandomGenerator;

/** What a seed stands for in a token of version 1: first in, first out, then a random walk and PCT in turn. */
final class FirstMix implements Strategy {
    private static final int DEEPEST = 3;

    private final Strategy opening;
    private final Strategy fair;

    FirstMix(RandomGenerator random, int run) {
        int depth = (run - 2) % (DEEPEST + 1);
        this.fair = new RandomWalk(random);
        if (run == 1) this.opening = new Fifo(random);
        else this.opening = depth == 0 ? fair : new Pct(random, depth);
    }

    @Override
    public int choose(Choice choice, long index) {
        return index < FAIR_FROM ? opening.choose(choice, index) : fair.choose(choice, index);
    }
}
