package dev.weft.internal.loop;

import dev.weft.Body;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.internal.engine.CarrierEngine;
import dev.weft.internal.engine.FiberTask;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.DeadlineAction;
import dev.weft.internal.util.Fields;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.TaskOwner;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A task on a single carrier: how it parks, yields and is woken. */
public final class CarrierTask extends TaskState implements FiberTask {
    // The plain fields belong to the carrier, which means the run loop and whichever task it is running.
    // A task can be resumed for no reason, so it leaves a wait only when its signal is READY or it has claimed the wait
    // itself.

    // The places say where the run loop has the task. Only RunLoop writes the place, on the carrier; other threads read
    // a guess. They are bytes because a switch stores several, and storing an enum costs a write barrier.
    /** Place: just spawned, and not yet taken in by the loop. A task from another thread is in the inbox meanwhile. */
    public static final byte UNADMITTED = 0;
    /** Place: in the run queue, after its admission, a wake-up or a yield. */
    public static final byte QUEUED = 1;
    /** Place: it has its turn on the carrier. */
    public static final byte RUNNING = 2;
    /** Place: suspended in a Weft wait, until it is readied or the engine asks for a resume. */
    static final byte PARKED = 3;
    /** Place: its virtual thread has unmounted in a JDK call, until the JDK asks for a resume or it is cancelled. */
    static final byte IN_JDK_WAIT = 4;
    /** Place: its body has ended, and it has left the list of live tasks. */
    public static final byte ENDED = 5;

    static final VarHandle IN_INBOX = Fields.handle(MethodHandles.lookup(), "inInbox", boolean.class);

    public final RunLoop loop;
    byte place;

    /** Whether it is inside its engine's {@code suspend}. The task itself sets and clears it. */
    boolean suspended;

    /** Whether it is inside its engine's {@code stepAside}. The task itself sets and clears it. */
    boolean yielding;

    /** Whether the JDK asked for a resume while it was still running. */
    boolean resumeAgain;

    /** Null until it first runs, and again once it has passed its fiber on. */
    @Nullable
    Object fiber;

    /** The next task in the inbox. */
    @Nullable
    CarrierTask nextInInbox;

    /**
     * Keeps it from being pushed twice. A pusher sets it by a CAS, and the carrier clears it when it takes the task.
     */
    volatile boolean inInbox;

    /** A hint from another thread, which woke it before the carrier had gone to sleep and may be as quick again. */
    private boolean hasQuickOutsider;

    private @Nullable DeadlineAction timeout;

    CarrierTask(RunLoop loop, long id, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        this.loop = loop;
        super(loop.scheduler, id, name, body, owner);
    }

    /** Returns whether the JDK asked for a resume while it was still running. */
    public boolean resumeAgain() {
        return resumeAgain;
    }

    /** Returns where the run loop has it. Exact on the carrier, a guess elsewhere. */
    public byte place() {
        return place;
    }

    @Override
    public void run() {
        CarrierTask task = this;
        do {
            Throwable thrown = null;
            try {
                task.begin().run();
            } catch (Throwable e) {
                thrown = e;
            }
            task.end(thrown);
            task = task.loop.retire(task);
        } while (task != null);
    }

    @Override
    protected void awaitReady(long deadline) {
        if (deadline != SchedulerClock.NEVER || needsAttention()) {
            awaitSlowly(deadline);
            return;
        }
        // With nothing else to run, the loop would spin for the outsider. Spinning here saves two switches.
        if (hasQuickOutsider && loop.queue.isEmpty() && !spinUntilReady()) hasQuickOutsider = false;
        while (!isReady()) {
            if (needsAttention() || Thread.currentThread().isInterrupted()) {
                awaitSlowly(SchedulerClock.NEVER);
                return;
            }
            // As in suspend, with one frame less under the usual park.
            suspended = true;
            try {
                loop.engine.suspend(blocker());
            } finally {
                suspended = false;
            }
            refillBudget();
            if (isReady()) return;
            loop.resumedInVain(this);
        }
    }

    private void awaitSlowly(long deadline) {
        if (isObserved()) parking();
        if (deadline == SchedulerClock.PAST && claim(Outcome.TIMED_OUT)) return;
        boolean interrupted = false;
        try {
            if (deadline != SchedulerClock.NEVER) loop.deadlines.add(timeoutAt(deadline));
            while (!isReady()) {
                parkIfAbandoned();
                // A virtual thread cannot park with its flag set.
                interrupted |= Thread.interrupted();
                if (seesCancellation(interrupted) && claimCancellation()) return;
                suspend();
                if (!isReady()) loop.resumedInVain(this);
            }
        } finally {
            if (timeout != null) loop.deadlines.remove(timeout);
            if (interrupted) Thread.currentThread().interrupt();
        }
    }

