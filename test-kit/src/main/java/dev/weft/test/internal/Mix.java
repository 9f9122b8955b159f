package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The default search: first in, first out for run 1, and then a random walk and PCT at depths 1 to 3 in turn. */
public final class Mix implements Strategy {
    // A token may name a run by its seed and number, so a change to what any of these strategies picks needs a new
    // version of the token.
    private static final int DEEPEST = 3;

    private final Strategy opening;
    private final Strategy fair;
    private final RandomGenerator random;
    private final int run;
    private @Nullable Splits splits;

    /** Makes the strategy of one run. Runs are numbered from 1. */
    public Mix(long seed, int run) {
        this.random = source(seed, run);
        this.run = run;
        int depth = (run - 2) % (DEEPEST + 1);
        this.fair = new RandomWalk(random);
        if (run == 1) this.opening = new Fifo(random);
        else this.opening = depth == 0 ? fair : new Pct(random, depth);
    }

    /** Returns the program's own random numbers, which do not depend on how many the strategy draws. */
    public static RandomGenerator randomOfProgram(long seed, int run) {
        return source(seed, run).split();
    }

    private static SplittableRandom source(long seed, int run) {
        // Scrambled, so that neighbouring seeds share no runs.
        return new SplittableRandom(new SplittableRandom(seed).nextLong() + run);
    }

    @Override
    public int choose(Choice choice, long index) {
        if (choice.isSplit()) return split(choice.count());
        return index < FAIR_FROM ? opening.choose(choice, index) : fair.choose(choice, index);
    }

    /** Nothing is drawn before the first read, so a program with no socket keeps the schedules of its seed. */
    private int split(int bytes) {
        if (run == 1) return 0;
        if (splits == null) splits = new Splits(random);
        return splits.pick(bytes);
    }
}
