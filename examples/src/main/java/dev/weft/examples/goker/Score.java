package dev.weft.examples.goker;

import dev.weft.DeadlockException;
import dev.weft.test.ExplorationFailure;
import dev.weft.test.TaskLeakException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What the searches of one bug and its twin came to.
 *
 * @param findings the bug's failures, at most one for each seed
 * @param falseAlarms the twin's failures
 */
record Score(Bug bug, int seeds, List<ExplorationFailure> findings, List<ExplorationFailure> falseAlarms) {
    private static final String COLUMNS = "%-17s %-19s %-15s %7s %10s %9s  %s";
    static final String HEADING =
            COLUMNS.formatted("bug", "kind", "found as", "seeds", "median run", "worst run", "twin");

    static Score of(Bug bug, Search search, long firstSeed, int seeds) {
        var findings = new ArrayList<ExplorationFailure>();
        var falseAlarms = new ArrayList<ExplorationFailure>();
        for (int i = 0; i < seeds; i++) {
            search.failureOf(bug::runBroken, firstSeed + i).ifPresent(findings::add);
            search.failureOf(bug::runFixed, firstSeed + i).ifPresent(falseAlarms::add);
        }
        return new Score(bug, seeds, findings, falseAlarms);
    }

    /** Any failure but a deadlock or a leak is a fault in the port, and does not count. */
    boolean foundOnEverySeed() {
        return findings.size() == seeds && findings.stream().allMatch(Score::isBlocking);
    }

    boolean twinPassed() {
        return falseAlarms.isEmpty();
    }

    String row() {
        int[] runs =
                findings.stream().mapToInt(ExplorationFailure::run).sorted().toArray();
        boolean missed = runs.length == 0;
        return COLUMNS.formatted(
                bug.name(),
                bug.kind(),
                missed ? "MISSED" : symptoms(findings),
                runs.length + "/" + seeds,
                missed ? "-" : runs[runs.length / 2],
                missed ? "-" : runs[runs.length - 1],
                twinPassed() ? "passes" : "FAILS: " + symptoms(falseAlarms));
    }

    private static boolean isBlocking(ExplorationFailure failure) {
        return failure.getCause() instanceof DeadlockException || failure.getCause() instanceof TaskLeakException;
    }

    private static String symptoms(List<ExplorationFailure> failures) {
        return failures.stream().map(Score::symptom).distinct().sorted().collect(Collectors.joining(", "));
    }

    private static String symptom(ExplorationFailure failure) {
        if (!isBlocking(failure)) return "ERROR";
        return failure.getCause() instanceof DeadlockException ? "deadlock" : "leak";
    }
}
