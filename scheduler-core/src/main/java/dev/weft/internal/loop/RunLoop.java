package dev.weft.internal.loop;

import dev.weft.Body;
import dev.weft.diagnostics.Counters;
import dev.weft.internal.engine.CarrierEngine;
import dev.weft.internal.engine.FiberTask;
import dev.weft.internal.hooks.Observer;
import dev.weft.internal.jdk.ThreadListing;
import dev.weft.internal.poll.Poller;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.Census;
import dev.weft.internal.task.Dispatcher;
import dev.weft.internal.task.Judge;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskList;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.DeadlineAction;
import dev.weft.internal.time.DeadlineHeap;
import dev.weft.internal.time.DeadlineKeeper;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.TaskOwner;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a scheduler's tasks in turns on its carrier, first in, first out. */
public class RunLoop extends Dispatcher
        implements Census, Judge.Idleness, DeadlineKeeper, SchedulerWaiter.SingleCarrier, ThreadListing.Owner {
    // Invariant: all state but the inbox belongs to the carrier: this loop, and the one task it is running.
    // Invariant: a task is in the run queue exactly if its place is QUEUED.
    // The loop never logs and never holds a monitor: a task would appear to own it, and the JVM can crash.
    private static final int SWITCHES_PER_POLL = 32;
    private static final int ID_BLOCK = 1 << 10;

    public final RunQueue queue = new RunQueue();
    public final DeadlineHeap deadlines = new DeadlineHeap();
    public final TaskList live = new TaskList();
    public final Inbox inbox;
    public final CarrierEngine engine;
    private final boolean sharesThread;
    private final @Nullable Observer observer;
    private final Consumer<CarrierTask> arrive = this::arrive;

    // The carrier takes ids a block at a time, so that a spawn needs no atomic instruction.
    private final AtomicLong reservedIds = new AtomicLong();
    private long lastId;
    private long lastReservedId;
    private long lastGuardSerial;

    long switches;
    private int jdkWaits;
    private int untilPoll;
    private boolean newWaits;
    private boolean cancellingGradually;
    private volatile boolean finished;

    /** Null in a simulation, which keeps track of its threads by itself. */
    private final @Nullable ThreadListing listing;

    /** Null until a task first waits for a channel. */
    private @Nullable LoopPoller channels;

    @SuppressWarnings("this-escape") // the listing only stores the reference
    public RunLoop(SchedulerCore scheduler, Carrier carrier, CarrierEngine engine) {
        super(scheduler, carrier);
        this.engine = engine;
        this.listing = scheduler.mode == SchedulerCore.Mode.SIMULATED ? null : new ThreadListing(this);
        this.sharesThread = engine.sharesThread();
        this.observer = scheduler.observer;
        this.inbox = new Inbox(carrier);
    }

    /** Returns how many tasks have the place IN_JDK_WAIT. */
    public final int jdkWaits() {
        return jdkWaits;
    }

    /** Returns how many turns have begun, which also numbers the present turn. */
    public final long switches() {
        return switches;
    }

    @Override
    protected final void run() {
        scheduler.guarded(engine::prepare);
        while (!finished) {
            try {
                runUntilFinished();
            } catch (Throwable e) {
                carrier.running(null);
                untilPoll = -1; // a poll that was cut short may owe a snapshot its wait
                scheduler.failures.endRun(e);
            }
        }
        if (channels != null) scheduler.guarded(channels.poller::close);
        if (listing != null && live.size() == 0) listing.close();
    }

    /** In a task: returns the loop's own poller, or null if the loop has stopped and the task runs elsewhere. */
    public final @Nullable Poller poller() throws IOException {
        if (finished) return null;
        if (channels == null) channels = new LoopPoller(this);
        return channels.poller;
    }

    /** In a task whose park has returned although its wait goes on. */
    final void resumedInVain(CarrierTask task) {
        if (channels != null && !finished) channels.standInIfPinned(task);
    }

    /** In a task: returns whether the poller is this loop's own. */
    public final boolean polls(Poller poller) {
        return channels != null && channels.poller == poller && !finished;
    }

    private void runUntilFinished() {
        while (!finished) {
            CarrierTask task = next();
            if (task != null) resume(task);
            else if (!finished && !finishIfDone()) idle();
        }
    }

    /** Takes the task to run next, or returns null if there is none. */
    protected @Nullable CarrierTask next() {
        if (--untilPoll < 0 || queue.isEmpty()) poll();
        return queue.poll();
    }

    /** Queues the tasks that other threads, due deadlines and ready channels have woken. */
    protected final void poll() {
        untilPoll = SWITCHES_PER_POLL;
        if (cancellingGradually) cancelAFew();
        takeMail();
        if (!deadlines.isEmpty() && !finished) deadlines.fireDue(scheduler.clock.nanoTime());
        if (channels != null) channels.pollIfDue();
    }

    /** Queues the tasks that other threads have woken, and runs their commands. */
    protected final void takeMail() {
        inbox.drain(arrive);
    }

    /**
     * From any thread: asks the loop to poll before its next task. The write races with the loop's own countdown, so
     * callers must be ready to ask again.
     */
    final void pollSoon() {
        untilPoll = -1;
        inbox.wake();
    }

    /**
     * Returns whether this task is running, and the loop will poll when its turn ends. Another thread must first read
     * {@link #stackOfRunning}, or it may see stale fields.
     */
    final boolean pollsAfter(CarrierTask task) {
        return carrier.running() == task && untilPoll < 0;
    }

    /** Gives a task one turn. */
    protected void resume(CarrierTask task) {
        if (task.fiber == null && !start(task)) return;
        task.place = CarrierTask.RUNNING;
        if (observer != null) observer.switchedIn(task.handle);
        switches++;
        carrier.running(task);
        if (task.has(Waiter.LEFT_INTERRUPTED)) {
            task.lower(Waiter.LEFT_INTERRUPTED);
            carrier.interrupt();
        }
        engine.resume(task, task.suspended);
        // A reused fiber comes back with another task on it.
        var left = (CarrierTask) Objects.requireNonNull(carrier.running());
        if (sharesThread && Thread.interrupted()) left.raise(Waiter.LEFT_INTERRUPTED);
        if (observer != null) turnEnds(left);
        carrier.running(null);
        if (observer != null) observer.switchedOut(left.handle);
        if (left.suspended && !left.resumeAgain) {
            left.place = CarrierTask.PARKED;
            newWaits = true;
        } else if (left.place != CarrierTask.ENDED) {
            setAside(left);
        } else if (listing != null) {
            engine.forget(left);
        }
    }

    /** Called for an observed task that has just left the carrier, and still counts as running. */
    protected void turnEnds(CarrierTask task) {}

    /** Hears that a task has been asked to resume. Returns true if this loop will queue it when it sees fit. */
    protected boolean takesWakeUp(CarrierTask task, boolean fromOutside) {
        return false;
    }

    /** In a task that is starting a virtual thread: returns whether this loop has made a task of that thread. */
    protected boolean adopts(CarrierTask starter, Runnable step) {
        return false;
    }

    /** A task gets its stack only when it first runs, which keeps a burst of spawns small. */
    private boolean start(CarrierTask task) {
        try {
            engine.start(task, listing);
            return true;
        } catch (OutOfMemoryError e) {
            // The failure cancels everything, which frees memory; the task's finally blocks must still get to run.
            enqueue(task);
            scheduler.failures.endRun(e);
            return false;
        }
    }

    private void setAside(CarrierTask task) {
        if (task.has(Waiter.END_JDK_WAIT) && endJdkWait(task)) {
            // Run it next. If another task completed its JDK wait first, the interrupt would hit whatever it does then.
            enqueue(task);
            queue.promote(queue.size() - 1);
        } else if (task.yielding || task.resumeAgain) {
            task.resumeAgain = false;
            // Whatever is due counts as runnable already, and so goes ahead of a task that yields.
            task.place = CarrierTask.QUEUED;
            try {
                poll();
            } finally {
                queue.add(task);
            }
        } else {
            task.place = CarrierTask.IN_JDK_WAIT;
            task.noteWaitBegins();
            jdkWaits++;
        }
    }

    /** Interrupts a cancelled task that has just left the carrier, if it left for a JDK wait that this will end. */
    private boolean endJdkWait(CarrierTask task) {
        if (task.yielding || !task.cold().cancellation.endJdkWait()) return false;
        task.resumeAgain = false;
        if (observer != null) observer.jdkWaitEnded(task.handle);
        return true;
    }

    /** In a task whose body has ended: forgets it, and returns the next task if that can run on the same fiber. */
    protected final @Nullable CarrierTask retire(CarrierTask task) {
        task.parkIfAbandoned();
        Object fiber = task.fiber;
        task.place = CarrierTask.ENDED;
        if (sharesThread) task.fiber = null;
        live.remove(task);
        if (!sharesThread || observer != null) return null;
        CarrierTask next = queue.peek();
        if (next == null || next.fiber != null || !mayRunOn()) return null;
        queue.poll();
        Thread.interrupted();
        next.fiber = fiber;
        next.place = CarrierTask.RUNNING;
        switches++;
        carrier.running(next);
        return next;
    }

    /** Returns whether a fiber whose task has ended may start the next one, without going back to the loop to poll. */
    boolean mayRunOn() {
        return --untilPoll >= 0;
    }

    private boolean finishIfDone() {
        if (live.size() > 0 || scheduler.lifecycle.isOpen() || !inbox.closeIfEmpty()) return false;
        finished = true;
        return true;
    }

    /** With no task to run: judges whether the rest are stuck, and sleeps until something can have changed. */
    protected void idle() {
        long nanos = judge();
        if (!queue.isEmpty()) return;
        // The judge can wait, and a shorter sleep would not end for a channel.
        if (channels != null && nanos > 0) nanos = Math.max(nanos, LoopPoller.SHORTEST_SLEEP_NANOS);
        if (!deadlines.isEmpty()) nanos = Math.min(nanos, deadlines.earliest() - scheduler.clock.nanoTime());
        inbox.await(nanos, channels);
    }

    /** Returns the real nanoseconds until it is worth judging again. */
    final long judge() {
        return jdkWaits > 0 ? SchedulerClock.NEVER : scheduler.judge.whenIdle();
    }

    /** In a task at a slow checkpoint: makes it yield if its budget is spent. */
    protected void offerSwitch(CarrierTask task, Operation operation, @Nullable Guard guard) {
        if (task.hasSpentBudget()) yieldTurn(task);
    }

    /** In a task: lets everything runnable go first. */
    protected void yieldTurn(CarrierTask task) {
        task.refillBudget();
        if (hasOtherWork()) task.stepAside();
    }

    /** In a task: like {@link #yieldTurn}, with {@code next} first if it is runnable. */
    protected void yieldTo(CarrierTask task, CarrierTask next) {
        if (next.loop == this && next.place == CarrierTask.QUEUED) queue.moveToFront(next);
        yieldTurn(task);
    }

    boolean hasOtherWork() {
        return !queue.isEmpty()
                || inbox.hasWork()
                || (channels != null && channels.isDue())
                || (!deadlines.isEmpty() && deadlines.earliest() <= scheduler.clock.nanoTime());
    }

    /** From any thread, while one task keeps the carrier: whether anyone else is waiting for it. */
    public boolean isAnyoneHeldUp() {
        return !queue.isEmpty()
                || inbox.hasTasksBesides(carrier.running())
                || (channels instanceof LoopPoller polling && live.size() > 1 && polling.poller.hasUnreported())
                || deadlines.earliest() <= scheduler.clock.nanoTime();
    }

    /** In a task: picks among a select's ready cases. */
    protected int choose(int count) {
        return ThreadLocalRandom.current().nextInt(count);
    }

    public final boolean isCallerOnCarrier() {
        Thread caller = Thread.currentThread();
        return (caller == carrier || (carrier.running() instanceof TaskState task && task.thread() == caller))
                && !finished;
    }

    protected final void enqueue(CarrierTask task) {
        queue.add(task);
        task.place = CarrierTask.QUEUED;
    }

    /** Has a task resumed, in case it can run. Returns false if it has ended. */
    protected final boolean wake(CarrierTask task) {
        switch (task.place) {
            case CarrierTask.PARKED -> enqueue(task);
            case CarrierTask.RUNNING -> task.resumeAgain = true;
            case CarrierTask.IN_JDK_WAIT -> {
                jdkWaits--;
                if (observer != null) observer.jdkWaitEnded(task.handle);
                enqueue(task);
            }
            default -> {}
        }
        return task.place != CarrierTask.ENDED;
    }

    private void arrive(CarrierTask task) {
        if (task.place == CarrierTask.UNADMITTED) admit(task);
        else if (!takesWakeUp(task, true) && !wake(task)) release(task);
    }

    private void admit(CarrierTask task) {
        enqueue(task);
        live.add(task);
        if (scheduler.lifecycle.isStopping()) task.cancelForShutdown();
    }

    @Override
    public final @Nullable TaskState spawn(
            Waiter spawner, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        boolean onCarrier = isCallerOnCarrier();
        // A call between an allocation and its stores would bring back their write barriers.
        long id = onCarrier ? nextId() : reservedIds.incrementAndGet();
        var task = new CarrierTask(this, id, name, body, owner);
        task.inheritShelter(spawner);
        if (observer != null) observer.spawned(task.handle, spawner);
        if (!onCarrier) {
            reachedFromOutside(task);
            return inbox.push(task) ? task : null;
        }
        admit(task);
        return task;
    }

    /** Hears, on another thread, that it is about to spawn or wake a task. */
    protected void reachedFromOutside(CarrierTask task) {}

    private long nextId() {
        if (lastId == lastReservedId) {
            lastId = reservedIds.getAndAdd(ID_BLOCK);
            lastReservedId = lastId + ID_BLOCK;
        }
        return ++lastId;
    }

    @Override
    protected final void cancelAll() {
        // Another thread cancels the tasks that it can see at once, since one may keep the carrier until it is
        // cancelled. Only the carrier is sure to see every task, so it is asked to finish the work.
        boolean onCarrier = isCallerOnCarrier();
        if (!onCarrier) {
            inbox.post(scheduler.lifecycle::finishCancelling);
        } else if (scheduler.failures.first() instanceof OutOfMemoryError) {
            cancellingGradually = true;
            scheduler.lifecycle.noteAllCancelled();
            cancelAFew();
            return;
        }
        scheduler.lifecycle.cancelTogether(live.copy(), onCarrier);
    }

    /**
     * With the heap full: cancels just enough tasks to last until the next poll. Cancelling takes memory, which only
     * tasks that end give back.
     */
    private void cancelAFew() {
        int left = SWITCHES_PER_POLL + 2;
        for (TaskState task = live.oldest(); task != null && (left > 0 || queue.isEmpty()); ) {
            if (!task.isCancelled()) {
                task.cancelForShutdown();
                if (task.isCancelled()) left--;
            }
            // Interrupting can switch tasks. If this one has ended meanwhile it points to itself, so start again.
            task = task.younger() == task ? live.oldest() : task.younger();
        }
    }

    @Override
    public final void recheck() {
        inbox.post(() -> {});
    }

    @Override
    protected final void abandon() {
        inbox.post(() -> {
            finished = true;
            // A virtual thread that is never resumed may keep a monitor's other waiters blocked for ever.
            inbox.close(RunLoop::release);
            for (CarrierTask task = queue.poll(); task != null; task = queue.poll()) release(task);
        });
    }

    /** Hands a task that this loop will not resume to whoever else can run it. */
    static void release(CarrierTask task) {
        if (task.fiber != null) task.loop.engine.release(task);
    }

    @Override
    public final void set(DeadlineAction action) {
        if (!isCallerOnCarrier()) inbox.post(() -> set(action));
        else if (!action.isCleared()) deadlines.add(action);
    }

    @Override
    public final void clear(DeadlineAction action) {
        action.markCleared();
        if (isCallerOnCarrier()) deadlines.remove(action);
        else inbox.post(() -> deadlines.remove(action));
    }

    @Override
    public final List<TaskState> tasks() {
        return live.copy();
    }

    @Override
    public final String listName() {
        return scheduler.name();
    }

    @Override
    public final Stream<Thread> listedThreads() {
        return live.copy().stream().flatMap(task -> Stream.ofNullable(task.thread()));
    }

    @Override
    public final List<TaskState> tasksAndArrivals() {
        List<CarrierTask> arrivals = inbox.arrivals();
        if (arrivals.isEmpty()) return tasks();
        return Stream.concat(tasks().stream(), arrivals.stream()).distinct().toList();
    }

    @Override
    public final <T> T whilePaused(Function<StackReader, T> look) {
        return isLive() && !isCallerOnCarrier() ? new LoopPause<>(this, look).ask() : look.apply(stackReader());
    }

    /**
     * Returns a reader that one thread may use. A bare continuation that it reads must be the caller, or must not be
     * resumed meanwhile.
     */
    protected final StackReader stackReader() {
        Function<FiberTask, StackTraceElement[]> reader = engine.stackReader();
        return task -> {
            if (task == Waiter.ofCaller()) return Thread.currentThread().getStackTrace();
            return task instanceof CarrierTask other && other.fiber != null
                    ? reader.apply(other)
                    : StackReader.NO_FRAMES;
        };
    }

    /** From any thread: returns the stack of whatever has the carrier. */
    public final StackTraceElement[] stackOfRunning() {
        Thread own = carrier.running() instanceof TaskState task ? task.thread() : null;
        return (own != null ? own : carrier).getStackTrace();
    }

    @Override
    public final long pulse() {
        return 2 * switches + (carrier.running() == null ? 1 : 0);
    }

    @Override
    public boolean letsWatchdogDoze() {
        return inbox.isSleeping();
    }

    @Override
    public final Counters counters() {
        int arrivals = inbox.arrivals().size();
        return scheduler.tally.with(live.size() + arrivals, live.ended(), queue.size() + arrivals, switches);
    }

    @Override
    public final boolean isStillIdle() {
        return queue.isEmpty() && !inbox.hasWork();
    }

    @Override
    public final boolean takeNewWaits() {
        boolean any = newWaits;
        newWaits = false;
        return any;
    }

    @Override
    public final DeadlineKeeper deadlineKeeper() {
        return this;
    }

    @Override
    public final boolean hasPendingDeadlines() {
        return !deadlines.isEmpty();
    }

    @Override
    protected final long nextGuardSerial() {
        return ++lastGuardSerial;
    }

    @Override
    public final boolean isLive() {
        return !finished;
    }
}
