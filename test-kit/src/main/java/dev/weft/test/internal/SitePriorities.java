package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.random.RandomGenerator;

/**
 * Gives random priorities to places in the code instead of to tasks, so all the tasks that come to a low place wait
 * there together. Its chance of finding a bug does not fall as more tasks run the same code.
 */
final class SitePriorities implements Strategy {
    // Some runs tell a task's first visits to a site apart, since the sites of Weft's operations are only their names.
    // Each place also draws whether its oldest task goes first, its youngest, or any.
    private static final int UNDRAWN = 0;
    private static final int MOST_VISITS_TOLD_APART = 8;
    private static final int OLDEST = 0;
    private static final int YOUNGEST = 1;
    private static final int ORDERS = 4;

    private final RandomGenerator random;
    private final NextSteps steps;
    private final IntTable priorities = new IntTable();
    private final int visitsToldApart;
    private int clock;

    SitePriorities(RandomGenerator random, NextSteps steps) {
        this.random = random;
        this.steps = steps;
        this.visitsToldApart = random.nextInt(4) == 0 ? 1 : MOST_VISITS_TOLD_APART;
    }

    @Override
    public int choose(Choice choice, long index) {
        if (choice.kind() == Choice.Kind.CASE) return random.nextInt(choice.count());
        int best = 0;
        int highest = UNDRAWN;
        int tied = 0;
        for (int pick = 0, count = choice.count(); pick < count; pick++) {
            long task = choice.candidate(pick);
            int priority = priorityOf(task);
            if (priority > highest) {
                highest = priority;
                best = pick;
                tied = 1;
            } else if (priority == highest && goesFirst(priority, task, choice.candidate(best), ++tied)) {
                best = pick;
            }
        }
        // Each deadline races on its own.
        if (choice.candidate(best) == Choice.CLOCK) clock = UNDRAWN;
        return best;
    }

    private boolean goesFirst(int priority, long task, long rival, int tied) {
        return switch (priority % ORDERS) {
            case OLDEST -> task < rival;
            case YOUNGEST -> task > rival;
            default -> random.nextInt(tied) == 0;
        };
    }

    private int priorityOf(long task) {
        if (task == Choice.CLOCK) {
            if (clock == UNDRAWN) clock = draw();
            return clock;
        }
        int place = steps.place(task);
        int visit = Math.min(steps.visits(task), visitsToldApart);
        if (priorities.get(place, visit) == UNDRAWN) priorities.put(place, visit, draw());
        return priorities.get(place, visit);
    }

    private int draw() {
        return 1 + (random.nextInt() >>> 2);
    }
}
