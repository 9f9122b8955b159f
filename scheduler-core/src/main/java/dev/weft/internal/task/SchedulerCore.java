package dev.weft.internal.task;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.internal.config.DecoratedWork;
import dev.weft.internal.config.Settings;
import dev.weft.internal.hooks.Observer;
import dev.weft.internal.time.TimeSource;
import dev.weft.internal.util.Text;
import dev.weft.spi.Operation;
import dev.weft.spi.TaskOwner;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One scheduler: what it was set up with, its parts, and the spawning of its tasks. */
public final class SchedulerCore {
    private static final Operation GO = Operation.immediate("go");
    private static final AtomicLong IDS = new AtomicLong();

    /** What decides when a scheduler works and when it ends. */
    public enum Mode {
        /** It ends with its main task. */
        RUN,
        /** It works until it is closed. */
        STARTED,
        /** It works while it is pumped, until it is closed. */
        HOSTED,
        /** It is one run of a simulation, on a carrier that is there before and after it. */
        SIMULATED
    }

    /**
     * Makes a scheduler's parts, in this order. Each may use those made before it, and the scheduler's settings, mode,
     * backend and clock.
     */
    public interface Parts {
        @Nullable
        Observer observer(SchedulerCore scheduler);

        Backing backing(SchedulerCore scheduler);

        Judge judge(SchedulerCore scheduler, Judge.Idleness idleness);

        List<Lifecycle.Listener> listeners(SchedulerCore scheduler);
    }

    /** The one object that runs the tasks, through each of its three interfaces. */
    public record Backing(Dispatcher dispatcher, Census census, Judge.Idleness idleness) {
        public static <D extends Dispatcher & Census & Judge.Idleness> Backing of(D runner) {
            return new Backing(runner, runner, runner);
        }
    }

    public final long id = IDS.incrementAndGet();
    public final Settings settings;
    public final Mode mode;
    public final Backend backend;
    public final TimeSource clock;
    public final FailureRouter failures = new FailureRouter(this);
    public final Tally tally = new Tally();
    public final @Nullable Observer observer;
    public final Dispatcher dispatcher;
    public final Census census;
    public final Judge judge;
    public final Lifecycle lifecycle;
    private final AtomicReference<@Nullable Scheduler> handle = new AtomicReference<>();

    /** Nothing runs until its life cycle is started. */
    public SchedulerCore(Settings settings, Mode mode, Backend backend, TimeSource clock, Parts parts) {
        this.settings = settings;
        this.mode = mode;
        this.backend = backend;
        this.clock = clock;
        this.observer = parts.observer(this);
        Backing backing = parts.backing(this);
        this.dispatcher = backing.dispatcher();
        this.census = backing.census();
        this.judge = parts.judge(this, backing.idleness());
        this.lifecycle = new Lifecycle(this, parts.listeners(this));
    }

    /** Maven puts a modular project's test libraries on the class path, where the qualified exports do not reach. */
    public static void admitTestKit() {
        Module weft = SchedulerCore.class.getModule();
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        if (weft.isNamed()
                && !System.getProperty("java.class.path", "").isEmpty()
                && loader.getResource("dev/weft/test/Explorer.class") != null) {
            weft.addExports("dev.weft.internal.hooks", loader.getUnnamedModule());
            weft.addExports("dev.weft.internal.sim", loader.getUnnamedModule());
        }
    }

    /** On the scheduler's own thread: runs its tasks until they have all ended or been abandoned. */
    public void work() {
        try {
            dispatcher.run();
        } finally {
            lifecycle.finish();
        }
    }

    /** Runs a step of the scheduler's own work, whose failure must end the run and not the thread. */
    public void guarded(Runnable step) {
        try {
            step.run();
        } catch (Throwable e) {
            failures.endRun(e);
        }
    }

    /** Returns the public face of this scheduler, which is made at the first call. */
    public Scheduler handle(Function<SchedulerCore, Scheduler> maker) {
        if (handle.get() == null) handle.compareAndSet(null, maker.apply(this));
        return Objects.requireNonNull(handle.get());
    }

    public boolean isSimulated() {
        return mode == Mode.SIMULATED;
    }

    public boolean hasMain() {
        return mode == Mode.RUN || mode == Mode.SIMULATED;
    }

    /** Spawns for any caller. Its own tasks may spawn until the end; others only while it is open. */
    public Task spawn(Waiter spawner, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        Objects.requireNonNull(body, "the task's body is null");
        spawner.pass(GO, null);
        if (spawner.scheduler != this && !lifecycle.isOpen()) throw rejection();
        TaskState task = dispatcher.spawn(spawner, name, DecoratedWork.ofTask(settings.decorator(), body), owner);
        if (task == null) throw rejection();
        return task.handle;
    }

    /** Spawns for a deadline action, which has no caller to throw a rejection to. The body is decorated already. */
    public void spawnUnlessStopping(Body<?> body) {
        if (!lifecycle.isStopping()) guarded(() -> dispatcher.spawn(Waiter.ofCaller(), null, body, null));
    }

    public RejectedExecutionException rejection() {
        return new RejectedExecutionException(
                whyClosed() + " and takes no more tasks. Start a new one.", failures.first());
    }

    public String whyClosed() {
        return this + (failures.first() == null ? " is closed" : " was shut down by a failure");
    }

    public String name() {
        return settings.name() instanceof String given ? given : "weft-" + id;
    }

    @Override
    public String toString() {
        return "Scheduler " + Text.quote(name());
    }
}
