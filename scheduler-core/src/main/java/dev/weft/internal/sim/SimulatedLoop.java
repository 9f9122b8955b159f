package dev.weft.internal.sim;

import dev.weft.Body;
import dev.weft.internal.calls.TaskCalls;
import dev.weft.internal.jdk.JdkCalls;
import dev.weft.internal.jdk.UnmountedThreads;
import dev.weft.internal.jdk.WaitTimers;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.loop.RunLoop;
import dev.weft.internal.sim.Choice.Kind;
import dev.weft.internal.sim.Simulator.Holdup;
import dev.weft.internal.sim.Simulator.Rules;
import dev.weft.internal.sim.Simulator.Trouble;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.WaitAborted;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.TimeSource;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.Simulation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The run loop with a chooser and a virtual clock. Its tasks are observed, so each operation comes here. */
@SuppressWarnings("ReferenceEquality") // primitives have operations of the same name and kind as the scheduler's own
final class SimulatedLoop extends RunLoop {
    // Invariant: what runs next depends only on the program and the picks. A task that leaves the carrier for the JDK
    // either waits as JdkWait.Kind describes, or its switch is hidden: it is then the next to run.
    // Invariant: picking 0 every time gives the ordinary loop's order, in which no task starves another.
    // A failed run unwinds without the chooser. A task that outlasts one allowance of steps gets an Error at its next
    // operation, and what is left after a second allowance is abandoned.
    private static final Operation SETTLE = Operation.cancellable("settle");
    private static final Operation JDK_WAIT = Operation.uncancellable("a wait in the JDK");
    private static final long UNWIND_STEPS = 10_000;
    private static final long UNWIND_STEPS_PER_TASK = 100;
    private static final long LAST_STEPS = 4 * Waiter.BUDGET;

    final SimulatedRun run;
    private final Rules rules;
    private final Chooser chooser;
    private final TimeSource.Simulated clock;
    private final Candidates candidates = new Candidates(queue);
    private final List<CarrierTask> settlers = new ArrayList<>(0);
    private @Nullable CarrierTask current;
    private @Nullable Set<CarrierTask> aborted;
    private @Nullable Set<CarrierTask> busy;
    private @Nullable WaitingTasks waiting; // made on first use, like the next
    private @Nullable AdoptedThreads threads;
    private boolean switchIsHidden;
    private boolean testingSwitch;
    private boolean sleptForReal;
    private boolean frontIsChosen;
    private boolean failed;
    private int streak; // switch points that the current task has passed in a row
    private long steps;
    private long lastAllowedStep;
    private long idleNanos;

    SimulatedLoop(SchedulerCore scheduler, SimulatedRun run) {
        super(scheduler, run.simulator.carrier, run.simulator.engine);
        this.run = run;
        this.rules = run.rules;
        this.chooser = run.chooser;
        this.clock = run.clock;
        this.lastAllowedStep = rules.stepLimit();
    }

    long steps() {
        return steps;
    }

    @Override
    protected @Nullable CarrierTask next() {
        poll();
        CarrierTask last = current;
        if (last != null && switchIsHidden) {
            if (last.place() != CarrierTask.QUEUED || !isLive()) return null;
            queue.promote(queue.positionOf(last));
            return queue.poll();
        }
        noticeFailure();
        queueWoken();
        if (!frontIsChosen && waiting != null && waiting.needsPause()) waiting.pause();
        if (steps > lastAllowedStep) overrun();
        if (queue.isEmpty()) return null;
        if (!frontIsChosen && last != null) bringToFront(decide(Kind.NEXT, last));
        frontIsChosen = false;
        if (candidates.tiedTasks > 0) candidates.tiedTasks--;
        streak = 0;
        // Tasks that poll in real sleeps for something that needs virtual time are a stall.
        if (!sleptForReal) run.simulator.progress++;
        sleptForReal = false;
        current = queue.poll();
        return current;
    }

