package dev.weft.test;

import dev.weft.Body;
import dev.weft.internal.sim.Simulator;
import dev.weft.internal.sim.Simulator.Detail;
import dev.weft.internal.sim.Simulator.Ending;
import dev.weft.internal.sim.Simulator.Trouble;
import dev.weft.internal.sim.Trace;
import dev.weft.test.internal.Token;
import dev.weft.test.internal.Token.Mode;
import dev.weft.test.internal.agent.Agent;
import dev.weft.test.internal.agent.Probes;
import dev.weft.test.internal.races.RaceRun;
import dev.weft.test.internal.races.RaceSearch;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Runs the body of one exploration, on the carrier, as often as the search and the shrinker ask. */
final class Runner {
    /** Ends the carrier's work, because the watcher has stopped it or a run was interfered with. */
    static final class Stopped extends RuntimeException {
        private static final long serialVersionUID = 1;

        Stopped(@Nullable Throwable interference) {
            super(null, interference, false, false);
        }
    }

    final Plan plan;
    private final Body<?> body;
    private final Runnable betweenRuns;
    private volatile @Nullable Simulator simulator;
    private @Nullable HeldMonitors monitors;
    private @Nullable RaceSearch races;
    private volatile boolean stopped;
    private volatile @Nullable Pilot pilot;
    private volatile @Nullable Finding firstFinding;

    Runner(Plan plan, Body<?> body, Runnable betweenRuns) {
        this.plan = plan;
        this.body = body;
        this.betweenRuns = betweenRuns;
    }

    void runOn(Simulator carrier) {
        simulator = carrier;
        monitors = new HeldMonitors(carrier);
    }

    Ending run(Pilot next, Detail detail) {
        return run(next, detail, null);
    }

    Ending run(Pilot next, Detail detail, @Nullable Trace trace) {
        if (pilot != null && !stopped) betweenRuns.run();
        if (stopped) throw new Stopped(null);
        pilot = next;
        next.checkSwitchesWith(Objects.requireNonNull(monitors));
        Ending ending =
                next.token.is(Mode.RACES) ? simulateWithRaces(next, detail, trace) : simulate(next, detail, trace);
        if (stopped || ending.trouble() == Trouble.INTERFERENCE) throw new Stopped(ending.failure());
        return ending;
    }

    private Ending simulate(Pilot next, Detail detail, @Nullable Trace trace) {
        return Objects.requireNonNull(simulator).run(body, plan.rulesOf(next.token), next, detail, trace);
    }

    private Ending simulateWithRaces(Pilot next, Detail detail, @Nullable Trace trace) {
        if (races == null) {
            races = new RaceSearch(Agent.coverage(), plan.ignoredRaces, Objects.requireNonNull(simulator)::escaped);
            races.ran(body.getClass());
        }
        RaceRun run = races.begin(next.token, next);
        next.probeWith(run);
        Probes.countRun(1);
        try {
            Ending ending = simulate(next, detail, trace);
            races.ended(run, ending.steps());
            return ending;
        } finally {
            Probes.countRun(-1);
        }
    }

    /** Forgets what the runs have taught {@code races()}, because those of another search follow. */
    void forgetScouting() {
        if (races != null) races.restart();
    }

    /** From any thread: returns what has escaped the runs so far. */
    List<String> escapes() {
        return simulator instanceof Simulator started ? started.escapes() : List.of();
    }

    /** Returns how many threads the runs have left on monitors, whose memory never comes back. */
    int strandedThreads() {
        return Objects.requireNonNull(simulator).strandedThreads();
    }

    /** From any thread: lets no further run begin. */
    void stop() {
        stopped = true;
    }

    boolean isStopped() {
        return stopped;
    }

    /** From any thread: returns the run that is under way, or was last. */
    Token present() {
        Pilot last = pilot;
        return last == null ? plan.run(1) : last.schedule();
    }

    /** Keeps a failure as it was first seen, in case the runs that should explain it get stuck. */
    void found(Finding finding) {
        firstFinding = finding;
    }

    @Nullable
    Finding firstFinding() {
        return firstFinding;
    }
}
