package dev.weft.test;

import dev.weft.internal.sim.Simulator.Detail;
import dev.weft.internal.sim.Simulator.Ending;
import dev.weft.test.internal.Exhaustive;
import dev.weft.test.internal.Guided;
import dev.weft.test.internal.Noted;
import dev.weft.test.internal.Noted.Move;
import dev.weft.test.internal.Reordered;
import dev.weft.test.internal.Strategy;
import dev.weft.test.internal.Token;
import java.util.ArrayList;
import java.util.List;

/** Looks for the schedule with the fewest forced switches that fails in the same way as a given one. */
final class Shrinker {
    // The effort is counted in runs and steps, so that one seed gives one result on any machine. Real time only stops
    // a body that is slow for other reasons.
    private static final int RUNS_PER_PHASE = 1_000;
    private static final long STEPS_PER_PHASE = 1_000_000;
    private static final long MOST_NANOS = 10_000_000_000L;

    /** Nothing unwinds a deadlock on the JVM's own monitors, so each rerun of one leaves its threads behind. */
    private static final int MOST_STRANDED_THREADS = 500;

    private final Runner runner;
    private final Token token;
    private final Symptom symptom;
    private final Steps log = new Steps();
    private final long start = System.nanoTime();
    private Noted best;
    private long bestSteps;
    private int runsLeft;
    private long stepsLeft;

    Shrinker(Runner runner, Token token, Symptom symptom, Noted original, long steps) {
        this.runner = runner;
        this.token = token;
        this.symptom = symptom;
        this.best = original;
        this.bestSteps = steps;
    }

    Noted shrink() {
        if (best.moves().isEmpty() || improvesWith(new Guided(List.of())) || symptom.isLimit()) return best;
        beginPhase();
        dropMoves();
        beginPhase();
        searchWithLessForce();
        beginPhase();
        do {
            dropMoves();
        } while (joinTurns());
        return best;
    }

    /** Returns the length of the simplest run. */
    long steps() {
        return bestSteps;
    }

    /** Tries to make one turn of each that was interrupted, and returns whether that ever helped. */
    private boolean joinTurns() {
        Noted before = best;
        for (int at = best.handovers().size() - 1;
                at >= 0 && mayGoOn();
                at = Math.min(at, best.handovers().size()) - 1) {
            if (best.handovers().get(at).interrupts() && !improvesWith(new Reordered(best, at, true))) {
                improvesWith(new Reordered(best, at, false));
            }
        }
        return best != before;
    }

    /** Leaves out ever smaller stretches of moves, until no single one can go. */
    private void dropMoves() {
        for (int stretch = Math.ceilDiv(best.moves().size(), 2); stretch > 0 && mayGoOn(); ) {
            boolean improved = false;
            for (int from = 0; from < best.moves().size() && mayGoOn(); ) {
                List<Move> rest = new ArrayList<>(best.moves());
                rest.subList(from, Math.min(from + stretch, rest.size())).clear();
                if (improvesWith(new Guided(rest))) improved = true;
                else from += stretch;
            }
            if (stretch > 1 || !improved) stretch /= 2;
        }
    }

    /** A schedule that can spare none of its moves may still have a simpler relative with other moves. */
    private void searchWithLessForce() {
        for (int forced = 0; forced < best.forced() && mayGoOn(); forced++) {
            var tree = new Exhaustive(forced);
            do {
                if (improvesWith(tree)) return;
            } while (tree.advance() && mayGoOn());
        }
    }

    private boolean improvesWith(Strategy strategy) {
        var trial = new Noted(strategy);
        Ending ending = runner.run(new Pilot(token, trial, log), Detail.KIND);
        runsLeft--;
        stepsLeft -= ending.steps();
        if (!trial.isComplete() || !trial.isSimplerThan(best) || !symptom.isShownBy(ending)) return false;
        best = trial;
        bestSteps = ending.steps();
        return true;
    }

    private void beginPhase() {
        runsLeft = RUNS_PER_PHASE;
        stepsLeft = STEPS_PER_PHASE;
    }

    private boolean mayGoOn() {
        return runsLeft > 0
                && stepsLeft > 0
                && runner.strandedThreads() < MOST_STRANDED_THREADS
                && System.nanoTime() - start < MOST_NANOS;
    }
}
