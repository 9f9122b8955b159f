package dev.weft.test.internal;

import dev.weft.internal.sim.Choice;
import dev.weft.test.internal.Scripted.Departure;
import java.util.ArrayList;
import java.util.List;

/** Walks the tree of schedules depth first, leaving out those with too many forced picks. One serves all the runs. */
public final class Exhaustive implements Strategy {
    // Invariant: picks[0..fixed) is the path that the present run must follow, and beyond it every pick is 0.
    // A spin loop makes the tree endless, so it is cut where the usual picks turn fair.
    private final int mostForced;
    private final int[] picks = new int[FAIR_FROM];
    private final int[] allowed = new int[FAIR_FROM];
    private int fixed;
    private int depth;
    private int forced;
    private boolean cut;

    /** Starts at the schedule that always carries on. */
    public Exhaustive(int mostForced) {
        this.mostForced = mostForced;
    }

    @Override
    public int choose(Choice choice, long index) {
        int open = forced < mostForced ? choice.count() : choice.unforced();
        if (index >= FAIR_FROM) {
            cut |= open > 1;
            return Scripted.usualPick(choice, index);
        }
        // A pick is out of range only if the program does not repeat itself, which its steps will show.
        int pick = depth < fixed && picks[depth] < open ? picks[depth] : 0;
        picks[depth] = pick;
        allowed[depth++] = open;
        if (pick >= choice.unforced()) forced++;
        return pick;
    }

    /** After a run: moves on to the next schedule, or returns false if there is none. */
    public boolean advance() {
        fixed = depth;
        while (fixed > 0 && picks[fixed - 1] + 1 == allowed[fixed - 1]) fixed--;
        if (fixed == 0) return false;
        picks[fixed - 1]++;
        depth = 0;
        forced = 0;
        return true;
    }

    /** Returns whether some run was too long for all of its alternatives to be tried. */
    public boolean wasCut() {
        return cut;
    }

    /** After a run: returns its schedule. */
    public List<Departure> script() {
        var script = new ArrayList<Departure>();
        for (int i = 0; i < depth; i++) {
            if (picks[i] != 0) script.add(new Departure(i, picks[i]));
        }
        return script;
    }
}
