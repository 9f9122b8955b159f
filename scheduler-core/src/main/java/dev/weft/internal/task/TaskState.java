package dev.weft.internal.task;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.engine.EngineTask;
import dev.weft.internal.hooks.Observer;
import dev.weft.internal.time.DeadlineKeeper;
import dev.weft.internal.util.Fields;
import dev.weft.internal.util.MemoryReserve;
import dev.weft.internal.util.Text;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.Selectable;
import dev.weft.spi.TaskOwner;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A task's identity and life, on any backend: its body, its end, and who hears of that. */
public abstract class TaskState extends Waiter implements EngineTask {
    // A task ends in this order: its failure is routed, it is DONE, its owner is told, it is RELEASED. So if its
    // failure cancels a joiner, that happens before the joiner is woken.
    // The ending task writes stage and then reads joiners; a joiner does the reverse. So no joiner is missed.
    private static final Operation JOIN = Operation.cancellable("join");
    private static final Operation CANCEL = Operation.immediate("cancel");
    /** Stage: its body has ended and its failure has been routed, so {@link #isDone} is true. */
    private static final byte DONE = 1;
    /** Stage: its owner has been told too, so a join may return. */
    private static final byte RELEASED = 2;

    private static final VarHandle STAGE = Fields.handle(MethodHandles.lookup(), "stage", byte.class);
    private static final VarHandle JOINERS = Fields.handle(MethodHandles.lookup(), "joiners", Latch.class);

    public final Task handle;
    private final long id;
    private final @Nullable String givenName;
    private @Nullable Body<?> body;
    private @Nullable TaskOwner owner;
    /** Zero, then DONE, then RELEASED. Only the task itself writes it, in {@link #end}. */
    private volatile byte stage;

    private volatile @Nullable Latch joiners;

    /** Links in the scheduler's {@link TaskList}. */
    @Nullable
    TaskState older;

    @Nullable
    TaskState younger;

    @SuppressWarnings("this-escape") // the handle only stores the reference
    protected TaskState(
            SchedulerCore scheduler, long id, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        super(scheduler);
        this.id = id;
        this.givenName = name;
        this.body = body;
        this.owner = owner;
        this.handle = new TaskHandle(this);
        if (scheduler.observer != null) observeFromStart();
    }

    /** Returns the next task in the {@link TaskList}: null for the last, and itself once it has been removed. */
    public final @Nullable TaskState younger() {
        return younger;
    }

    /** Returns the state behind a task. */
    public static TaskState of(Task task) {
        return ((TaskHandle) task).state;
    }

    /** Returns the calling task, or explains that {@code what} needs one. */
    public static TaskState ofCaller(String what) {
        Waiter caller = Waiter.ofCaller();
        if (caller instanceof TaskState task) return task;
        throw new IllegalStateException(what + " was called by " + caller + ", which is not a Weft task. Wrap the"
                + " program in Weft.run(() -> { ... }), or hand the work to a scheduler with scheduler.go(...).");
    }

    /** Spawns on the calling task's scheduler. */
    public static Task spawnFromCaller(@Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        TaskState spawner = ofCaller("go");
        return spawner.core().spawn(spawner, name, body, owner);
    }

    /** Returns whether it takes turns on a carrier, and does not run by itself. */
    public final boolean takesTurns() {
        return carrier() != null;
    }

    /** Returns whether it has left its carrier for a Weft wait, or is about to. False if it has no carrier. */
    public boolean isSuspended() {
        return false;
    }

    /** Returns whether it is in a Weft wait that nothing has ended yet. Exact on its carrier, a guess elsewhere. */
    public abstract boolean isParked();

    /** Returns whether its wait has been claimed, and it has not been woken for that yet. */
    public abstract boolean isAsleepThoughClaimed();

    /** Returns what it is doing. Exact on its carrier, a guess elsewhere. */
    public abstract TaskInfo.State observedState();

    /** Returns its scheduler. */
    public final SchedulerCore core() {
        return Objects.requireNonNull(scheduler);
    }

    /** Returns the public face of this task. */
    public final Task handle() {
        return handle;
    }

    /** Returns its number in its scheduler. */
    public final long id() {
        return id;
    }

    /** Returns its name, given or numbered. */
    public final String name() {
        return givenName != null ? givenName : "task#" + id;
    }

    public final @Nullable String givenName() {
        return givenName;
    }

    /** Returns whether its body has ended. */
    public final boolean isDone() {
        return stage >= DONE;
    }

    /** Returns whether it was cancelled as a whole. */
    public final boolean isCancelled() {
        ColdState coldState = coldIfAny();
        return coldState != null && coldState.cancellation.isTaskCancelled();
    }

    /** Like {@link #isCancelled}, for the program. A task that learns of its own cancellation here counts as told. */
    public final boolean reportsCancelled() {
        if (!isCancelled()) return false;
        core().lifecycle.finishCancelling();
        if (Waiter.ofCaller() == this && !cold().cancellation.isShielded())
            cold().cancellation.tell();
        return true;
    }

    /** Returns whether its scheduler's shutdown was the first to cancel it. */
    public final boolean wasCancelledByShutdown() {
        return coldIfAny() instanceof ColdState coldState && coldState.cancelledByShutdown;
    }

    /** Cancels it on behalf of the program. */
    public final void cancel() {
        Waiter.ofCaller().pass(CANCEL, null);
        cancelUnlessDone();
    }

    public final void cancelUnlessDone() {
        cancelUnlessDone(false);
    }

    public final void cancelUnlessDone(boolean interrupting) {
        if (!isDone()) cold().cancellation.cancel(null, interrupting);
    }

