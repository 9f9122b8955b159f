package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.random.RandomGenerator;

/** Gives every candidate the same chance at every choice. It finds bugs that need many switches close together. */
record RandomWalk(RandomGenerator random) implements Strategy {
    @Override
    public int choose(Choice choice, long index) {
        return random.nextInt(choice.count());
    }
}
