package dev.weft.internal.launch;

import dev.weft.Backend;
import dev.weft.internal.config.Settings;
import dev.weft.internal.deadlock.DeadlockProof;
import dev.weft.internal.deadlock.Outsiders;
import dev.weft.internal.engine.CarrierEngine;
import dev.weft.internal.engine.ThreadEngine;
import dev.weft.internal.hooks.Observer;
import dev.weft.internal.loop.HostedLoop;
import dev.weft.internal.loop.RunLoop;
import dev.weft.internal.recording.Tracer;
import dev.weft.internal.snapshot.FactoryThreads;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.Judge;
import dev.weft.internal.task.Lifecycle;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.SchedulerCore.Backing;
import dev.weft.internal.task.SchedulerCore.Mode;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.threads.ThreadDispatcher;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.time.TimeSource;
import dev.weft.internal.util.MemoryReserve;
import dev.weft.internal.watchdog.SchedulerWatch;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Assembles a scheduler from its parts and starts it. This is the one place that knows them all. */
public final class Launcher implements SchedulerCore.Parts {
    private @Nullable Tracer tracer;
    private @Nullable Outsiders outsiders;
    private boolean threadsHideTasks;

    private Launcher() {}

    /** Checks the settings and the JVM, and returns a scheduler whose thread is running. */
    public static SchedulerCore launch(Settings settings, Mode mode) {
        Backend backend = settings.chosenBackend();
        refuseContradictions(settings, mode, backend);
        TimeSource clock = settings.clock() instanceof InstantSource host
                ? new TimeSource.Manual(host.instant())
                : TimeSource.REAL;
        var scheduler = new SchedulerCore(settings, mode, backend, clock, new Launcher());
        MemoryReserve.replenish();
        scheduler.lifecycle.start();
        if (Carrier.taskOfCaller() instanceof TaskState starter)
            starter.core().dispatcher.launched(scheduler);
        return scheduler;
    }

    private static void refuseContradictions(Settings settings, Mode mode, Backend backend) {
        if (settings.threadFactory() != null && backend != Backend.THREADS) {
            throw new IllegalStateException("A threadFactory is for the threads backend, not for "
                    + backend.name().toLowerCase(Locale.ROOT) + ". Remove it, or use backend(Backend.THREADS).");
        }
        if (settings.decorator() != null && Backends.sharesThread(backend)) {
            throw new IllegalStateException(
                    "decorate and inheritMdc need each task to have its own thread-locals, and on"
                            + " the continuation backend all tasks share the carrier's. Use the virtual or the threads backend.");
        }
        if (settings.clock() != null && mode != Mode.HOSTED) {
            throw new IllegalStateException(
                    "A clock is read at each pump, so it needs hosted(). Remove it, or use that.");
        }
        if (mode == Mode.HOSTED && !Backends.takesTurns(backend)) {
            throw new IllegalStateException("A hosted scheduler runs only while it is pumped, and parallel tasks run by"
                    + " themselves. Use the virtual or the continuation backend, or start() instead of hosted().");
        }
    }

    @Override
    public @Nullable Observer observer(SchedulerCore scheduler) {
        if (!scheduler.settings.wantsTraceFile()) return null;
        tracer = new Tracer(scheduler, Backends.takesTurns(scheduler.backend));
        return tracer.observer();
    }

    @Override
    public Backing backing(SchedulerCore scheduler) {
        Settings settings = scheduler.settings;
        var carrier = new Carrier(scheduler.name(), settings.stackSize(), scheduler::work);
        if (!Backends.takesTurns(scheduler.backend)) {
            ThreadEngine engine = Backends.threadEngine(scheduler.backend, settings, carrier.getThreadGroup());
            threadsHideTasks = engine.hidesTasks();
            return Backing.of(new ThreadDispatcher(scheduler, carrier, engine));
        }
        CarrierEngine engine = Backends.carrierEngine(scheduler.backend);
        boolean hosted = scheduler.mode == Mode.HOSTED;
        return Backing.of(
                hosted ? new HostedLoop(scheduler, carrier, engine) : new RunLoop(scheduler, carrier, engine));
    }

    @Override
    public Judge judge(SchedulerCore scheduler, Judge.Idleness idleness) {
        outsiders = new Outsiders(scheduler);
        return new DeadlockProof(scheduler, idleness, outsiders);
    }

    /**
     * The tracer comes first, so that it sees the tasks before others act on them, and an unwritable file fails early.
     */
    @Override
    public List<Lifecycle.Listener> listeners(SchedulerCore scheduler) {
        var listeners = new ArrayList<Lifecycle.Listener>();
        if (tracer != null) listeners.add(tracer);
        CoarseClock.catchUp();
        listeners.add(new SchedulerWatch(scheduler, Objects.requireNonNull(outsiders)));
        if (threadsHideTasks) listeners.add(new FactoryThreads(scheduler));
        listeners.add(new ExitHook(scheduler));
        return listeners;
    }

    /** See {@link dev.weft.Scheduler#pump}. */
    public static boolean pump(SchedulerCore scheduler, Duration budget) {
        Objects.requireNonNull(budget, "the budget is null: pass how long the tasks may run");
        if (!(scheduler.dispatcher instanceof HostedLoop loop)) {
            throw new IllegalStateException(scheduler + " runs by itself. To pump it, build it with hosted().");
        }
        if (Waiter.ofCaller().scheduler == scheduler) {
            throw new IllegalStateException(scheduler + " was pumped by its own task. Use Weft.yieldNow() there.");
        }
        if (scheduler.lifecycle.isFinished()) {
            throw new IllegalStateException(
                    scheduler.whyClosed() + " and cannot be pumped. Start a new one.", scheduler.failures.first());
        }
        boolean workLeft = loop.pump(budget);
        scheduler.lifecycle.throwIfDeadlocked();
        return workLeft;
    }
}
