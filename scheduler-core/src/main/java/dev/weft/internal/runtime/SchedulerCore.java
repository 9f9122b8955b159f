package dev.weft.internal.runtime;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.diagnostics.Counters;
import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.engine.CarrierEngine;
import dev.weft.internal.engine.ContinuationEngine;
import dev.weft.internal.engine.OwnThread;
import dev.weft.internal.engine.ThreadEngine;
import dev.weft.internal.engine.VirtualEngine;
import dev.weft.internal.hooks.Observer;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.TaskOwner;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One scheduler: its parts, and the ways in. */
public final class SchedulerCore {
    /** A switch copies frames through the carrier's stack, and overflows long before a recursion would fill it. */
    static final long CARRIER_STACK_SIZE = 16L << 20;

    private static final Operation GO = Operation.immediate("go");
    private static final Operation CLOSE = Operation.uncancellable("close");
    private static final AtomicLong IDS = new AtomicLong();

    /** What decides when a scheduler works and when it ends. */
    enum Mode {
        /** It ends with its main task. */
        RUN,
        /** It works until it is closed. */
        STARTED,
        /** It works while it is pumped, until it is closed. */
        HOSTED,
        /** It is one run of a simulation, on a carrier that is there before and after it. */
        SIMULATED
    }

    final long id = IDS.incrementAndGet();
    final Settings settings;
    final Mode mode;
    final Backend backend;
    final TimeSource clock;
    final @Nullable Tracer tracer;
    final @Nullable Observer observer;
    final Failures failures = new Failures(this);
    final Shutdown shutdown = new Shutdown(this);
    final Liveness liveness = new Liveness(this);
    final Outsiders outsiders = new Outsiders(this);
    final Tally tally = new Tally();
    final ExitHook exitHook = new ExitHook(this);
    final Dispatcher dispatcher;
    final @Nullable Watch watch;
    private final Scheduler handle;

    /** Checks the settings and the JVM. Nothing runs until {@link #start}. */
    SchedulerCore(Settings given, Mode mode) {
        this.settings = given.copy();
        this.mode = mode;
        this.backend = settings.chosenBackend();
        refuseContradictions();
        this.clock = settings.clock == null ? TimeSource.REAL : new TimeSource.Manual(settings.clock.instant());
        this.tracer = Tracer.ifWanted(this);
        this.observer = tracer == null ? null : tracer.recorder;
        var group = new ThreadGroup(OwnThread.WEFT, name());
        long stackSize = settings.stackSize == 0 ? CARRIER_STACK_SIZE : settings.stackSize;
        var carrier = new Carrier(group, name(), stackSize, this::work);
        carrier.setContextClassLoader(Thread.currentThread().getContextClassLoader());
        if (backend == Backend.THREADS) {
            var engine = new ThreadEngine(group, settings.threadFactory, settings.stackSize);
            this.dispatcher = new ThreadDispatcher(this, carrier, engine);
        } else {
            CarrierEngine engine = backend == Backend.VIRTUAL ? new VirtualEngine() : new ContinuationEngine();
            this.dispatcher =
                    mode == Mode.HOSTED ? new HostedLoop(this, carrier, engine) : new RunLoop(this, carrier, engine);
        }
        this.handle = Handles.get().newScheduler(this);
        WatchClock.catchUp();
        this.watch = new Watch(this);
    }

    /** Makes the scheduler of a simulated run, which is never started: the run calls its loop. */
    SchedulerCore(Settings settings, SimulatedRun run) {
        this.settings = settings;
        this.mode = Mode.SIMULATED;
        this.backend = run.simulator.backend;
        this.clock = run.clock;
        this.tracer = Tracer.ifWanted(this);
        this.observer = tracer == null ? run.chooser : new ObserverPair(run.chooser, tracer.recorder);
        this.dispatcher = new SimulatedLoop(this, run);
        this.watch = null;
        this.handle = Handles.get().newScheduler(this);
    }

    private void refuseContradictions() {
        if (settings.threadFactory != null && backend != Backend.THREADS) {
            throw new IllegalStateException("A threadFactory is for the threads backend, not for "
                    + backend.name().toLowerCase(Locale.ROOT) + ". Remove it, or use backend(Backend.THREADS).");
        }
        if (settings.decorator != null && backend == Backend.CONTINUATION) {
            throw new IllegalStateException(
                    "decorate and inheritMdc need each task to have its own thread-locals, and on"
                            + " the continuation backend all tasks share the carrier's. Use the virtual or the threads backend.");
        }
        if (settings.clock != null && mode != Mode.HOSTED) {
            throw new IllegalStateException(
                    "A clock is read at each pump, so it needs hosted(). Remove it, or use that.");
        }
        if (mode == Mode.HOSTED && backend == Backend.THREADS) {
            throw new IllegalStateException("A hosted scheduler runs only while it is pumped, and OS threads run by"
                    + " themselves. Use the virtual or the continuation backend, or start() instead of hosted().");
        }
    }

    /** Returns a scheduler that takes work until it is closed, and runs it by itself or while pumped. */
    public static Scheduler open(Settings settings, boolean hosted) {
        var core = new SchedulerCore(settings, hosted ? Mode.HOSTED : Mode.STARTED);
        core.start();
        return core.handle;
    }

