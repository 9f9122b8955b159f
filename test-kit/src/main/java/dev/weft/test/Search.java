package dev.weft.test;

import dev.weft.internal.sim.Simulator.Detail;
import dev.weft.internal.sim.Simulator.Ending;
import dev.weft.internal.sim.Trace;
import dev.weft.test.internal.Exhaustive;
import dev.weft.test.internal.Noted;
import dev.weft.test.internal.Scripted;
import dev.weft.test.internal.Scripted.Departure;
import dev.weft.test.internal.Strategy;
import dev.weft.test.internal.Token;
import dev.weft.test.internal.races.RaceSearch;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The carrier's work in one exploration: it tries schedules until one fails, and then explains that one. */
final class Search {
    private static final int LONGEST_TOKEN = 200;

    /** Beyond this, a stack trace for each step would take longer than a story is worth. */
    private static final long MOST_STEPS_TOLD = 1_000_000;

    private static final String ADVICE_ON_REPEATING = "\n  Hint: make all state inside the body, and take time and"
            + " chance from Weft.now() and Weft.random().\n      Static fields, the test's own fields (a @Mock too), other"
            + " threads and the order of identity hash codes differ from run to run.";

    private static final String ADVICE_ON_STATE =
            "\n  Hint: state is carried from run to run, as in a static field or a"
                    + " field of the test, such as a @Mock, which is set up only once."
                    + "\n      Make it inside the body, or in a @BeforeEach method of a @WeftTest.";

    /** A search ends with exactly one of these. */
    record Result(@Nullable Exploration passed, @Nullable Finding failed) {}

    private final Runner runner;
    private final Plan plan;
    private final Consumer<String> warn;
    private Steps steps = new Steps();
    private Steps earlier = new Steps();

    Search(Runner runner, Consumer<String> warn) {
        this.runner = runner;
        this.plan = runner.plan;
        this.warn = warn;
    }

    Result run() {
        Token token = plan.replay;
        if (token != null) {
            Finding finding = replay(token);
            if (finding != null) return new Result(null, finding);
            if (!plan.replayIsOffered) return passed(1, false);
            warn.accept("-Dweft.replay=" + token + " shows no failure here, so the search runs as usual. The token is"
                    + " another test's, or the code has changed.");
            runner.forgetScouting();
        }
        return search();
    }

    private Result search() {
        Exhaustive tree = plan.isExhaustive() ? new Exhaustive(plan.preemptions) : null;
        boolean repeatsItself = true;
        for (int run = 1; ; run++) {
            Token token = plan.run(run);
            var pilot = new Pilot(token, tree != null ? tree : token.strategy(), nextSteps());
            Ending ending = runner.run(pilot, Detail.REPORT);
            if (ending.failure() != null) return new Result(null, explain(pilot.schedule(), ending));
            int difference = run > 1 && repeatsItself ? steps.firstDifference(earlier, tree != null) : -1;
            // What has escaped differs from run to run by its nature, and the result names it.
            if (difference >= 0 && runner.escapes().isEmpty()) {
                String fact = "the body is nondeterministic: under the same choices, "
                        + steps.describeDifference(earlier, difference);
                // A sample is still a sample, but a tree that changes while it is walked proves nothing.
                if (tree != null) {
                    return new Result(
                            null, new Finding(pilot.schedule(), new IllegalStateException(fact), ADVICE_ON_REPEATING));
                }
                warn.accept("in run " + run + ", " + fact + ". A failure may not replay.");
                repeatsItself = false;
            }
            if (tree != null && !tree.advance()) return passed(run, !tree.wasCut());
            if (run == plan.runs) return passed(run, false);
        }
    }

    private Result passed(int runs, boolean exhausted) {
        var exploration = new Exploration(runs, exhausted, runner.escapes());
        if (!runner.escapes().isEmpty()) warn.accept(exploration.toString());
        return new Result(exploration, null);
    }

    private Steps nextSteps() {
        Steps free = earlier;
        earlier = steps;
        steps = free;
        return free;
    }

    private @Nullable Finding replay(Token token) {
        for (int run = 1; run <= RaceSearch.scoutsOf(token); run++) {
            var scout = new Token(token.version(), token.modes(), token.seed(), run, null);
            runner.run(new Pilot(scout, scout.strategy(), nextSteps()), Detail.KIND);
        }
        Strategy strategy = token.strategy();
        var story = new Story(token, strategy, nextSteps(), 0);
        var trace = new Trace();
        Throwable failure = runner.run(story, Detail.SITES, trace).failure();
        skipIfAssumed(failure);
        if (strategy instanceof Scripted script && script.missed() instanceof Departure missed) {
            if (plan.replayIsOffered) return null;
            throw new IllegalStateException(
                    "The replay token " + token + " does not fit this body, which did not offer its pick at choice "
                            + (missed.index() + 1)
                            + ". The token is another test's, the code has changed, or the body is"
                            + " nondeterministic. Explore without it to get a new one.",
                    failure);
        }
        return failure == null ? null : new Finding(token, failure, "\n  The replayed schedule:" + story.tell(), trace);
    }

