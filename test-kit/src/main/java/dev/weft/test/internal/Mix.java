package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The default search: first in, first out for run 1, and then strategies with different blind spots in turn. */
final class Mix implements Strategy {
    // A token may name a run by its seed and number, so a change to what any of these strategies picks needs a new
    // version of the token.
    // A run's opening may starve a task, so it ends before a spin loop can reach the step limit. Only the choices of a
    // task that repeats itself count towards that end, or a hundred tasks would use the opening up by starting.
    // In every other cycle the body keeps its turn until it first waits, so that the tasks that it starts set out
    // together. Otherwise the first of many would nearly always be done before the last exists.
    private static final int CYCLE = 8;
    private static final int LONGEST_OPENING = 10 * FAIR_FROM;

    private final NextSteps steps = new NextSteps();
    private final Strategy opening;
    private final Strategy fair;
    private final RandomGenerator random;
    private final int run;
    private @Nullable Splits splits;
    private boolean settingUp;
    private int repeats;

    /** Makes the strategy of one run. Runs are numbered from 1. */
    Mix(RandomGenerator random, int run) {
        this.random = random;
        this.run = run;
        this.fair = new Lingering(random, steps);
        this.opening = run == 1 ? new Fifo(random) : openingOf((run - 2) % CYCLE);
        this.settingUp = run > 1 && (run - 2) / CYCLE % 2 == 1;
    }

    private Strategy openingOf(int turn) {
        return switch (turn) {
            case 0 -> fair;
            case 1, 5 -> new PartialOrders(random, steps);
            case 2, 6 -> new SitePriorities(random, steps);
            case 3 -> new Pct(random, 2);
            case 4 -> new Pct(random, 1);
            default -> new Pct(random, 3);
        };
    }

    @Override
    public int choose(Choice choice, long index) {
        if (choice.isSplit()) return split(choice.count());
        if (repeats >= FAIR_FROM || index >= LONGEST_OPENING) return fair.choose(choice, index);
        if (steps.visits(choice.task()) > 1) repeats++;
        settingUp &= choice.kind() == Choice.Kind.SWITCH || choice.kind() == Choice.Kind.CASE;
        if (settingUp && choice.kind() == Choice.Kind.SWITCH) return 0;
        return opening.choose(choice, index);
    }

    private int split(int bytes) {
        if (run == 1) return 0;
        if (splits == null) splits = new Splits(random);
        return splits.pick(bytes);
    }

    @Override
    public void spawned(long task, int code) {
        steps.spawned(task, code);
    }

    @Override
    public void approaching(long task, Access next) {
        steps.approaching(task, next);
        fair.approaching(task, next);
    }
}