    @Override
    protected void resume(CarrierTask task) {
        if (waiting != null) waiting.beforeResume(task);
        if (threads != null && !task.isAbandoned()) threads.beforeTurn(task);
        super.resume(task);
        switchIsHidden =
                isInJdk(task) && (testingSwitch || !simulatesJdkWaits() || task.thread() == null || !leftForJdk(task));
        if (threads != null && run.hasBodyEnded() && threads.areOnlyDaemonsLeft()) scheduler.lifecycle.stop();
    }

    @Override
    public boolean simulatesJdkWaits() {
        return rules.jdk() != Simulator.Jdk.HIDDEN;
    }

    /** Makes a step of a task's switch in the JDK, or returns false if it is to stay hidden. */
    private boolean leftForJdk(CarrierTask task) {
        JdkWait wait = waiting().begin(task);
        if (wait.kind == JdkWait.Kind.HIDDEN) return false;
        noticeFailure();
        if (++steps > lastAllowedStep - LAST_STEPS) noteBusy(task);
        if (wait.inObjectWait) chooser.releasing(task.handle);
        Operation told = run.recordsSites() && !failed ? Operation.uncancellable(wait.describe()) : JDK_WAIT;
        chooser.operation(task.handle, told, null);
        if (!failed) chooser.approaching(task.handle, JDK_WAIT, wait.target);
        boolean stays = (wait.kind == JdkWait.Kind.YIELD || wait.kind == JdkWait.Kind.REAL_SLEEP) && offerAfter(wait);
        if (!stays && run.recordsSites()) chooser.parking(task.handle, told, null);
        return true;
    }

    /** Chooses who runs after a yield or a real sleep, and returns whether that is the same task. */
    private boolean offerAfter(JdkWait wait) {
        CarrierTask task = wait.task;
        sleptForReal = wait.kind == JdkWait.Kind.REAL_SLEEP;
        wake(task);
        queue.promote(queue.positionOf(task));
        queue.poll();
        queueWoken();
        if (waiting().needsPause()) waiting().pause();
        int position = decide(Kind.YIELD, task);
        enqueue(task);
        if (position == Candidates.STAY) queue.promote(queue.size() - 1);
        else bringToFront(position);
        frontIsChosen = true;
        return position == Candidates.STAY;
    }

    WaitingTasks waiting() {
        if (waiting == null) waiting = new WaitingTasks(run);
        return waiting;
    }

    AdoptedThreads threads() {
        if (threads == null) threads = new AdoptedThreads(this);
        return threads;
    }

    /** On any carrier, whose task is leaving it for a timed wait: returns whether a simulation keeps the timer. */
    static boolean takesTimer(WaitTimers.Timer timer) {
        if (!(Carrier.taskOfCaller() instanceof CarrierTask task && task.loop instanceof SimulatedLoop loop))
            return false;
        if (loop.simulatesJdkWaits()) loop.waiting().take(timer);
        return loop.simulatesJdkWaits();
    }

    @Override
    protected boolean takesWakeUp(CarrierTask task, boolean fromOutside) {
        return waiting != null && isLive() && waiting.takesWakeUp(task, fromOutside);
    }

    private void queueWoken() {
        if (waiting != null) waiting.queueWoken();
    }

    void queueAfterJdkWait(CarrierTask task) {
        wake(task);
    }

    /** On the carrier, between turns: sleeps for at most so long, and takes in what other threads have sent. */
    void awaitMail(long nanos) {
        inbox.await(nanos);
        takeMail();
    }

    @Override
    protected boolean adopts(CarrierTask starter, Runnable step) {
        if (!isLive() || !(UnmountedThreads.startedBy(step) instanceof Thread thread)) return false;
        boolean adopted = run.hasJdkThreads()
                && (threads().isStartingStandIn()
                        || !(JdkCalls.isStartOfService(thread) || RealThreads.isInClassInitializer()));
        if (adopted) threads().adopt(starter, thread, step);
        else run.simulator.escapes.started(thread);
        return adopted;
    }

