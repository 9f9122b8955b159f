package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Follows a written schedule: the usual pick at every choice, except where the script departs from it. */
public final class Scripted implements Strategy {
    /** The pick to make at the choice with this index. */
    public record Departure(long index, int pick) {}

    private final List<Departure> script;
    private int next;

    /** Takes departures in the order of their indexes. */
    public Scripted(List<Departure> script) {
        this.script = script;
    }

    /**
     * Returns the pick that a script leaves unsaid, which is to carry on. The loop's own order is fair to tasks, so all
     * that a long run adds is a chance for a select's later cases and for the clock.
     */
    public static int usualPick(Choice choice, long index) {
        if (index < FAIR_FROM) return 0;
        int last = choice.count() - 1;
        return switch (choice.kind()) {
            case CASE -> new SplittableRandom(index).nextInt(choice.unforced());
            case YIELD, NEXT ->
                choice.candidate(last) == Choice.CLOCK && new SplittableRandom(index).nextBoolean() ? last : 0;
            case SWITCH -> 0;
        };
    }

    @Override
    public int choose(Choice choice, long index) {
        if (next < script.size()) {
            Departure departure = script.get(next);
            // One that cannot be made stays next for good, and so the rest of the script is void.
            if (departure.index() == index && departure.pick() < choice.count()) {
                next++;
                return departure.pick();
            }
        }
        return usualPick(choice, index);
    }

    /** After the run: returns the first departure that it gave no occasion for, or null if it followed the script. */
    public @Nullable Departure missed() {
        return next < script.size() ? script.get(next) : null;
    }
}
