package dev.weft.test;

import dev.weft.Backend;
import dev.weft.internal.sim.Simulator;
import dev.weft.internal.sim.Simulator.Rules;
import dev.weft.test.internal.Token;
import dev.weft.test.internal.Token.Mode;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** What the options and the system properties ask for. Each search gets a copy, which nobody changes. */
final class Plan implements Cloneable {
    static final long STEP_LIMIT = 100_000;
    private static final int SAMPLED_RUNS = 1_000;
    private static final int MOST_EXHAUSTIVE_RUNS = 1_000_000;

    /** One for the whole JVM, so that one number repeats a whole suite. */
    private static final long RANDOM_SEED = ThreadLocalRandom.current().nextLong(1_000_000_000);

    /** Zero for the default. */
    int runs;

    long seed = 1;
    int preemptions;

    /** What a search's tokens hold. A run takes these from its own token, which may be another search's. */
    Set<Mode> modes = EnumSet.noneOf(Mode.class);

    /** They change a run's verdict and not its schedule, so no token holds them. */
    Set<Field> ignoredRaces = new HashSet<>();

    boolean allowLeftovers;
    long stepLimit = STEP_LIMIT;
    long timeLimitNanos = Long.MAX_VALUE;
    long stallLimitNanos = 5_000_000_000L;
    long firstLogNanos = 5_000_000_000L;

    @Nullable
    Backend backend;

    @Nullable
    Path timelines;

    @Nullable
    Token replay;

    /** A token from the command line reaches every search in the JVM, and may be meant for another. */
    boolean replayIsOffered;

    /** The runs that the test itself asks for, which are all that a seed alone would repeat. */
    int runsInCode;

    /** The test as Surefire selects it, if the caller's stack would not tell. */
    @Nullable
    String test;

    /** What the calling thread does between two runs. */
    @Nullable
    Runnable reset;

    boolean isExhaustive() {
        return modes.contains(Mode.EXHAUSTIVE);
    }

    Rules rulesOf(Token token) {
        return new Rules(
                token.is(Mode.PREEMPTIVE),
                token.is(Mode.EAGER_TIMERS),
                token.jdk(),
                allowLeftovers,
                stepLimit,
                timeLimitNanos);
    }

    /** Returns a run of the search, with no script. */
    Token run(int number) {
        return new Token(Token.LATEST, modes, seed, number, null);
    }

    Plan withSystemProperties() {
        Plan plan = copy();
        plan.runsInCode = runs != 0 ? runs : isExhaustive() ? MOST_EXHAUSTIVE_RUNS : SAMPLED_RUNS;
        plan.runs = plan.runsInCode;
        if (property("weft.runs") instanceof String text) {
            // A number meant to widen the samples must not cut an exhaustive search short.
            plan.runs = Math.max(parseRuns(text), isExhaustive() ? plan.runsInCode : 1);
        }
        if (property("weft.seed") instanceof String text) plan.seed = parseSeed(text);
        if (replay == null && property("weft.replay") instanceof String text) {
            plan.replay = Token.parse(text);
            plan.replayIsOffered = true;
        }
        if (timelines == null && property("weft.timelines") instanceof String text) plan.timelines = Path.of(text);
        return plan;
    }

    /** A blank value counts as none, since that is what a build script passes on for an unset variable. */
    private static @Nullable String property(String name) {
        String value = System.getProperty(name, "").strip();
        return value.isEmpty() ? null : value;
    }

    private static int parseRuns(String text) {
        if (text.matches("0*[1-9][0-9]{0,8}")) return Integer.parseInt(text);
        throw new IllegalArgumentException(
                "-Dweft.runs must be a number from 1 to 999999999, not " + Simulator.quote(text) + ".");
    }

    private static long parseSeed(String text) {
        if (text.equalsIgnoreCase("random")) return RANDOM_SEED;
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException _) {
            throw new IllegalArgumentException(
                    "-Dweft.seed must be a whole number of 64 bits, or random, not " + Simulator.quote(text) + ".");
        }
    }

    private Plan copy() {
        try {
            Plan plan = (Plan) super.clone();
            plan.modes = EnumSet.copyOf(modes);
            plan.ignoredRaces = Set.copyOf(ignoredRaces);
            return plan;
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
