package dev.weft.internal.sim;

import static java.util.stream.Collectors.joining;

import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Task;
import dev.weft.internal.deadlock.DeadlockProof;
import dev.weft.internal.deadlock.Outsiders;
import dev.weft.internal.hooks.Observer;
import dev.weft.internal.launch.ExitHook;
import dev.weft.internal.launch.MainBody;
import dev.weft.internal.recording.Tracer;
import dev.weft.internal.report.UserFrames;
import dev.weft.internal.sim.Simulator.Detail;
import dev.weft.internal.sim.Simulator.Ending;
import dev.weft.internal.sim.Simulator.Rules;
import dev.weft.internal.sim.Simulator.Trouble;
import dev.weft.internal.snapshot.CallSites;
import dev.weft.internal.snapshot.Reports;
import dev.weft.internal.task.Judge;
import dev.weft.internal.task.Lifecycle;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.TimeSource;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.TaskOwner;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One simulated run: a scheduler that outlives its main task, and the ways in which it can fail. */
final class SimulatedRun implements TaskOwner, SchedulerCore.Parts {
    // The plain fields belong to the carrier. fail and abandon come from any thread.
    private static final Instant START = Instant.parse("2000-01-01T00:00:00Z");

    /**
     * How long to wait for a thread that the program started to interfere. That explains more than a deadlock report.
     */
    private static final long OUTSIDER_PATIENCE_NANOS = 1_000_000_000;

    private static final long OUTSIDER_LOOK_NANOS = 5_000_000;

    private static final int MOST_BUSY_TASKS = 8;

    private static final String ON_SIGNALS =
            "\n  Hint: only tasks count as able to end a wait in the JDK. If a thread or"
                    + " a pool from outside the body would,\n      start it inside the body, or wait for it in Weft.blocking.";
    private static final String ON_THREADS =
            "\n  Hint: a thread counts unless it is a daemon, and so does the idle worker of a pool that the body left open.";

    final SimulationCarrier simulator;
    final Rules rules;
    final Chooser chooser;
    final TimeSource.Simulated clock = new TimeSource.Simulated(START);
    final SimulatedLoop loop;

    @Nullable
    SimulatedWorld world;

    private final SchedulerCore scheduler;
    private final Detail detail;
    private volatile @Nullable Trouble trouble;
    private final @Nullable Trace trace;
    private @Nullable Tracer tracer;
    private @Nullable MainBody<Boolean> main;
    private boolean bodyEnded;
    private boolean bodyEndedInTime;
    private long patienceEnd = SchedulerClock.NEVER;

    /** What the JDK's virtual nanoTime starts from. It is real, so a deadline that reaches a real thread is not wild. */
    private final long jdkOrigin;

    SimulatedRun(SimulationCarrier simulator, Rules rules, Chooser chooser, Detail detail, @Nullable Trace trace) {
        this.simulator = simulator;
        this.rules = rules;
        this.chooser = chooser;
        this.detail = detail;
        this.trace = trace;
        this.jdkOrigin = hasVirtualJdkTime() ? System.nanoTime() : 0;
        this.scheduler = new SchedulerCore(
                SimulationCarrier.SETTINGS, SchedulerCore.Mode.SIMULATED, simulator.backend, clock, this);
        this.loop = (SimulatedLoop) scheduler.dispatcher;
    }

    @Override
    public Observer observer(SchedulerCore core) {
        Observer observer = new ObserverPair(new Bookkeeper(), chooser);
        if (trace == null) return observer;
        tracer = new Tracer(core, true);
        trace.recordedBy(tracer::data);
        return new ObserverPair(observer, tracer.observer());
    }

    /** Notes where each task was started, and keeps the world's families. */
    private final class Bookkeeper implements Observer {
        @Override
        public void spawned(Task task, SchedulerWaiter spawner) {
            if (detail == Detail.SITES) CallSites.record(TaskState.of(task));
            if (world != null) world.spawned(task, spawner);
        }

        @Override
        public void started(Task task) {
            if (world != null) world.started(task);
        }

        @Override
        public void ended(Task task, @Nullable Throwable failure) {
            if (world != null) world.ended(task);
        }
    }

    @Override
    public SchedulerCore.Backing backing(SchedulerCore core) {
        return SchedulerCore.Backing.of(new SimulatedLoop(core, this));
    }

    /** The loop never asks it: a simulation has a rule of its own, in {@link #judgeStuck}. */
    @Override
    public Judge judge(SchedulerCore core, Judge.Idleness idleness) {
        return new DeadlockProof(core, idleness, new Outsiders(core));
    }

    @Override
    public List<Lifecycle.Listener> listeners(SchedulerCore core) {
        return tracer == null ? List.of(new ExitHook(core)) : List.of(tracer, new ExitHook(core));
    }

    Ending run(Body<?> body) {
        main = new MainBody<>(() -> {
            body.run();
            return true;
        });
        loop.spawn(Waiter.ofCaller(), "main", main, this);
        scheduler.work();
        Throwable failure = scheduler.failures.take();
        // An outsider can set the trouble just after the failures were taken. The run has then passed.
        return new Ending(failure, failure == null ? null : trouble, bodyEndedInTime, loop.steps());
    }

    @Override
    public boolean takeFailure(Task task, Throwable failure) {
        scheduler.failures.endRun(failure);
        return true;
    }