    private void suspend() {
        suspended = true;
        try {
            loop.engine.suspend(blocker());
        } finally {
            suspended = false;
        }
        refillBudget();
    }

    private DeadlineAction timeoutAt(long deadline) {
        if (timeout == null) {
            timeout = new DeadlineAction(deadline) {
                @Override
                protected void fire() {
                    if (claim(Outcome.TIMED_OUT)) ready();
                }
            };
        }
        timeout.moveTo(deadline);
        return timeout;
    }

    @Override
    public void ready() {
        requireClaimed();
        if (isObserved()) observer().readied(handle, Waiter.ofCaller());
        if (loop.isCallerOnCarrier()) {
            signalReadyOnCarrier();
            if (place == PARKED) loop.enqueue(this);
        } else {
            readyFromOutside();
        }
    }

    private void readyFromOutside() {
        loop.reachedFromOutside(this);
        if (!signalReady()) return;
        hasQuickOutsider = !loop.inbox.isSleeping();
        if (!loop.engine.wakeFromOutside(this)) loop.inbox.push(this);
    }

    @Override
    public boolean requestResume() {
        if (!loop.isCallerOnCarrier()) return loop.inbox.push(this);
        return loop.takesWakeUp(this, false) || loop.wake(this);
    }

    @Override
    public boolean adoptsChild(Runnable step) {
        return Carrier.taskOfCaller() instanceof CarrierTask starter && starter.loop.adopts(starter, step);
    }

    @Override
    protected void nudge() {
        if (!loop.isCallerOnCarrier()) {
            if (!loop.inbox.push(this)) RunLoop.release(this);
        } else if (place == IN_JDK_WAIT) {
            loop.wake(this); // resumed in vain, and then interrupted by the loop
        }
    }

    @Override
    protected boolean interruptsItself() {
        return loop.isCallerOnCarrier() && (suspended || yielding);
    }

    @Override
    protected void offerSwitch(Operation operation, @Nullable Guard guard) {
        loop.offerSwitch(this, operation, guard);
    }

    @Override
    public void yieldTurn() {
        loop.yieldTurn(this);
    }

    @Override
    public void yieldTo(TaskState next) {
        if (next instanceof CarrierTask chosen) loop.yieldTo(this, chosen);
        else yieldTurn();
    }

    @Override
    public boolean isSuspended() {
        return suspended;
    }

    /** Returns whether it left the carrier, or is leaving it, only to let others run. */
    public boolean isYielding() {
        return yielding;
    }

    /** Leaves the carrier and goes to the back of the run queue. */
    public void stepAside() {
        yielding = true;
        try {
            loop.engine.stepAside();
        } finally {
            yielding = false;
        }
        if (needsAttention()) attendAfterSwitch();
    }

    @Override
    protected void parkForGood() {
        while (true) {
            Thread.interrupted();
            suspend();
        }
    }

    @Override
    public int choose(int count) {
        return loop.choose(count);
    }

    @Override
    public SingleCarrier carrier() {
        return loop;
    }

    @Override
    public boolean isAsleepThoughClaimed() {
        return isClaimed() && place == PARKED;
    }

    @Override
    public boolean isParked() {
        return isUnclaimed() && place == PARKED;
    }

    @Override
    public TaskInfo.State observedState() {
        return switch (place) {
            case RUNNING -> suspended && isUnclaimed() ? TaskInfo.State.PARKED : TaskInfo.State.RUNNING;
            case PARKED -> isUnclaimed() ? TaskInfo.State.PARKED : TaskInfo.State.RUNNABLE;
            case IN_JDK_WAIT -> inInbox ? TaskInfo.State.RUNNABLE : TaskInfo.State.IN_JDK_WAIT;
            default -> TaskInfo.State.RUNNABLE;
        };
    }

    @Override
    public void thread(@Nullable Thread own) {
        bindThread(own);
    }

    @Override
    public @Nullable Object fiber() {
        return fiber;
    }

    @Override
    public void fiber(Object fiber) {
        this.fiber = fiber;
    }

    @Override
    public CarrierEngine engine() {
        return loop.engine;
    }

    @Override
    public @Nullable String threadName() {
        return givenName();
    }
}
