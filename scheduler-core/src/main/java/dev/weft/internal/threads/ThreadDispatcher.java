package dev.weft.internal.threads;

import dev.weft.Body;
import dev.weft.diagnostics.Counters;
import dev.weft.internal.engine.ThreadEngine;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.Census;
import dev.weft.internal.task.Dispatcher;
import dev.weft.internal.task.Judge;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskList;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.ThreadParking;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.time.DeadlineKeeper;
import dev.weft.internal.time.SharedTimer;
import dev.weft.internal.util.TinyLock;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.TaskOwner;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Threads mode: tasks run by themselves, and the scheduler's own thread only judges when none of them can. */
public final class ThreadDispatcher extends Dispatcher implements Census, Judge.Idleness, ThreadParking.ActiveCount {
    // The activity word has two halves, which change together in one atomic add.
    // The low half counts the active tasks: those that are not asleep in an untimed wait. A spawner or a waker adds
    // one. A task takes itself off when it sleeps or ends. At zero, the scheduler's own thread asks the judge.
    // The high half counts the additions, and never goes down. So an unchanged word proves that no task ran while the
    // judge examined them.
    private static final long ACTIVATION = (1L << 32) + 1;

    private final AtomicLong activity = new AtomicLong();
    private final AtomicLong lastId = new AtomicLong();
    private final AtomicLong lastGuardSerial = new AtomicLong();
    private final TinyLock lock = Waiter.newLock();
    private final TaskList live = new TaskList(); // under lock
    private boolean finished; // under lock
    private final SharedTimer timer = new SharedTimer(this::recheck);
    private final ThreadEngine engine;
    private final AtomicBoolean rechecks = new AtomicBoolean();
    private volatile boolean newWaits;
    private volatile int timedWaitAt; // on the CoarseClock; such waits leave activity alone
    private volatile boolean abandoned;
    private long idleActivity; // the scheduler's own thread's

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
        idleActivity = activity.get();
        long nanos = (int) idleActivity == 0 ? scheduler.judge.whenIdle() : SchedulerClock.NEVER;
        Thread.interrupted();
        // Judging takes JDK locks, which can use up an unpark. So a request to judge again is kept in a flag.
        if (!rechecks.getAndSet(false)) {
            if (nanos == SchedulerClock.NEVER) LockSupport.park(this);
            else LockSupport.parkNanos(this, nanos);
            rechecks.set(false);
            CoarseClock.catchUp();
        }
    }

    private boolean finishIfDone() {
        lock.lock();
        try {
            finished = abandoned || (live.size() == 0 && !scheduler.lifecycle.isOpen());
            return finished;
        } finally {
            lock.unlock();
        }
    }

    @Override
    protected @Nullable TaskState spawn(
            Waiter spawner, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        var task = new ThreadTask(this, lastId.incrementAndGet(), name, body, owner);
        task.inheritShelter(spawner);
        boolean admitted = false;
        try {
            Thread thread = engine.newThread(task);
            task.bindThread(thread);
            admitted = admit(task);
            if (!admitted) return null;
            if (task.isObserved()) task.observer().spawned(task.handle, spawner);
            if (scheduler.lifecycle.isStopping()) task.cancelForShutdown();
            thread.start();
            return task;
        } catch (RuntimeException | OutOfMemoryError e) {
            if (admitted) retire(task);
            throw new IllegalStateException(
                    "Could not start a thread for " + task + ". Threads mode needs one per task: run fewer at once,"
                            + " raise the system's limit, or use the virtual backend. The cause: " + e,
                    e);
        }
    }

    private boolean admit(ThreadTask task) {
        lock.lock();
        try {
            if (finished) return false;
            live.add(task);
            activate();
            return true;
        } finally {
            lock.unlock();
        }
    }

    void retire(ThreadTask task) {
        boolean last;
        lock.lock();
        try {
            live.remove(task);
            last = live.size() == 0;
        } finally {
            lock.unlock();
        }
        deactivate();
        // A stack overflow in the middle of a wait can leave the count wrong, and the run must still end.
        if (last && scheduler.lifecycle.isJudging()) recheck();
    }

    @Override
    public void activate() {
        activity.addAndGet(ACTIVATION);
        CoarseClock.catchUp(); // the task may go on to wait for a JDK lock, of which nobody hears
    }

    @Override
    public void deactivate() {
        if ((int) activity.decrementAndGet() == 0 && scheduler.lifecycle.isJudging()) recheck();
        CoarseClock.catchUp();
    }

    /** Moves the pulse and wakes the watchdog after a timed wait, which {@link #activate} never hears of. */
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
        return locked(live::copy);
    }

    @Override
    public <T> T whilePaused(Function<StackReader, T> look) {
        return look.apply(task -> task.thread() instanceof Thread own ? own.getStackTrace() : StackReader.NO_FRAMES);
    }

    @Override
    public long pulse() {
        return activity.get() + ((long) timedWaitAt << 32);
    }

    @Override
    public boolean letsWatchdogDoze() {
        return true;
    }

    @Override
    public Counters counters() {
        return scheduler.tally.with(locked(live::size), locked(live::ended), 0, activity.get() >>> 32);
    }

    private <T extends @Nullable Object> T locked(Supplier<T> read) {
        lock.lock();
        try {
            return read.get();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public boolean isStillIdle() {
        return activity.get() == idleActivity;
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