    @Override
    protected void turnEnds(CarrierTask task) {
        if (threads != null && !task.isAbandoned() && threads.endIfDead(task)) retire(task);
    }

    /** Returns the thread that the program knows a task by, or null if it was not started as one. */
    @Nullable
    Thread knownThreadOf(CarrierTask task) {
        return threads == null ? null : threads.knownAs(task);
    }

    boolean hasThreads() {
        return threads != null && !threads.isEmpty();
    }

    /** In a task: returns whether it can leave the carrier, which it cannot inside a static initializer. */
    boolean canSwitch() {
        long before = switches();
        testingSwitch = true;
        try {
            engine.stepAside();
        } finally {
            testingSwitch = false;
        }
        return switches() != before;
    }

    /** In a task that is about to park or yield, under the agent. Weft's own switches have their own way to end. */
    void throwIfAborted(CarrierTask task) {
        if (!isInJdk(task) || testingSwitch) return;
        // A thread that ignores the interrupt which was to stop it would never leave the carrier again.
        boolean deaf = run.isStopping()
                && knownThreadOf(task) != null
                && Thread.currentThread().isInterrupted();
        if (deaf || (waiting != null && waiting.takesAbort(task)) || (aborted != null && aborted.add(task))) {
            throw new WaitAborted(task + " was aborted in the JDK");
        }
    }

    @Override
    public void launched(SchedulerCore other) {
        run.simulator.escapes.started(other);
    }

    boolean dependsOnOutsider() {
        return waiting != null && waiting.dependsOnOutsider();
    }

    boolean awaitsSignal() {
        return waiting != null && waiting.awaitsSignal();
    }

    private static boolean isInJdk(CarrierTask task) {
        return task.place() != CarrierTask.ENDED && !task.isSuspended() && !task.isYielding();
    }

    @Override
    protected void offerSwitch(CarrierTask task, Operation operation, @Nullable Guard guard) {
        task.refillBudget();
        noticeFailure();
        // Tasks are described from the loop, where all of their stacks can be walked.
        if (++steps > lastAllowedStep - LAST_STEPS) noteBusy(task);
        if (steps > lastAllowedStep || (waiting != null && maySwitchAt(operation) && waiting.needsPause()))
            task.stepAside();
        else run.simulator.progress++;
        if (aborted != null && aborted.add(task)) throw new WaitAborted(task + " was aborted in its loop");
        poll();
        queueWoken();
        if (!failed) chooser.approaching(task.handle, operation, guard);
        if (operation.kind() == Operation.Kind.IMMEDIATE ? rules.preemptive() : !leavesAnyway(task, operation)) {
            offerTurn(++streak > Waiter.BUDGET ? Kind.YIELD : Kind.SWITCH, task, operation, guard);
        }
    }

    private boolean maySwitchAt(Operation operation) {
        return operation.kind() != Operation.Kind.IMMEDIATE || rules.preemptive();
    }

    private void noteBusy(CarrierTask task) {
        if (busy == null) busy = new LinkedHashSet<>();
        busy.add(task);
    }

    /** Returns the live tasks that took the last steps before the limit. */
    List<CarrierTask> busyTasks() {
        return busy == null
                ? List.of()
                : busy.stream().filter(task -> !task.isDone()).toList();
    }

    /**
     * Returns whether the operation gives up the turn itself. A switch just before it would only add equivalent
     * schedules.
     */
    private static boolean leavesAnyway(CarrierTask task, Operation operation) {
        return (operation == TaskCalls.SLEEP || operation == TaskCalls.YIELD || operation == SETTLE)
                && !task.has(Waiter.CANCELLED);
    }

    @Override
    protected void yieldTurn(CarrierTask task) {
        offerTurn(Kind.YIELD, task, TaskCalls.YIELD, null);
    }

