package dev.weft;

import dev.weft.diagnostics.Counters;
import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.config.DecoratedWork;
import dev.weft.internal.config.MdcInheritance;
import dev.weft.internal.config.Settings;
import dev.weft.internal.jobs.ExecutorView;
import dev.weft.internal.jobs.Submission;
import dev.weft.internal.launch.Launcher;
import dev.weft.internal.launch.MainRun;
import dev.weft.internal.launch.Termination;
import dev.weft.internal.snapshot.Snapshots;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.trace.TraceFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks: for one {@linkplain Builder#run run}, {@linkplain Builder#start by itself} inside a service, or while a
 * {@linkplain Builder#hosted host} pumps it. Its methods work from any task or thread. Its threads are daemons.
 */
public final class Scheduler implements Executor, AutoCloseable {
    static {
        SchedulerCore.admitTestKit();
    }

    private final SchedulerCore core;
    private final ExecutorService executorView;

    private Scheduler(SchedulerCore core) {
        this.core = core;
        this.executorView = new ExecutorView(core);
    }

    private static Scheduler of(SchedulerCore core) {
        return core.handle(Scheduler::new);
    }

    /** Returns a builder with the default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Returns the calling task's scheduler.
     *
     * @throws IllegalStateException outside a task
     */
    public static Scheduler current() {
        return of(TaskState.ofCaller("Scheduler.current").core());
    }

    /**
     * Spawns a task. Never switches. Its failure goes to {@link Builder#onFailure}, or else shuts the scheduler down.
     *
     * @throws java.util.concurrent.RejectedExecutionException once it is shutting down, unless its own task calls
     */
    public Task go(Body<?> body) {
        return core.spawn(Waiter.ofCaller(), null, body, null);
    }

    /** Like {@link #go(Body)}, with a name for reports. */
    public Task go(String name, Body<?> body) {
        return core.spawn(Waiter.ofCaller(), Weft.requireName(name), body, null);
    }

    /** Like {@link #go(Body)}. */
    @Override
    public void execute(Runnable job) {
        go(Objects.requireNonNull(job, "the job is null")::run);
    }

    /**
     * Like {@link #go(Body)}, but the result or failure goes to the returned future. The future's {@code
     * cancel(true)} cancels the task, and its {@code cancel(false)} only keeps one that has not begun from running. A task
     * that ends by cancellation cancels the future. A failure that comes after the future was cancelled or timed out goes
     * to {@link Builder#onFailure}, or else is logged. In a task, wait for the future with {@link Weft#await}.
     */
    public <T extends @Nullable Object> CompletableFuture<T> submit(ValueBody<T, ?> body) {
        return Submission.submit(core, body);
    }

    /**
     * Runs a hosted scheduler's tasks while the caller waits, until none is ready or the budget of real time is spent.
     * The budget is checked between turns, and a ready task gets one turn however small it is. What the caller and the
     * tasks wrote is visible to the other afterwards. It cannot be cancelled, and the caller keeps its interrupt flag.
     * For a task of another scheduler it is a wait in the JDK.
     *
     * @return true if tasks are still ready
     * @throws IllegalStateException if the scheduler is not hosted, is being pumped already, or has ended
     * @throws DeadlockException if a task can never give up the carrier
     */
    public boolean pump(Duration budget) {
        return Launcher.pump(core, budget);
    }

    /**
     * Returns this scheduler as an ExecutorService that runs each job as a task. Its {@code shutdown} and {@code close}
     * let the scheduler's tasks finish, and its {@code shutdownNow} cancels them; each ends the scheduler itself.
     * One of the scheduler's own tasks waits only for the other jobs. In all else it is like {@link Weft#newExecutor}.
     */
    public ExecutorService asExecutorService() {
        return executorView;
    }

    /**
     * Returns the counts as they are now, for metrics. It pauses no task and never switches, so while tasks run the
     * counts may be from slightly different moments. It works also after the end.
     */
    public Counters counters() {
        return core.census.counters();
    }

    /**
     * Returns each task's state, wait and stack, the cycles among them, and the counters. It works also while a task
     * keeps the carrier, and after the end. It is no switch point, and it holds up a single carrier for some
     * microseconds a task. Parallel tasks run on, so each is seen at a slightly different moment.
     */
    public Snapshot snapshot() {
        return Snapshots.take(core);
    }

    /** Returns a {@link #snapshot} as text, with tasks that do the same thing described once. */
    public String dump() {
        return snapshot().toText();
    }

    /**
     * Cancels all tasks, waits for them to unwind, and throws the failure that nobody owned, if there was one. May
     * switch, and cannot be cancelled. In one of its own tasks it only cancels. Closing again does nothing.
     *
     * @throws IllegalStateException if tasks outlast the {@linkplain Builder#shutdownGrace grace period}, or if a wait
     *     that ignores cancellation was stuck and had to be aborted
     */
    @Override
    public void close() {
        Termination.close(core);
    }

    @Override
    public String toString() {
        return core.toString();
    }

    /** Settings for schedulers. One builder can make many, but is not safe to change from several threads. */
    public static final class Builder {
        private @Nullable String name;
        private @Nullable Backend backend;
        private @Nullable ThreadFactory threadFactory;
        private @Nullable InstantSource clock;
        private @Nullable BiConsumer<Task, Throwable> onFailure;
        private @Nullable UnaryOperator<Runnable> decorator;
        private boolean failOnSuspicion;
        private Duration shutdownGrace = Settings.DEFAULT_GRACE;
        private @Nullable Duration suspicionThreshold;
        private @Nullable Duration stallThreshold;
        private @Nullable Duration longParkThreshold;
        private @Nullable Path traceFile;
        private int traceEvents;
        private long stackSize;

        private Builder() {}

        /** Names the scheduler and its carrier thread. */
        public Builder name(String name) {
            this.name = Weft.requireName(name);
            return this;
        }

        /** Chooses the backend, overriding {@code -Dweft.backend}. */
        public Builder backend(Backend backend) {
            this.backend = Objects.requireNonNull(backend, "the backend is null: leave it out for the default");
            return this;
        }

        /** Makes each task's thread with this factory. It implies {@link Backend#THREADS}. */
        public Builder threadFactory(ThreadFactory factory) {
            this.threadFactory = Objects.requireNonNull(factory, "the factory is null: leave it out for none");
            return this;
        }

        /** Gives a hosted scheduler its host's time, read at each pump. While it stands or goes back, time stands. */
        public Builder clock(InstantSource clock) {
            this.clock = Objects.requireNonNull(clock, "the clock is null: leave it out for real time");
            return this;
        }

        /**
         * Takes the failures that would otherwise end the scheduler or, for a job, be logged; but not main's. The
         * handler runs in the failed task. If it throws, the scheduler ends with both exceptions.
         */
        public Builder onFailure(BiConsumer<Task, Throwable> handler) {
            this.onFailure = Objects.requireNonNull(handler, "the handler is null: leave it out for none");
            return this;
        }

        /**
         * Wraps each piece of work, so that a trace or a security context can follow it. The decorator is called once,
         * in the spawner, for main and for every other task, job, and body of {@code blocking} or {@code abandonable}.
         * For an {@code afterFunc} it is called whenever the timer is set. If it throws, so does the spawning call.
         * Several decorators nest, with the first outermost. Not for {@link Backend#CONTINUATION}.
         *
         * <p>The wrapper must run the work once, on its own thread; if it does not, or throws, the work fails with an
         * IllegalStateException. What the work throws passes through the wrapper, checked or not, and stays the work's
         * outcome even if the wrapper catches it.
         */
        public Builder decorate(UnaryOperator<Runnable> decorator) {
            Objects.requireNonNull(decorator, "the decorator is null: leave it out for none");
            this.decorator = this.decorator == null ? decorator : DecoratedWork.nest(this.decorator, decorator);
            return this;
        }

        /** Starts each piece of work with a copy of its spawner's SLF4J MDC. It is a {@linkplain #decorate decorator}. */
        public Builder inheritMdc() {
            return decorate(MdcInheritance::wrap);
        }

        /**
         * Ends the scheduler with a {@link DeadlockException} when a deadlock is only suspected, instead of logging. It
         * overrides {@code -Dweft.suspicion}, which is {@code log}, {@code fail} or {@code off} for the whole JVM.
         */
        public Builder failOnSuspicion() {
            this.failOnSuspicion = true;
            return this;
        }

        /**
         * Sets how long a lock cycle, or a sleep of all tasks, lasts before the watchdog suspects a deadlock. It overrides
         * {@code -Dweft.suspicion.millis}, and the default of one second.
         */
        public Builder suspicionThreshold(Duration time) {
            this.suspicionThreshold = requirePositive(time, "suspicion threshold");
            return this;
        }

        /**
         * Sets how long one task may keep others from the carrier before the watchdog logs it. It overrides
         * {@code -Dweft.stall.millis}, and the default of one second.
         */
        public Builder stallThreshold(Duration time) {
            this.stallThreshold = requirePositive(time, "stall threshold");
            return this;
        }

        /**
         * Sets how long a wait lasts before a flight recording gets an event for it. It overrides
         * {@code -Dweft.longpark.millis}, and the default of one second.
         */
        public Builder longParkThreshold(Duration time) {
            this.longParkThreshold = requirePositive(time, "long-park threshold");
            return this;
        }

        private static Duration requirePositive(Duration time, String what) {
            if (!Objects.requireNonNull(time, "the " + what + " is null").isPositive()) {
                throw new IllegalArgumentException("The " + what + " must be longer than zero, not " + time);
            }
            return time;
        }

        /**
         * Sets how long a shutdown waits for the next task to end, or to see its cancellation, before it abandons the
         * rest: five seconds by default.
         */
        public Builder shutdownGrace(Duration grace) {
            this.shutdownGrace = requirePositive(grace, "grace period");
            return this;
        }

        /** Sets the stack in bytes of the carrier (16 MB by default) or, in threads mode, of each task's thread. Not for parallel. */
        public Builder stackSize(long bytes) {
            if (bytes <= 0) throw new IllegalArgumentException("The stack size must be above zero, not " + bytes);
            this.stackSize = bytes;
            return this;
        }

        /**
         * Records what the tasks do, and writes the newest events when the scheduler ends, however it ends, or when the
         * JVM exits. It overrides {@code -Dweft.trace}. Starting the scheduler empties the file, and fails if the file
         * cannot be written or another scheduler is still using it.
         *
         * @param file ends in {@code .html} for a self-contained page, or in {@code .json} for Perfetto
         */
        public Builder trace(Path file) {
            Objects.requireNonNull(file, "the trace file is null: leave it out for no trace");
            this.traceFile = TraceFile.requireKnownFormat(file);
            return this;
        }

        /** Like {@link #trace(Path)}, keeping this many events instead of {@code -Dweft.trace.events} or 200,000. */
        public Builder trace(Path file, int events) {
            if (events <= 0) throw new IllegalArgumentException("A trace must keep at least one event, not " + events);
            trace(file);
            this.traceEvents = events;
            return this;
        }

        /** {@link Weft#run} with these settings. */
        public <X extends Exception> void run(Body<X> main) throws X {
            MainRun.call(settings(), Weft.returningNull(main), main);
        }

        /** {@link Weft#call} with these settings. */
        public <T extends @Nullable Object, X extends Exception> T call(ValueBody<T, X> main) throws X {
            return MainRun.call(settings(), Objects.requireNonNull(main, "the body is null"), main);
        }

        /** Returns a scheduler that runs by itself until it is closed. Being idle is never a deadlock for it. */
        public Scheduler start() {
            return of(Launcher.launch(settings(), SchedulerCore.Mode.STARTED));
        }

        /** Returns a scheduler whose tasks run only during {@link Scheduler#pump} and its close. Needs a single carrier. */
        public Scheduler hosted() {
            return of(Launcher.launch(settings(), SchedulerCore.Mode.HOSTED));
        }

        private Settings settings() {
            return new Settings(
                    name,
                    backend,
                    threadFactory,
                    clock,
                    onFailure,
                    decorator,
                    failOnSuspicion,
                    shutdownGrace,
                    suspicionThreshold,
                    stallThreshold,
                    longParkThreshold,
                    traceFile,
                    traceEvents,
                    stackSize);
        }
    }
}