    void start() {
        if (tracer != null) tracer.claimFile();
        MemoryReserve.replenish();
        if (watch != null) watch.begin();
        try {
            dispatcher.carrier.start();
        } catch (RuntimeException | Error noThread) {
            if (watch != null) watch.end();
            if (tracer != null) tracer.finish();
            throw new IllegalStateException(
                    "Could not start the thread of " + this + ". Close schedulers that are no longer needed, lower"
                            + " stackSize, or raise the system's limit. The cause: " + noThread,
                    noThread);
        }
    }

    private void work() {
        try {
            dispatcher.run();
        } finally {
            shutdown.finish();
        }
    }

    /** Runs a step of the scheduler's own work, whose failure must end the run and not the thread. */
    void guarded(Runnable step) {
        try {
            step.run();
        } catch (Throwable e) {
            failures.endRun(e);
        }
    }

    /** Returns the public face of this scheduler. */
    public Scheduler handle() {
        return handle;
    }

    boolean isSimulated() {
        return mode == Mode.SIMULATED;
    }

    boolean hasMain() {
        return mode == Mode.RUN || mode == Mode.SIMULATED;
    }

    /** Spawns for any caller. Its own tasks may spawn until the end; others only while it is open. */
    public Task spawn(Waiter spawner, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        Objects.requireNonNull(body, "the task's body is null");
        spawner.pass(GO, null);
        if (spawner.scheduler != this && !shutdown.isOpen()) throw rejection();
        TaskState task = dispatcher.spawn(spawner, name, DecoratedWork.ofTask(settings.decorator, body), owner);
        if (task == null) throw rejection();
        return task.handle;
    }

    /** For an alarm, which has nobody to throw to. The body is decorated already. */
    void spawnUnlessStopping(Body<?> body) {
        if (!shutdown.isStopping()) guarded(() -> dispatcher.spawn(Waiter.ofCaller(), null, body, null));
    }

    RejectedExecutionException rejection() {
        return new RejectedExecutionException(
                whyClosed() + " and takes no more tasks. Start a new one.", failures.first());
    }

    private String whyClosed() {
        return this + (failures.first() == null ? " is closed" : " was shut down by a failure");
    }

    /** See {@link Scheduler#pump}. */
    public boolean pump(Duration budget) {
        Objects.requireNonNull(budget, "the budget is null: pass how long the tasks may run");
        if (!(dispatcher instanceof HostedLoop loop)) {
            throw new IllegalStateException(this + " runs by itself. To pump it, build it with hosted().");
        }
        if (Waiter.ofCaller().scheduler == this) {
            throw new IllegalStateException(this + " was pumped by its own task. Use Weft.yieldNow() there.");
        }
        if (shutdown.isFinished()) {
            throw new IllegalStateException(whyClosed() + " and cannot be pumped. Start a new one.", failures.first());
        }
        boolean workLeft = loop.pump(budget);
        shutdown.throwIfDeadlocked();
        return workLeft;
    }

    /** See {@link Scheduler#close}. */
    public void close() {
        shutdown.stop();
        // Its own task cannot wait for its own end.
        if (Waiter.ofCaller().scheduler == this) return;
        dispatcher.unleash();
        awaitEnd(() -> {});
    }

    /**
     * Waits for the end without holding up the caller's own carrier, and throws an unowned failure once. Cancelling a
     * task that waits here stops this scheduler, unless the task is cleaning up already.
     */
    void awaitEnd(Runnable onInterrupt) {
        Waiter caller = Waiter.ofCaller();
        if (caller.scheduler == null) {
            shutdown.await(onInterrupt);
        } else {
            try (Scope scope = Scope.openPlain()) {
                if (!caller.extras().cancellation.isTold()) scope.onCancel(shutdown::stop);
                if (caller.scheduler.isSimulated()) Waits.uncancellable(() -> shutdown.await(onInterrupt));
                else awaitEndInTask(caller);
            }
        }
        Throwable failure = hasMain() ? null : failures.take();
        if (failure != null) throw Waits.<RuntimeException>rethrow(failure);
    }

    /** On a thread of its own, since the cleanup that it waits for may need the blocking pool. */
    private void awaitEndInTask(Waiter caller) {
        caller.pass(CLOSE, null);
        Latch ended = Latch.external("Scheduler");
        Runnable watchGrace = () -> {
            try {
                shutdown.await(() -> {});
            } finally {
                ended.open();
            }
        };
        OwnThread.service("weft-closer", watchGrace).start();
        ended.await(caller, CLOSE, SchedulerClock.NEVER);
    }

    /** See {@link Scheduler#counters}. */
    public Counters counters() {
        return dispatcher.counters();
    }

    /** See {@link Scheduler#snapshot}. */
    public Snapshot snapshot() {
        return Snapshots.take(this);
    }

    String name() {
        return settings.name != null ? settings.name : "weft-" + id;
    }

    @Override
    public String toString() {
        return "Scheduler " + Text.quote(name());
    }
}
