package dev.weft.internal.threads;

import dev.weft.Body;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.task.Spinner;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.ThreadParking;
import dev.weft.internal.task.ThreadWaiters;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.CoarseClock;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.TaskOwner;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A task that runs by itself on a thread, platform or virtual. */
public sealed class ThreadTask extends TaskState permits PoolTask {
    final ThreadDispatcher dispatcher;
    final Roster.Stripe stripe;

    /** Null on a virtual thread, whose spinning would keep a carrier from its waker. */
    private @Nullable Spinner spinner;

    /** Whether its last wait was over before its thread slept. */
    private boolean wokeSpinning;

    /** The time of its last event in a trace. */
    private long tracedAt;

    ThreadTask(ThreadDispatcher dispatcher, long id, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        super(dispatcher.scheduler, id, name, body, owner);
        this.dispatcher = dispatcher;
        this.stripe = dispatcher.roster.stripeOf(id);
    }

    /** In the spawner, once the task is on the roster. */
    void start() {
        Objects.requireNonNull(thread()).start();
    }

    /** Returns whether its last wait was over before its thread slept. */
    public boolean wokeSpinning() {
        return wokeSpinning;
    }

    /** For a trace: returns the time of its next event, which is later than its last and no earlier than the one given. */
    public long nextTraceTime(long time) {
        return Math.max(time, tracedAt + 1);
    }

    public void noteTraced(long time) {
        tracedAt = time;
    }

    @Override
    public void run() {
        boolean needsBinding = !(this instanceof PoolTask); // that is found as its thread's executor
        try {
            if (needsBinding) ThreadWaiters.bind(this);
            if (!Thread.currentThread().isVirtual()) spinner = new Spinner();
            Throwable thrown = null;
            try {
                begin().run();
            } catch (Throwable e) {
                thrown = e;
            }
            end(thrown);
        } finally {
            if (needsBinding) ThreadWaiters.unbind();
            dispatcher.retire(this);
        }
    }

    @Override
    protected void awaitReady(long deadline) {
        dispatcher.noteNewWait(timed());
        CoarseClock.catchUp();
        noteWaitBegins();
        if (isObserved()) parking();
        boolean spinning = ThreadParking.await(this, spinner, deadline, stripe);
        if (timed()) dispatcher.noteEndOfTimedWait();
        if (wokeSpinning != spinning) wokeSpinning = spinning; // a store would take the cache line from its wakers
    }

    @Override
    public void ready() {
        requireClaimed();
        if (isObserved()) observer().woken(this, Waiter.ofCaller());
        ThreadParking.wake(this, stripe);
    }

    @Override
    public void yieldTurn() {
        if (!giveWayIfOverdue()) ThreadParking.yieldThread();
    }

    @Override
    protected void offerSwitch(Operation operation, @Nullable Guard guard) {
        if (!hasSpentBudget()) return;
        refillBudget();
        giveWayIfOverdue();
    }

    /** The system preempts a platform thread, but nothing preempts a virtual one. */
    boolean giveWayIfOverdue() {
        return Thread.currentThread().isVirtual() && Canary.giveWayIfOverdue();
    }

    @Override
    public boolean isAsleepThoughClaimed() {
        return isClaimed() && ThreadParking.isAsleep(this) && !timed();
    }

    @Override
    public boolean isParked() {
        return ThreadParking.isAsleep(this) && isUnclaimed();
    }

    @Override
    public TaskInfo.State observedState() {
        if (isParked()) return TaskInfo.State.PARKED;
        // A thread that has just been readied may not have left its park yet.
        if (thread() == null || !isUnsignalled()) return TaskInfo.State.RUNNING;
        return switch (thread().getState()) {
            case BLOCKED, WAITING, TIMED_WAITING -> TaskInfo.State.IN_JDK_WAIT;
            default -> TaskInfo.State.RUNNING;
        };
    }

    @Override
    public @Nullable String threadName() {
        return dispatcher.engine.isParallel ? givenName() : name();
    }
}