    private Finding explain(Token found, Ending ending) {
        Throwable failure = Objects.requireNonNull(ending.failure());
        skipIfAssumed(failure);
        runner.found(new Finding(found, failure, ""));
        var symptom = new Symptom(ending);
        var original = new Noted(found.strategy());
        Ending again = runner.run(new Pilot(found, original, nextSteps()), Detail.KIND);
        int difference = steps.firstDifference(earlier, true);
        if (difference >= 0) return unrepeatable(found, failure, steps.describeDifference(earlier, difference));
        if (!symptom.isShownBy(again)) return unrepeatable(found, failure, describeOtherEnd(again));

        if (found.run() > 1 && firstScheduleFailsNow()) {
            return new Finding(
                    found,
                    failure,
                    "\n  Schedule 1 passed at first and fails now, so this one is not shrunk and may not replay."
                            + ADVICE_ON_STATE);
        }
        String drift = symptom.isWordedAsIn(again)
                ? ""
                : "\n  The message changes when one schedule is rerun. At first it was: "
                        + FailureReport.describe(failure) + ADVICE_ON_STATE.replace("state is", "perhaps state is");

        var shrinker = new Shrinker(runner, found, symptom, original, again.steps());
        Noted simplest = shrinker.shrink();
        Token shrunk = found.withScript(simplest.script());
        long length = shrinker.steps();
        // What is told must be what the token replays, and a seed is the only short name of a long schedule.
        if (!simplest.isComplete() || (found.script() == null && isTooLong(shrunk))) {
            shrunk = found;
            simplest = original;
            length = again.steps();
        }
        if (length > MOST_STEPS_TOLD) {
            return new Finding(shrunk, failure, "\n  The schedule is too long to tell: " + Words.count(length, "step"));
        }
        var story = new Story(shrunk, shrunk.strategy(), nextSteps(), length);
        var trace = new Trace();
        Ending told = runner.run(story, Detail.SITES, trace);
        if (!symptom.isShownBy(told)) return unrepeatable(found, failure, describeOtherEnd(told));
        return new Finding(
                shrunk,
                Objects.requireNonNull(told.failure()),
                heading(original, simplest) + story.tell() + drift,
                trace);
    }

    /** What piles up from run to run fails every schedule alike, and so would pass for a failure that repeats. */
    private boolean firstScheduleFailsNow() {
        Token first = plan.isExhaustive() ? plan.run(1).withScript(List.of()) : plan.run(1);
        return runner.run(new Pilot(first, first.strategy(), nextSteps()), Detail.KIND)
                        .failure()
                != null;
    }

    private static void skipIfAssumed(@Nullable Throwable failure) {
        if (failure instanceof RuntimeException skip && isFailedAssumption(skip.getClass())) throw skip;
    }

    /** It skips the test, and is known by name because the kit needs no test framework. */
    private static boolean isFailedAssumption(@Nullable Class<?> type) {
        return type != null
                && (type.getName().equals("org.opentest4j.TestAbortedException")
                        || isFailedAssumption(type.getSuperclass()));
    }

    private static boolean isTooLong(Token token) {
        return Objects.requireNonNull(token.script()).size() > LONGEST_TOKEN
                || token.toString().length() > LONGEST_TOKEN;
    }

    private static String heading(Noted original, Noted simplest) {
        String forced = Words.count(original.forced(), "forced switch");
        return simplest.forced() < original.forced()
                ? "\n  Shrunk from " + forced + " to " + simplest.forced()
                        + "; the shrunk schedule was rerun and failed the same way:"
                : "\n  The schedule has " + forced + "; it was rerun and failed the same way:";
    }

    private static String describeOtherEnd(Ending ending) {
        Throwable other = ending.failure();
        String end = other == null ? "passed" : "threw " + other.getClass().getName() + Symptom.siteOf(other);
        return "its end differed: after step " + ending.steps() + " it " + end;
    }

    private static Finding unrepeatable(Token token, Throwable failure, String difference) {
        return new Finding(
                token,
                failure,
                "\n  The body is nondeterministic, so the schedule is not shrunk and may not replay. When it was rerun,\n      "
                        + difference + "." + ADVICE_ON_REPEATING);
    }
}
