package dev.weft.internal.sim;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.internal.config.Settings;
import dev.weft.internal.engine.CarrierEngine;
import dev.weft.internal.jdk.Continuations;
import dev.weft.internal.jdk.UnmountedThreads;
import dev.weft.internal.jdk.VirtualThreads;
import dev.weft.internal.jdk.WaitTimers;
import dev.weft.internal.launch.Backends;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the simulated runs of one exploration share, so that each costs only a few small objects. */
public final class SimulationCarrier implements Simulator {
    static final Settings SETTINGS = Settings.named("simulation");

    final Backend backend;
    final Carrier carrier;
    final CarrierEngine engine;

    /** Written by the carrier alone. The watcher's racy read may lag, but not by seconds. */
    long progress;

    final Escapes escapes = new Escapes(this);
    final RealWork realWork = new RealWork(this);
    final RealThreads.Origin origin = new RealThreads.Origin();
    private volatile @Nullable SimulatedRun present;
    private int strandedThreads;

    private SimulationCarrier(Backend backend, Consumer<Simulator> work) {
        this.backend = backend;
        this.engine = Backends.carrierEngine(backend);
        this.carrier = new Carrier("weft-" + SETTINGS.name(), 0, () -> {
            RealThreads.watchDuring(origin, realWork, () -> work.accept(this));
        });
        if (backend == Backend.VIRTUAL) {
            UnmountedThreads.require();
            WaitTimers.offerTo(SimulatedLoop::takesTimer);
        }
        JdkHooks.prepare();
    }

    /** See {@link Simulator#start}. */
    public static Simulator start(Backend backend, Consumer<Simulator> work) {
        if (Waiter.ofCaller() instanceof TaskState task) {
            throw new IllegalStateException("explore was called inside " + task + ", and runs do not nest. Call it"
                    + " from the test's own thread; the body of a @WeftTest is being explored already.");
        }
        var simulator = new SimulationCarrier(backend, work);
        simulator.carrier.start();
        return simulator;
    }

    /** See {@link Simulator#defaultBackend}. */
    public static Backend defaultBackend() {
        Backend named = SETTINGS.chosenBackend();
        if (Backends.takesTurns(named)) return named;
        if (VirtualThreads.USABLE) return Backend.VIRTUAL;
        try {
            Continuations.require();
            return Backend.CONTINUATION;
        } catch (IllegalStateException _) {
            Module weft = SimulationCarrier.class.getModule();
            throw new IllegalStateException("A simulation runs on a single carrier, also on threads or parallel."
                    + " Start the tests' JVM with\n    --add-opens java.base/java.lang="
                    + (weft.isNamed() ? weft.getName() : "ALL-UNNAMED"));
        }
    }

    /** See {@link Simulator#settle}. */
    public static void settle() {
        Waiter caller = Waiter.ofCaller();
        if (!(caller instanceof CarrierTask task && task.loop instanceof SimulatedLoop loop)) {
            throw new IllegalStateException("settle was called by " + caller + ", which is not in a simulation. Call it"
                    + " inside Explorer.explore or a @WeftTest.");
        }
        loop.settle(task);
    }

    @Override
    public Ending run(Body<?> body, Rules rules, Chooser chooser, Detail detail, @Nullable Trace trace) {
        if (rules.jdk() == Jdk.THREADS && backend != Backend.VIRTUAL) {
            throw new IllegalStateException("jdkThreads() needs each task to have a thread of its own, and on the"
                    + " continuation backend all share one. Use backend(Backend.VIRTUAL) or -Dweft.backend=virtual, in a"
                    + " JVM with the agent." + chooser.howToLoadAgent());
        }
        RealThreads.catchFailures();
        var run = new SimulatedRun(this, rules, chooser, detail, trace);
        progress++;
        present = run;
        Ending ending;
        try {
            ending = run.run(body);
        } finally {
            present = null;
        }
        escapes.lookAtCommonPool();
        return ending.failure() == null && realWork.failureAfterRun() instanceof Throwable outside
                ? new Ending(outside, Trouble.INTERFERENCE, ending.bodyEnded(), ending.steps())
                : ending;
    }

    @Nullable
    SimulatedRun present() {
        return present;
    }

    @Override
    public List<String> escapes() {
        return escapes.phrases();
    }

    @Override
    public void escaped(String phrase) {
        escapes.note(phrase, () -> phrase);
    }

    void noteStrandedThread() {
        strandedThreads++;
    }

    @Override
    public int strandedThreads() {
        return strandedThreads;
    }

    @Override
    public long progress() {
        return present == null ? -System.nanoTime() : progress;
    }

    @Override
    public @Nullable Holdup holdup() {
        SimulatedRun run = present;
        return run == null ? null : run.loop.holdup();
    }

    @Override
    public void fail(Throwable failure) {
        SimulatedRun run = present;
        if (run != null) run.fail(Trouble.INTERFERENCE, failure);
    }

    @Override
    public void abandon() {
        SimulatedRun run = present;
        if (run != null) run.abandon();
        carrier.interrupt();
    }
}