    public final void cancelForShutdown() {
        if (isDone() || isSheltered() || isCancelled()) return;
        cold().cancelledByShutdown = true;
        cancelUnlessDone();
    }

    /** In the spawner, before anyone else can see this task: puts it in the spawner's shelter, if there is one. */
    public final void inheritShelter(Waiter spawner) {
        if (spawner.coldIfAny() instanceof ColdState coldState && spawner.scheduler == scheduler) {
            core().lifecycle.shelters.admit(this, coldState);
        }
    }

    private boolean isSheltered() {
        return coldIfAny() instanceof ColdState coldState && coldState.shelteredBy != null;
    }

    /** Once it is abandoned: keeps whoever waits for its future from waiting for ever. */
    final void failFutureOfAbandoned(Supplier<? extends RuntimeException> why) {
        if (owner instanceof JobOwner job) job.abandoned(why.get());
    }

    /** Wakes its joiners, once it has ended or its carrier is known to be deadlocked. */
    final void wakeJoiners() {
        Latch waiting = joiners;
        if (waiting != null) waiting.open(stage == RELEASED ? Outcome.WOKEN : Outcome.RETRY);
    }

    /** Waits for its end, for at most the limit if there is one, and returns whether it has ended. */
    public final boolean join(@Nullable Duration limit) {
        Waiter caller = Waiter.ofCaller();
        if (caller == this) {
            throw new IllegalStateException(this + " tried to join itself, which can never end. Join it from another.");
        }
        caller.pass(JOIN, null);
        if (limit != null && !limit.isPositive()) return isDone();
        if (stage != RELEASED) {
            Latch latch = joiners();
            long deadline =
                    limit == null ? SchedulerClock.NEVER : caller.clock().deadlineAfter(limit);
            // It may have ended, or been found deadlocked, too soon to see this latch.
            if (!isDone()) core().lifecycle.throwIfDeadlocked();
            if (stage != RELEASED && !latch.await(caller, JOIN, deadline)) return false;
            if (!isDone()) core().lifecycle.throwIfDeadlocked();
        }
        // The shutdown cut the task short. Returning normally would let a cancelled joiner think its work was done.
        if (wasCancelledByShutdown()) caller.throwIfCancelled(JOIN, null);
        return true;
    }

    /** Returns a join as a select needs it. */
    public final Selectable joining() {
        return new TaskEnd(this, joiners(), JOIN);
    }

    /** Returns whether it has ended and its owner has been told. */
    final boolean hasReleasedJoiners() {
        return stage == RELEASED;
    }

    private Latch joiners() {
        Latch present = joiners;
        if (present != null) return present;
        var guard = GuardState.selectable("Task", name(), wait -> wait.heldBy(this, "run"));
        var fresh = new Latch(guard);
        var winner = (Latch) JOINERS.compareAndExchange(this, (Latch) null, fresh);
        return winner == null ? fresh : winner;
    }

    /** Before the task has begun: returns the class of its body. */
    public final Class<?> bodyClass() {
        return Objects.requireNonNull(body).getClass();
    }

    /** Hands over the body, for the caller to run and then to call {@link #end}. Running it here would cost a frame. */
    public final Body<?> begin() {
        Body<?> work = Objects.requireNonNull(body);
        body = null;
        if (attention != 0) beginSlowly();
        return work;
    }

    private void beginSlowly() {
        attendAfterSwitch();
        if (isCancelled()) core().lifecycle.finishCancelling();
        if (isObserved()) observer().started(handle);
    }

    /** Does everything that follows from the end of the body. Throws nothing. */
    public final void end(@Nullable Throwable thrown) {
        MemoryReserve.releaseAfter(thrown);
        TaskOwner told = owner;
        owner = null;
        try {
            Throwable failure = thrown == null ? null : failureIn(thrown);
            if (isSheltered()) core().lifecycle.shelters.forget(this);
            if (isObserved()) observer().ended(handle, failure);
            if (failure != null) core().failures.route(this, told, failure);
        } catch (Throwable e) {
            core().failures.endRun(this, e);
        }
        STAGE.setRelease(this, DONE);
        try {
            if (told != null) told.ended(handle);
        } catch (Throwable e) {
            core().failures.endRun(this, e);
        }
        stage = RELEASED;
        wakeJoiners();
    }

    private @Nullable Throwable failureIn(Throwable thrown) {
        // With the heap full, a shutdown cancels only a few tasks at a time, and may not have reached this one.
        boolean cancelled = isCancelled() || (core().lifecycle.isStopping() && !isSheltered());
        if (cancelled) core().lifecycle.finishCancelling();
        Throwable failure = cancelled || thrown instanceof WaitAborted ? CleanExits.failureIn(thrown) : thrown;
        if (failure != null) CleanExits.keepAsFailure(failure);
        return failure;
    }

    public final boolean isObserved() {
        return (attention & OBSERVED) != 0;
    }

    public final Observer observer() {
        return Objects.requireNonNull(core().observer);
    }

    /** Tells the observer of the wait that it is entering. */
    protected final void parking() {
        observer().parking(handle, Objects.requireNonNull(operation), waitingOn instanceof Guard guard ? guard : null);
    }

    @Override
    final DeadlineKeeper deadlineKeeper() {
        return core().dispatcher.deadlineKeeper();
    }

    @Override
    public final SchedulerClock clock() {
        return core().clock;
    }

    @Override
    public final String toString() {
        return givenName != null ? "task " + Text.quote(givenName) : name();
    }
}
