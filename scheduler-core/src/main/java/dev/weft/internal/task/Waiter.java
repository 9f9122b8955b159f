package dev.weft.internal.task;

import dev.weft.Body;
import dev.weft.internal.engine.TaskThread;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.time.DeadlineKeeper;
import dev.weft.internal.util.Fields;
import dev.weft.internal.util.TinyLock;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitNode;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The checkpoint and the wait protocol that tasks and ordinary threads have in common. */
public abstract non-sealed class Waiter extends SchedulerWaiter {
    // The owner is the task or thread that this waiter stands for. Only it writes the plain fields.
    // One wait goes through arm, park, claim and ready. The state decides who ends the wait, and the signal tells the
    // owner when it may go on.
    // Fields are as narrow as they can be, since every parked task has them.

    /** How many switch points a task passes before it must let the others run. */
    public static final short BUDGET = 512;

    /** State: in no wait. The owner sets it when it leaves one. */
    private static final byte IDLE = 0;
    /** State: in a wait that cancellation does not end. The owner sets it in {@link #arm}. */
    private static final byte ARMED = 1;
    /** State: like ARMED, for a wait that cancellation ends. */
    private static final byte ARMED_CANCELLABLE = 2;
    /** State: claimed with no outcome. If the waiter is readied, its wait throws {@link WaitAborted}. */
    private static final byte ABORTED = 3;
    /** State: the wait is decided. Any thread may move an armed state here or to ABORTED, and one CAS wins. */
    private static final byte CLAIMED = 4; // plus the outcome's ordinal

    private static final Outcome[] OUTCOMES = Outcome.values();

    /** Signal: the owner may not leave its wait yet. The owner resets it to this after each wait. */
    static final byte NOT_READY = 0;
    /** Signal: the hand-off is written, and the owner may go on. Only the winner of the claim sets it. */
    static final byte READY = 1;
    /** Signal: the owner is watching for READY, and needs no wake-up. Only {@link #spinUntilReady} sets it. */
    private static final byte SPINNING = -1;

    /**
     * Attention: a region of its current level is cancelled, so cancellable operations throw. {@link Cancellation} sets
     * and clears it under its lock, on any thread.
     */
    public static final int CANCELLED = 1;
    /** Attention: an ExecutorService asked for an interrupt, which has yet to be sent. Written like CANCELLED. */
    static final int INTERRUPT_OWED = 2;
    /** Attention: a tracer or a simulation hears of all that it does. Set in the constructor, and never cleared. */
    static final int OBSERVED = 4;
    /** Attention: it parks for good at its next Weft call. Set by whoever abandons it, and never cleared. */
    static final int ABANDONED = 8;
    /**
     * Attention: its checkpoints go to a {@link CheckpointProbe}. Any thread sets it through {@link #attach}. The
     * watchdog's probe clears it, from the task or from the watchdog's thread, and a simulation's never does.
     */
    public static final int PROBED = 16;

    /**
     * Attention: it left the carrier with the interrupt flag set. Bare continuations share that flag, so the run loop
     * moves it into this bit after the task's turn, and back before its next.
     */
    public static final int LEFT_INTERRUPTED = 32;

    /**
     * Attention: it is cancelled and has not been told, so its next interruptible JDK wait is to be interrupted.
     * Written like CANCELLED.
     */
    public static final int END_JDK_WAIT = 64;

    private static final VarHandle STATE = Fields.handle(MethodHandles.lookup(), "state", byte.class);
    private static final VarHandle COLD = Fields.handle(MethodHandles.lookup(), "cold", ColdState.class);
    static final VarHandle REFUNDS = Fields.handle(MethodHandles.lookup(), "refunds", Object.class);
    static final VarHandle SIGNAL = Fields.handle(MethodHandles.lookup(), "signal", byte.class);
    private static final VarHandle ATTENTION = Fields.handle(MethodHandles.lookup(), "attention", byte.class);

    public final @Nullable SchedulerCore scheduler;
    /** IDLE, ARMED, ARMED_CANCELLABLE, ABORTED, or CLAIMED plus an outcome. */
    private volatile byte state;
    /** NOT_READY, READY, SPINNING, or one of the two sleeping signals of {@link ThreadParking}. */
    volatile byte signal;
    /** The attention bits. While all are clear, a checkpoint only counts. Several threads write them, atomically. */
    volatile byte attention;
    /** The switch points left before it must yield. See {@link ColdState} for its value in a no-switch section. */
    short budget = BUDGET;

    /** Its own thread: null on a bare continuation, until a task first runs, and maybe once it has ended. */
    @Nullable
    Thread thread;

    /** While it waits: the operation, and a guard or a list of cases. Other threads read these after the state. */
    @Nullable
    Operation operation;

    @Nullable
    Object waitingOn;

    private boolean timed;

    /** When its last wait began, on the {@link CoarseClock}. */
    private int parkedAt;

    /** What it has offered to give back if it cannot run. See {@link Refunds}. */
    volatile @Nullable Object refunds;

    private @Nullable WaitNode node;
    private volatile @Nullable ColdState cold;

    Waiter(@Nullable SchedulerCore scheduler) {
        this.scheduler = scheduler;
    }

    /** Returns whether its last wait had a deadline. */
    public final boolean timed() {
        return timed;
    }

    /** Returns the operation of its present or last wait. */
    public final @Nullable Operation operation() {
        return operation;
    }

    /** Returns what it is parked on: a guard, a select's list of cases, or null for a sleep. */
    public final @Nullable Object waitingOn() {
        return waitingOn;
    }

    /** Returns when its last wait began, on the {@link CoarseClock}. */
    public final int parkedAt() {
        return parkedAt;
    }

    /** Returns the waiter of the calling task or thread. */
    public static Waiter ofCaller() {
        TaskState task = Carrier.taskOfCaller();
        if (task != null) return task;
        return Thread.currentThread() instanceof TaskThread own ? (TaskState) own.task : ThreadWaiters.ofCaller();
    }

    /** Returns once the signal is READY or the caller has won its own claim, for a timeout or a cancellation. */
    protected abstract void awaitReady(long deadline);

    /** Lets others run, if that means anything here. */
    public abstract void yieldTurn();

    /** Like {@link #yieldTurn}, with {@code next} first if that means anything here. */
    public void yieldTo(TaskState next) {
        yieldTurn();
    }

    /** The checkpoint of a yield. It never spends the last of the budget, or the task would yield twice. */
    public final void passBeforeYield(Operation yield) {
        if (budget == 0) budget = 1;
        pass(yield, null);
    }

    /** The part of a slow checkpoint that may switch: a spent budget, or a simulation's choice. */
    protected void offerSwitch(Operation operation, @Nullable Guard guard) {
        if (budget < 0) refillBudget();
    }

    public final boolean hasSpentBudget() {
        return budget < 0;
    }

    /** By the waiter itself, when others have had their turn. */
    public final void refillBudget() {
        budget = BUDGET;
    }

    /** Returns its own thread: null on a bare continuation, until a task first runs, and maybe once it has ended. */
    public final @Nullable Thread thread() {
        return thread;
    }

    public final void bindThread(@Nullable Thread own) {
        thread = own;
    }

    /** Notes that a wait begins now. */
    public final void noteWaitBegins() {
        parkedAt = CoarseClock.ticks();
    }

    /** Returns whether whoever claimed its wait has finished the hand-off. */
    protected final boolean isReady() {
        return signal == READY;
    }

    /** Returns whether its thread has neither gone to sleep in a Weft wait nor been readied from one. */
    protected final boolean isUnsignalled() {
        return signal == NOT_READY;
    }

    /** Publishes the hand-off to a waiter on the caller's own carrier, which needs no fence. */
    protected final void signalReadyOnCarrier() {
        SIGNAL.setRelease(this, READY);
    }

    /** Publishes the hand-off from another thread, and returns whether the owner has to be woken as well. */
    protected final boolean signalReady() {
        return (byte) SIGNAL.getAndSet(this, READY) != SPINNING;
    }

    /** In the owner: keeps its thread for a moment, and returns whether another thread readied it meanwhile. */
    protected final boolean spinUntilReady() {
        if (!SIGNAL.compareAndSet(this, NOT_READY, SPINNING)) return true;
        return Spinner.spinShortly(this) || !SIGNAL.compareAndSet(this, SPINNING, NOT_READY);
    }

    /** Returns whether any attention bit is set. */
    protected final boolean needsAttention() {
        return attention != 0;
    }

    /** Returns whether one of these attention bits is set. */
    public final boolean has(int flags) {
        return (attention & flags) != 0;
    }

    /** Never returns. */
    protected void parkForGood() {
        ThreadParking.parkForGood(this);
    }

    /** From any thread: sets attention bits. */
    public final void raise(int flags) {
        ATTENTION.getAndBitwiseOr(this, (byte) flags);
    }

    /** From any thread: clears attention bits, and returns all that were set before. */
    public final int lower(int flags) {
        return (byte) ATTENTION.getAndBitwiseAnd(this, (byte) ~flags);
    }

    /** Sets OBSERVED with a plain write, so no other thread may know this waiter yet. */
    final void observeFromStart() {
        ATTENTION.set(this, (byte) OBSERVED);
    }

    public final void parkIfAbandoned() {
        if ((attention & ABANDONED) == 0) return;
        // It may have begun a wait since it was abandoned.
        abandonAll(List.of(this));
        parkForGood();
    }

    /** Returns whether an interrupt owed to it can wait until it next runs, when it interrupts itself. */
    protected boolean interruptsItself() {
        return false;
    }

    /** Makes sure that a JDK wait, or a Weft wait that it is just entering, sees the cancellation just published. */
    protected void nudge() {
        Interrupter.watch(this);
    }

    /** Returns who fires the deadlines of its regions. */
    abstract DeadlineKeeper deadlineKeeper();

    @Override
    public final void touch(Guard guard) {
        var state = (GuardState) guard;
        if (state.home != scheduler) {
            if (state.home != null) state.touchedBy(this);
        } else if (scheduler == null) {
            state.disproveVerdict(this);
        }
    }

    /** The checkpoint, apart from touching the guard. */
    public final void pass(Operation operation, @Nullable Guard guard) {
        Operation.Kind kind = operation.kind();
        if ((kind != Operation.Kind.IMMEDIATE && --budget < 0)
                || attention != 0
                || (kind == Operation.Kind.CANCELLABLE && Thread.currentThread().isInterrupted())) {
            passSlowly(operation, guard);
        }
    }

    private void passSlowly(Operation operation, @Nullable Guard guard) {
        parkIfAbandoned();
        ColdState coldState = cold;
        if (coldState == null || !coldState.forbidsSwitching()) {
            offerSwitch(operation, guard);
        } else if (operation.kind() != Operation.Kind.IMMEDIATE) {
            budget++;
            throw coldState.switchRefused(operation, guard);
        }
        if (operation.kind() == Operation.Kind.CANCELLABLE
                && seesCancellation(Thread.currentThread().isInterrupted())) {
            // A task that swallows the exception in a loop must not starve the one that would end it.
            if (cold().cancellation.thrownBefore()) yieldTurn();
            throw cancellation(operation, guard);
        }
        if ((attention & PROBED) != 0 && probe() instanceof CheckpointProbe probe) probe.passed(operation, guard);
        if (this instanceof TaskState task && task.isObserved())
            task.observer().operation(task.handle, operation, guard);
    }

    /** In the waiter: throws if it has been cancelled since its checkpoint. Never switches. */
    public final void throwIfCancelled(Operation operation, @Nullable Guard guard) {
        if ((attention & CANCELLED) == 0 || operation.kind() != Operation.Kind.CANCELLABLE) return;
        cold().cancellation.tell();
        throw cancellation(operation, guard);
    }

    public final boolean seesCancellation(boolean interrupted) {
        if ((attention & CANCELLED) != 0) return true;
        ColdState coldState = cold;
        return interrupted && (coldState == null || !coldState.cancellation.isShielded());
    }

    @Override
    public final WaitNode arm(Operation operation) {
        if (state != IDLE) throw misuse("armed again before its last wait ended: park after each arm");
        WaitNode own = node;
        if (own == null) node = own = new WaitNode();
        own.bind(this);
        own.value(null);
        if (this.operation != operation) this.operation = operation; // usually the same, and a store costs a barrier
        STATE.setRelease(this, operation.kind() == Operation.Kind.CANCELLABLE ? ARMED_CANCELLABLE : ARMED);
        return own;
    }

    @Override
    public final boolean claim(Outcome outcome) {
        // A waiter that was cancelled while it armed is about to claim its own wait. Refuse the waker, or the waiter
        // could take a close by another task's cleanup for a normal result.
        if ((attention & CANCELLED) != 0 && state == ARMED_CANCELLABLE) return false;
        return claimAs(claimedFor(outcome));
    }

    private static byte claimedFor(Outcome outcome) {
        return (byte) (CLAIMED + outcome.ordinal());
    }

    private boolean claimAs(byte claimed) {
        byte seen = state;
        return (seen == ARMED || seen == ARMED_CANCELLABLE) && STATE.compareAndSet(this, seen, claimed);
    }

    protected final boolean claimCancellation() {
        return state == ARMED_CANCELLABLE
                && STATE.compareAndSet(this, ARMED_CANCELLABLE, claimedFor(Outcome.CANCELLED));
    }

    /** Ends its wait with an Error, unless something else ends it first. */
    public final void abort() {
        if (claimAs(ABORTED)) ready();
    }

    /** Abandons the waiters, and passes on the locks and permits that they were woken to take. */
    static void abandonAll(List<? extends Waiter> waiters) {
        // All are abandoned first, so that no refund goes to one of them.
        waiters.forEach(Waiter::abandon);
        waiters.forEach(Refunds::makeAll);
    }

    /** Abandons it. Its wait is claimed and never readied, so that wakers pass it by. */
    final void abandon() {
        raise(ABANDONED);
        claimAs(ABORTED);
    }

    public final boolean isAbandoned() {
        return (attention & ABANDONED) != 0;
    }

    /** Returns whether it is armed and nobody has claimed it. */
    public final boolean isUnclaimed() {
        int seen = state;
        return seen == ARMED || seen == ARMED_CANCELLABLE;
    }

    public final boolean isInWeftWait() {
        return state != IDLE;
    }

    protected final boolean isClaimed() {
        return state >= ABORTED;
    }

    public final boolean wasClaimedByCancellation() {
        return state == claimedFor(Outcome.CANCELLED);
    }

    /** Takes over a claim whose winner will never finish it. */
    public final void abortAfterLostWakeUp() {
        state = ABORTED;
        SIGNAL.compareAndSet(this, READY, NOT_READY);
        ready();
    }

    public final boolean waitsCancellably() {
        return state == ARMED_CANCELLABLE;
    }

    protected final void requireClaimed() {
        if (state < ABORTED || signal == READY) throw misuse("was readied without a claim: ready once per won claim");
    }

    /** With no guard, it waits for nothing but the deadline. */
    @Override
    public final Outcome park(@Nullable Guard on, long deadline) {
        beginPark(on, deadline);
        try {
            awaitReady(deadline);
        } catch (RuntimeException | Error cannotSwitch) {
            if (withdrawFromFailedSwitch()) throw cannotSwitch;
        }
        return endPark();
    }

    // The two park methods share no helper, because each frame under a park slows a switch and a snapshot.
    @Override
    public final Outcome park(List<? extends Selectable> on, long deadline) {
        beginPark(on, deadline);
        try {
            awaitReady(deadline);
        } catch (RuntimeException | Error cannotSwitch) {
            if (withdrawFromFailedSwitch()) throw cannotSwitch;
        }
        return endPark();
    }

    private void beginPark(@Nullable Object on, long deadline) {
        if (ofCaller() != this || state == IDLE) throw parkRefused();
        waitingOn = on;
        noteWaitBegins();
        timed = deadline != SchedulerClock.NEVER;
    }

    private Outcome endPark() {
        int claimed = state;
        SIGNAL.set(this, NOT_READY);
        STATE.setRelease(this, IDLE);
        if (claimed != CLAIMED || attention != 0) return unusualOutcome(claimed);
        waitingOn = null;
        return Outcome.WOKEN;
    }

    /**
     * Takes back a wait that could not park. Returns false if a waker claimed it first: throwing would lose the value.
     */
    private boolean withdrawFromFailedSwitch() {
        if (claimAs(ABORTED)) {
            waitingOn = null;
            signal = NOT_READY;
            state = IDLE;
            return true;
        }
        while (signal != READY) Thread.onSpinWait();
        return false;
    }

    private Outcome unusualOutcome(int claimed) {
        attendAfterSwitch();
        Outcome outcome = claimed == ABORTED ? Outcome.CANCELLED : OUTCOMES[claimed - CLAIMED];
        if (this instanceof TaskState task && task.isObserved()) task.observer().unparked(task.handle, outcome);
        if (claimed == ABORTED) throw new WaitAborted(this + " was aborted in " + lastWait());
        if (outcome != Outcome.CANCELLED) waitingOn = null;
        return outcome;
    }

    /** In the waiter, when it runs again: acts on an abandonment or an owed interrupt that came meanwhile. */
    protected final void attendAfterSwitch() {
        parkIfAbandoned();
        if ((attention & INTERRUPT_OWED) != 0) cold().cancellation.takeOwedInterrupt();
    }

    @Override
    public final CancellationException cancellation() {
        cold().cancellation.thrownBefore();
        return cancellation(lastWait());
    }

    private String lastWait() {
        String wait = describe(Objects.requireNonNull(operation), waitingOn instanceof Guard guard ? guard : null);
        waitingOn = null;
        return wait;
    }

    private CancellationException cancellation(Operation operation, @Nullable Guard guard) {
        if (this instanceof TaskState task && task.isObserved()) task.observer().refused(task.handle, operation, guard);
        return cancellation(describe(operation, guard));
    }

    private CancellationException cancellation(String where) {
        String cause = (attention & CANCELLED) != 0 ? " was cancelled in " : " was interrupted in ";
        return new CancellationException(this + cause + where);
    }

    public static String describe(Operation operation, @Nullable Guard guard) {
        return guard == null ? operation.name() : operation.name() + " on " + guard;
    }

    private IllegalStateException parkRefused() {
        Waiter caller = ofCaller();
        if (caller == this) return misuse("parked without being armed: call arm under the guard first");
        return misuse("can only be parked by itself, not by " + caller + ": use SchedulerWaiter.current()");
    }

    private IllegalStateException misuse(String what) {
        return new IllegalStateException("The waiter of " + this + " " + what);
    }

    public final @Nullable ColdState coldIfAny() {
        return cold;
    }

    public final ColdState cold() {
        ColdState present = cold;
        if (present != null) return present;
        var fresh = new ColdState(this);
        var winner = (ColdState) COLD.compareAndExchange(this, (ColdState) null, fresh);
        return winner == null ? fresh : winner;
    }

    @Override
    public int choose(int count) {
        return ThreadLocalRandom.current().nextInt(count);
    }

    /** Returns the node of its last wait. */
    final WaitNode node() {
        return Objects.requireNonNull(node, "a refund needs a wait: arm before offering one");
    }

    @Override
    public final void skipNextRelease(Guard lock) {
        cold().skipNextRelease(lock);
    }

    @Override
    public final boolean skipsRelease(Guard lock) {
        ColdState coldState = cold;
        return coldState != null && coldState.skipsRelease(lock);
    }

    @Override
    public final void forbidSwitching(Guard section) {
        cold().forbidSwitching(section);
    }

    @Override
    public final void allowSwitching(Guard section) {
        cold().allowSwitching(section);
    }

    @Override
    public @Nullable SingleCarrier carrier() {
        return null;
    }

    /** In the waiter: runs a body with cancellation hidden from it. */
    public final <X extends Exception> void uncancellable(Body<X> body) throws X {
        ColdState coldState = cold();
        try {
            coldState.cancellation.shielded(body);
        } catch (Throwable escaped) {
            CleanExits.keepAsFailure(escaped);
            throw escaped;
        } finally {
            if (scheduler != null && !coldState.cancellation.isShielded())
                scheduler.lifecycle.shelters.close(coldState);
        }
    }

    /**
     * Hears of each checkpoint that a task passes. One slot is enough: only a simulation and the watchdog use probes,
     * and a simulation has no watchdog.
     */
    public interface CheckpointProbe {
        /** In the task. */
        void passed(Operation operation, @Nullable Guard guard);
    }

    /** From any thread: sends its checkpoints to a probe, until its PROBED bit is cleared. */
    public final void attach(CheckpointProbe probe) {
        cold().probe = probe;
        raise(PROBED);
    }

    public final @Nullable CheckpointProbe probe() {
        return cold instanceof ColdState coldState ? coldState.probe : null;
    }

    /** Returns a lock for state that tasks touch. An abandoned task stops spinning for it. */
    public static TinyLock newLock() {
        return new TinyLock() {
            @Override
            public void afterLongSpin() {
                ofCaller().parkIfAbandoned();
            }
        };
    }

    /** The blocker of a task in a select. */
    private static final class Select {
        static final Select BLOCKER = new Select();
    }

    /** The blocker of a task that waits for nothing but time. */
    private static final class Sleep {
        static final Sleep BLOCKER = new Sleep();
    }

    /**
     * Returns what a parking task gives the JDK as its blocker. Thread dumps show only that object's class and identity,
     * and a describer's class is named after its primitive.
     */
    protected final Object blocker() {
        Object on = waitingOn;
        if (on instanceof GuardState guard)
            return guard.describer != GuardState.NOTHING_TO_ADD ? guard.describer : guard;
        return on == null ? Sleep.BLOCKER : Select.BLOCKER;
    }
}