    @Override
    public void ended(Task task) {
        bodyEnded = true;
        if (hasFailed()) return;
        bodyEndedInTime = true;
        // A body that was cut short by a cancellation has not checked what it was written to check.
        if (Objects.requireNonNull(main).thrown() instanceof Throwable thrown) scheduler.failures.endRun(thrown);
        else if (rules.allowLeftovers()) scheduler.lifecycle.stop();
    }

    boolean hasBodyEnded() {
        return bodyEnded;
    }

    boolean recordsSites() {
        return detail == Detail.SITES;
    }

    boolean hasJdkThreads() {
        return rules.jdk() == Simulator.Jdk.THREADS;
    }

    boolean hasVirtualJdkTime() {
        return hasJdkThreads() && JdkHooks.isPatched();
    }

    /** Returns whether the agent would have seen the program hand work to a real thread, and has not. */
    boolean seesEveryWaker() {
        return hasVirtualJdkTime() && !simulator.escapes.exist();
    }

    long jdkNanoTime() {
        return jdkOrigin + clock.nanoTime();
    }

    /** Fails the run for something that only the agent could simulate. */
    void needsAgent(String what) {
        fail(
                Trouble.INTERFERENCE,
                new IllegalStateException(what + ", and jdkThreads() needs the agent for the JDK's platform threads and"
                        + " time." + chooser.howToLoadAgent()));
    }

    boolean isStopping() {
        return scheduler.lifecycle.isStopping();
    }

    boolean hasFailed() {
        return scheduler.lifecycle.isStopping() && scheduler.failures.first() != null;
    }

    /** With every task parked for good: fails the run, or returns how long to wait before asking again. */
    long judgeStuck() {
        // If no answer comes, the watcher reports a stall, with what has escaped.
        if (loop.dependsOnOutsider()) return OUTSIDER_LOOK_NANOS;
        if (mayHaveOutsideWaker()) {
            patienceEnd = Math.min(patienceEnd, TimeSource.REAL.deadlineAfter(OUTSIDER_PATIENCE_NANOS));
            simulator.progress++;
            if (TimeSource.REAL.nanoTime() < patienceEnd) return OUTSIDER_LOOK_NANOS;
        }
        if (scheduler.lifecycle.isStopping() || !loop.isStillIdle()) return 0;
        if (bodyEnded || detail == Detail.KIND) fail(Trouble.STUCK);
        else fail(Trouble.STUCK, deadlock());
        return 0;
    }

    private boolean mayHaveOutsideWaker() {
        if (loop.awaitsSignal() && simulator.realWork.hasAnswered()) return true;
        if (detail == Detail.KIND || seesEveryWaker()) return false;
        return new Outsiders(scheduler).isAnyNewerThanCarrier(loop.tasks());
    }

    private DeadlockException deadlock() {
        DeadlockException report = Reports.deadlock(scheduler, loop.tasks());
        if (!loop.awaitsSignal() || !report.snapshot().cycles().isEmpty()) return report;
        return new DeadlockException(report.getMessage() + ON_SIGNALS, report.snapshot());
    }

    /** On the carrier, with no task running. */
    void fail(Trouble why) {
        fail(why, chooser.failureFor(why, rules, bodyEnded, () -> describeTasks(why)));
    }

    private String describeTasks(Trouble why) {
        if (detail == Detail.KIND) return "";
        if (why == Trouble.STUCK) return Reports.leaks(loop.tasks()) + (loop.hasThreads() ? ON_THREADS : "");
        if (why == Trouble.TIME_LIMIT && loop.tasks().isEmpty())
            return "\n  The task of a Timer.afterFunc has yet to start"
                    + (world == null ? "." : ", or the network has yet to deliver something.");
        String busy = loop.busyTasks().stream()
                .limit(MOST_BUSY_TASKS)
                .map(TaskState::toString)
                .collect(joining(", "));
        return (why == Trouble.STEP_LIMIT ? ". Busy at the end: " + busy : "") + Reports.list(loop.tasks());
    }

    void fail(Trouble why, Throwable failure) {
        if (!hasFailed()) trouble = why;
        scheduler.failures.endRun(failure);
    }

    /** In an outsider, whose stack is therefore the failure's. */
    void intrudedBy(Waiter outsider, String deed) {
        if (!loop.isLive() || hasFailed()) return;
        StackTraceElement site = UserFrames.ofCaller();
        String at = site == null ? "" : " at " + UserFrames.format(site);
        fail(
                Trouble.INTERFERENCE,
                new IllegalStateException(
                        outsider + " " + deed + at + ", from outside the simulation, which cannot"
                                + " schedule or replay that. Do its work in a task, or have it complete a future that a task awaits."));
    }

    /** Abandons the remaining tasks, which park for good at their next Weft call, and returns them. */
    List<TaskState> leaveBehind() {
        List<TaskState> rest = loop.tasks();
        scheduler.lifecycle.leaveBehind(rest, () -> new IllegalStateException("The simulation gave up on this task"));
        return rest;
    }

    /** Like {@link #leaveBehind}, and interrupts those that may be waiting for the real world. */
    void abandon() {
        List<TaskState> rest = leaveBehind();
        // No cancellation ends a blocking body, and the tests that follow must not share the JVM with it.
        for (TaskState task : rest) {
            if (!task.isInWeftWait() && task.thread() instanceof Thread own) own.interrupt();
        }
    }
}
