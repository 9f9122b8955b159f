package dev.weft.internal.threads;

import dev.weft.Body;
import dev.weft.diagnostics.Counters;
import dev.weft.internal.engine.ThreadEngine;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.Census;
import dev.weft.internal.task.Dispatcher;
import dev.weft.internal.task.Judge;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.time.DeadlineKeeper;
import dev.weft.internal.time.SharedTimer;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.TaskOwner;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tasks run by themselves, each on a thread, and the scheduler's own thread only judges when none of them can. */
public final class ThreadDispatcher extends Dispatcher implements Census, Judge.Idleness {
    // The scheduler's own thread sets listening and then sums the roster's activity. A task that leaves its stripe idle
    // then reads listening. So one of them sees the other.
    // Stripes fall idle all the time in a busy program, so after seeing any activity that thread looks again by itself.
    private static final long BUSY_PAUSE_NANOS = 5_000_000;

    final ThreadEngine engine;
    final Roster roster = new Roster(this::noteIdleStripe);
    private final AtomicLong lastId = new AtomicLong();
    private final AtomicLong lastGuardSerial = new AtomicLong();
    private final SharedTimer timer = new SharedTimer(this::recheck);
    private final AtomicBoolean rechecks = new AtomicBoolean();
    private volatile boolean listening;
    private volatile boolean newWaits;
    private volatile int timedWaitAt; // on the CoarseClock; such waits leave the activity alone
    private volatile boolean abandoned;
    private long seenActivity; // the scheduler's own thread's

    public ThreadDispatcher(SchedulerCore scheduler, Carrier carrier, ThreadEngine engine) {
        super(scheduler, carrier);
        this.engine = engine;
    }

    @Override
    protected void run() {
        while (!finishIfDone()) scheduler.guarded(this::judgeAndSleep);
        timer.clearAll();
    }

    private void judgeAndSleep() {
        long nanos = judge();
        Thread.interrupted();
        // Judging takes JDK locks, which can use up an unpark. So a request to judge again is kept in a flag.
        if (!rechecks.getAndSet(false)) {
            if (nanos == SchedulerClock.NEVER) LockSupport.park(this);
            else LockSupport.parkNanos(this, nanos);
            rechecks.set(false);
            CoarseClock.catchUp();
        }
    }

    /** Returns the nanoseconds until the next look. */
    private long judge() {
        if (!scheduler.lifecycle.isJudging()) return SchedulerClock.NEVER;
        long before = seenActivity;
        listening = true;
        seenActivity = roster.activity();
        // A shutdown frees stuck tasks one by one, and must not pause after each.
        if (seenActivity != before && !scheduler.lifecycle.isStopping()) {
            listening = false;
            return BUSY_PAUSE_NANOS;
        }
        return Roster.isIdle(seenActivity) ? scheduler.judge.whenIdle() : SchedulerClock.NEVER;
    }

    private void noteIdleStripe() {
        if (!listening) return;
        listening = false;
        recheck();
    }

    private boolean finishIfDone() {
        return (abandoned || !scheduler.lifecycle.isOpen()) && roster.close(abandoned);
    }

    @Override
    protected @Nullable TaskState spawn(
            Waiter spawner, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        long id = lastId.incrementAndGet();
        ThreadTask task = engine.leavesThreadsToTasks
                ? new PoolTask(this, id, name, body, owner)
                : new ThreadTask(this, id, name, body, owner);
        task.inheritShelter(spawner);
        boolean admitted = false;
        try {
            if (!engine.leavesThreadsToTasks) task.bindThread(engine.newThread(task));
            admitted = task.stripe.admit(task);
            if (!admitted) return null;
            if (task.isObserved()) task.observer().spawned(task.handle, spawner);
            if (scheduler.lifecycle.isStopping()) task.cancelForShutdown();
            task.start();
            return task;
        } catch (RuntimeException | OutOfMemoryError e) {
            if (admitted) retire(task);
            if (engine.isParallel && e instanceof OutOfMemoryError full) throw full;
            throw new IllegalStateException(
                    "Could not start a thread for " + task + ". Threads mode needs one per task: run fewer at once,"
                            + " raise the system's limit, or use the parallel or the virtual backend. The cause: " + e,
                    e);
        }
    }

    void retire(ThreadTask task) {
        // A stack overflow in the middle of a wait can leave the activity wrong, and the run must still end.
        if (task.stripe.retire(task) && !scheduler.lifecycle.isOpen()) recheck();
    }

    /** Moves the pulse and wakes the watchdog after a timed wait, which the roster never hears of. */
    void noteEndOfTimedWait() {
        if (timedWaitAt != CoarseClock.ticks()) timedWaitAt = CoarseClock.ticks();
        CoarseClock.catchUp();
    }

    void noteNewWait(boolean timed) {
        if (timed && timedWaitAt != CoarseClock.ticks()) timedWaitAt = CoarseClock.ticks();
        if (!newWaits) newWaits = true;
    }

    @Override
    protected void cancelAll() {
        scheduler.lifecycle.cancelTogether(tasks(), true);
        recheck();
    }

    @Override
    public void recheck() {
        if (!rechecks.getAndSet(true)) LockSupport.unpark(carrier);
    }

    @Override
    protected void abandon() {
        abandoned = true;
        tasks().forEach(task ->
                LockSupport.unpark(task.thread())); // each parks again, with the blocker of its new state
        recheck();
    }

    @Override
    public List<TaskState> tasks() {
        return roster.tasks();
    }

    @Override
    public <T> T whilePaused(Function<StackReader, T> look) {
        return look.apply(task -> task.thread() instanceof Thread own ? own.getStackTrace() : StackReader.NO_FRAMES);
    }

    @Override
    public long pulse() {
        return roster.activity() + ((long) timedWaitAt << 32);
    }

    @Override
    public boolean letsWatchdogDoze() {
        return true;
    }

    @Override
    public Counters counters() {
        return scheduler.tally.with(roster.live(), roster.ended(), 0, Roster.activations(roster.activity()));
    }

    @Override
    public boolean isStillIdle() {
        return roster.activity() == seenActivity;
    }

    @Override
    public boolean takeNewWaits() {
        boolean any = newWaits;
        if (any) newWaits = false; // only then, or a wait begun this moment would be forgotten
        return any;
    }

    @Override
    public DeadlineKeeper deadlineKeeper() {
        return timer;
    }

    @Override
    public boolean hasPendingDeadlines() {
        return timer.hasPending();
    }

    @Override
    protected long nextGuardSerial() {
        return lastGuardSerial.incrementAndGet();
    }
}
