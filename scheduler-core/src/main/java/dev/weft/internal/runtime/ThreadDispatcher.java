package dev.weft.internal.runtime;

import java.util.function.Function;
import dev.weft.Body;
import dev.weft.diagnostics.Counters;
import dev.weft.internal.engine.ThreadEngine;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.TaskOwner;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Threads mode: tasks run by themselves, and the scheduler's own thread only judges when none of them can. */
final class ThreadDispatcher extends Dispatcher implements Census, Judge.Idleness, ThreadParking.ActiveCount {
    // activity's low half counts the tasks that are not asleep in an untimed wait. A parker takes itself off; its
    // waker or spawner puts it on. The high half counts those activations, so an unchanged word proves that no task
    // ran while the others were being examined.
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
    private volatile int timedWaitAt; // on the WatchClock; such waits leave activity alone
    private volatile boolean abandoned;
    private long idleActivity; // the scheduler's own thread's

    ThreadDispatcher(SchedulerCore scheduler, Carrier carrier, ThreadEngine engine) {
        super(scheduler, carrier);
        this.engine = engine;
    }

    @Override
    void run() {
        while (!finishIfDone()) scheduler.guarded(this::judgeAndSleep);
        timer.clearAll();
    }

    private void judgeAndSleep() {
        idleActivity = activity.get();
        long nanos = (int) idleActivity == 0 ? scheduler.judge.whenIdle() : SchedulerClock.NEVER;
        Thread.interrupted();
        // Judging takes JDK locks, which can use up an unpark, so the reason to sleep is a flag of its own.
        if (!rechecks.getAndSet(false)) {
            if (nanos == SchedulerClock.NEVER) LockSupport.park(this);
            else LockSupport.parkNanos(this, nanos);
            rechecks.set(false);
            WatchClock.catchUp();
        }
    }

    private boolean finishIfDone() {
        lock.lock();
        try {
            finished = abandoned || (live.size() == 0 && !scheduler.shutdown.isOpen());
            return finished;
        } finally {
            lock.unlock();
        }
    }

    @Override
    @Nullable
    TaskState spawn(Waiter spawner, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        var task = new ThreadTask(this, lastId.incrementAndGet(), name, body, owner);
        task.inheritShelter(spawner);
        boolean admitted = false;
        try {
            Thread thread = engine.newThread(task);
            task.bindThread(thread);
            admitted = admit(task);
            if (!admitted) return null;
            if (task.isObserved()) task.observer().spawned(task.handle, spawner);
            if (scheduler.shutdown.isStopping()) task.cancelForShutdown();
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
        if (last && scheduler.shutdown.isJudging()) recheck();
    }

    @Override
    public void activate() {
        activity.addAndGet(ACTIVATION);
        WatchClock.catchUp(); // the task may go on to wait for a JDK lock, of which nobody hears
    }

    @Override
    public void deactivate() {
        if ((int) activity.decrementAndGet() == 0 && scheduler.shutdown.isJudging()) recheck();
        WatchClock.catchUp();
    }

    /** Like {@link #activate}, for a wait that left the count alone. */
    void noteEndOfTimedWait() {
        if (timedWaitAt != WatchClock.ticks) timedWaitAt = WatchClock.ticks;
        WatchClock.catchUp();
    }

    void noteNewWait(boolean timed) {
        if (timed && timedWaitAt != WatchClock.ticks) timedWaitAt = WatchClock.ticks;
        if (!newWaits) newWaits = true;
    }

    @Override
    void cancelAll() {
        scheduler.shutdown.cancelTogether(tasks(), true);
        recheck();
    }

    @Override
    void recheck() {
        if (!rechecks.getAndSet(true)) LockSupport.unpark(carrier);
    }

    @Override
    void abandon() {
        abandoned = true;
        tasks().forEach(task -> LockSupport.unpark(task.thread)); // each parks again, with the blocker of its new state
        recheck();
    }

    @Override
    public List<TaskState> tasks() {
        return locked(live::copy);
    }

    @Override
    public <T> T whilePaused(Function<StackReader, T> look) {
        return look.apply(task -> task.thread instanceof Thread own ? own.getStackTrace() : StackReader.NO_FRAMES);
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
    AlarmClock alarms() {
        return timer;
    }

    @Override
    public boolean hasAlarms() {
        return timer.hasPending();
    }

    @Override
    long nextGuardSerial() {
        return lastGuardSerial.incrementAndGet();
    }
}
