package dev.weft.test.internal.races;

import dev.weft.test.internal.Token;
import dev.weft.test.internal.Token.Mode;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the runs of one exploration with {@code races()} share. It belongs to the carrier. */
public final class RaceSearch {
    // A run's choices depend on its token and on what runs 1 to SCOUTS of the same seed have shown. Those are ordinary
    // runs, so a replay in any JVM can repeat them first.
    private static final int SCOUTS = 8;

    /** What the agent knows of a class. */
    public interface Coverage {
        /** Returns whether the class may hold code under test, and lacks probes. */
        boolean isUnseen(Class<?> type);

        /** Returns why such a class has none, and what to do about that. */
        String whyUnseen(Class<?> type);
    }

    final Coverage coverage;
    final Set<Field> ignored;
    private final Consumer<String> escapes;
    private final Set<Class<?>> unseen = new HashSet<>();
    private Scouting scouting = new Scouting();
    private int scouted;
    private boolean toldOfLoop;

    /** Takes who is told of what the search could not cover. */
    public RaceSearch(Coverage coverage, Set<Field> ignored, Consumer<String> escapes) {
        this.coverage = coverage;
        this.ignored = ignored;
        this.escapes = escapes;
    }

    /** Returns how many runs of the token's search have to come before its own can be repeated. */
    public static int scoutsOf(Token token) {
        // A golden-ratio sequence picks the quarter that ignores the scouts, so it falls on every strategy alike.
        boolean trustsScouts = token.run() > SCOUTS && ((token.run() * 0x9E3779B9) >>> 30) != 0;
        return trustsScouts && token.is(Mode.RACES) && !token.is(Mode.EXHAUSTIVE) ? SCOUTS : 0;
    }

    /** Forgets what the runs so far have shown, because another search's runs follow. */
    public void restart() {
        scouting = new Scouting();
        scouted = 0;
    }

    /** Returns the state for the next run, which must be {@linkplain #ended ended}. */
    public RaceRun begin(Token token, RaceRun.Host host) {
        boolean exhaustive = token.is(Mode.EXHAUSTIVE);
        boolean scouts = !exhaustive && token.run() <= SCOUTS && token.run() == scouted + 1;
        if (scouts) scouted++;
        @Nullable Scouting known = scoutsOf(token) > 0 ? scouting : null;
        return new RaceRun(this, host, new Pace(exhaustive ? 0 : token.run()), scouts ? scouting : null, known);
    }

    /** Takes how many steps the run had. */
    public void ended(RaceRun run, long steps) {
        scouting.runEnded();
        if (steps > 0 && !run.sawProbe()) {
            escapes.accept("races() saw none of the code that ran, because the agent rewrote none of it. Name its"
                    + " packages after the agent's jar, as in -javaagent:test-kit.jar=com.acme");
        }
    }

    /** Notes that code of this class runs in the exploration. */
    public void ran(Class<?> type) {
        if (unseen.add(type) && coverage.isUnseen(type)) escapes.accept(coverage.whyUnseen(type));
    }

    void couldNotRead(String className, Throwable why) {
        escapes.accept("races() cannot see the fields of " + className + ", because of " + why
                + ". Put that class on the class path");
    }

    void skippedInLoop(Site site) {
        if (toldOfLoop) return;
        toldOfLoop = true;
        escapes.accept("races() offers a switch at only some passes of the loop at " + DataRace.where(site)
                + ". Make it at most "
                + Pace.STEADY_PASSES + " passes long");
    }
}