    @Override
    protected void yieldTo(CarrierTask task, CarrierTask next) {
        // Threads mode, which preemption stands for, makes no promise about who is next.
        if (rules.preemptive() || next.loop != this || next.place() != CarrierTask.QUEUED) yieldTurn(task);
        else switchTo(queue.positionOf(next), task, TaskCalls.YIELD, null);
    }

    private void offerTurn(Kind kind, CarrierTask task, Operation operation, @Nullable Guard guard) {
        if (kind == Kind.YIELD) streak = 0;
        int position = decide(kind, task);
        if (position != Candidates.STAY) switchTo(position, task, operation, guard);
    }

    private void switchTo(int position, CarrierTask task, Operation operation, @Nullable Guard guard) {
        if (!failed) chooser.leaving(task.handle, operation, guard);
        bringToFront(position);
        frontIsChosen = true;
        try {
            task.stepAside();
        } finally {
            frontIsChosen = false; // a pinned task never left
        }
    }

    private void bringToFront(int position) {
        if (position >= candidates.tiedTasks) candidates.tiedTasks = 0;
        queue.swapWithFront(position);
    }

    /** Returns the position of the task to run, or STAY. Time may pass first. */
    private int decide(Kind kind, CarrierTask task) {
        while (true) {
            long early = earlyDeadline();
            candidates.offerTasks(kind, task.id(), early != SchedulerClock.NEVER);
            int position = candidates.positionOf(failed || candidates.count() == 1 ? 0 : chooser.choose(candidates));
            if (position != Candidates.ADVANCE) return position;
            advanceTo(early);
        }
    }

    /** Returns the reading that the clock may move to although tasks can run, or NEVER. */
    private long earlyDeadline() {
        if (!rules.eagerTimers() || !settlers.isEmpty()) return SchedulerClock.NEVER;
        long deadline = Math.min(deadlines.earliest(), clock.earliestPolled());
        // A sleep without end would use up all the time there is.
        return deadline >= SchedulerClock.NEVER - 1 ? SchedulerClock.NEVER : deadline;
    }

    private void advanceTo(long reading) {
        clock.advanceTo(reading);
        if (!failed) chooser.advanced(clock.nanoTime());
        deadlines.fireDue(reading);
        queueWoken();
    }

    @Override
    protected int choose(int count) {
        if (count == 1) return 0;
        if (failed) return (int) (steps % count);
        candidates.offer(Kind.CASE, Objects.requireNonNull(current).id(), count);
        return chooser.choose(candidates);
    }

    /** Returns how many of two or more bytes come through at once. */
    int split(int bytes) {
        if (failed) return bytes;
        candidates.offerSplit(Objects.requireNonNull(current).id(), bytes);
        int pick = chooser.choose(candidates);
        return pick == 0 ? bytes : pick;
    }

    @Override
    public Simulation simulation() {
        if (run.world == null) run.world = new SimulatedWorld(run);
        return run.world;
    }

    @Override
    public Body<?> forDelayedSpawn(Body<?> body) {
        return run.world == null ? body : run.world.inFamilyOfCaller(body);
    }

    void settle(CarrierTask task) {
        task.pass(SETTLE, null);
        settlers.add(task);
        try {
            task.arm(SETTLE);
            if (task.park((Guard) null, SchedulerClock.NEVER) == Outcome.CANCELLED) throw task.cancellation();
        } finally {
            settlers.remove(task);
        }
    }

    @Override
    protected void idle() {
        if (switchIsHidden) {
            inbox.await(SchedulerClock.NEVER);
        } else if (waiting == null || !waiting.attendToOutside()) {
            goOnAlone();
        }
    }

    /** With no task to run, and nothing due from the real world. */
    private void goOnAlone() {
        if (!settlers.isEmpty()) {
            CarrierTask settler = settlers.getFirst();
            if (settler.claim(Outcome.WOKEN)) settler.ready();
        } else if (threads != null && run.hasBodyEnded() && !run.isStopping() && threads.areOnlySparesLeft()) {
            scheduler.lifecycle.stop();
        } else if (!deadlines.isEmpty()) {
            passTime();
        } else if (live.size() == 0) {
            scheduler.lifecycle.stop();
        } else if (!failed && !run.seesEveryWaker() && firstAwaiting() != null) {
            inbox.await(SchedulerClock.NEVER);
        } else if (scheduler.lifecycle.isStopping()) {
            abortOne();
        } else {
            inbox.await(run.judgeStuck());
        }
    }

    /** Ends one of the waits that a cancellation has not, or gives up on the rest. */
    private void abortOne() {
        TaskState youngest = Objects.requireNonNull(live.youngest());
        if (waiting == null || youngest.isParked()) {
            youngest.abort();
        } else if (tasks().reversed().stream()
                        .filter(TaskState::isParked)
                        .findFirst()
                        .orElse(null)
                instanceof TaskState parked) {
            parked.abort();
        } else if (!JdkHooks.isPatched() || !waiting.abortOne()) {
            waiting.strand();
            var _ = run.leaveBehind();
        }
    }

    private void passTime() {
        long deadline = deadlines.earliest();
        long wait = deadline - clock.nanoTime();
        if (!failed && wait > rules.timeLimitNanos() - idleNanos) {
            run.fail(Trouble.TIME_LIMIT);
            return;
        }
        idleNanos += wait;
        advanceTo(deadline);
        candidates.tiedTasks = queue.size();
    }

    private @Nullable TaskState firstAwaiting() {
        for (TaskState task : tasks()) {
            if (task.operation() == TaskCalls.AWAIT && task.isParked()) return task;
        }
        return null;
    }

    private void noticeFailure() {
        if (failed || !run.hasFailed()) return;
        failed = true;
        chooser.failed();
        allowUnwinding();
    }

    private void allowUnwinding() {
        lastAllowedStep = steps + UNWIND_STEPS + UNWIND_STEPS_PER_TASK * live.size();
    }

    private void overrun() {
        if (!failed) {
            run.fail(Trouble.STEP_LIMIT);
            noticeFailure();
        } else if (aborted == null) {
            aborted = new HashSet<>();
            allowUnwinding();
        } else {
            // A thread that spins on Thread.yield would go on spinning on the JDK's scheduler.
            for (int left = queue.size(); left > 0; left--) {
                CarrierTask task = Objects.requireNonNull(queue.poll());
                if (!isInJdk(task) || task.thread() == null || !UnmountedThreads.hasYielded(task.thread()))
                    enqueue(task);
            }
            run.abandon();
            poll();
        }
    }

    /** From the watcher, once the carrier has stood still for long enough that its fields are settled. */
    @Nullable
    Holdup holdup() {
        CarrierTask last = current;
        if (last != null && (last.place() == CarrierTask.RUNNING || switchIsHidden)) {
            return new Holdup(last.handle, (last.thread() != null ? last.thread() : carrier).getStackTrace());
        }
        TaskState held = waiting == null ? firstAwaiting() : waiting.firstHeldUp(firstAwaiting());
        return held == null ? null : new Holdup(held.handle, stackReader().framesOf(held));
    }

    @Override
    protected void touchedFromOutside(GuardState guard, Waiter outsider) {
        // The carrier is no outsider, nor is a later run that uses what an earlier one left in a static field.
        if (isLive() && !isCallerOnCarrier()) run.intrudedBy(outsider, "used " + guard);
    }

    @Override
    protected void reachedFromOutside(CarrierTask task) {
        if (task.place() == CarrierTask.UNADMITTED) run.intrudedBy(Waiter.ofCaller(), "started " + task);
        else if (task.operation() != TaskCalls.AWAIT) run.intrudedBy(Waiter.ofCaller(), "woke " + task);
        else run.simulator.escapes.completedFuture();
    }

    @Override
    public RandomGenerator random() {
        return chooser.random();
    }
}
