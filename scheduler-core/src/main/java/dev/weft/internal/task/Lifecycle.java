package dev.weft.internal.task;

import dev.weft.DeadlockException;
import dev.weft.internal.time.CoarseClock;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A scheduler's phases, from open to finished, and those who listen for them. */
public final class Lifecycle {
    // The phase only moves forward. It is set before the tasks are cancelled, and a spawner reads it after admitting
    // its task, so one of the two cancels every task.
    /** Hears of a scheduler's phases, on whichever thread brings them about. Only {@code starting} may throw. */
    public interface Listener {
        /** No task has run yet. */
        default void starting() {}

        /** The tasks are about to be cancelled. This can come more than once. */
        default void stopping() {}

        /** The remaining tasks are about to be abandoned, after which they may run in parallel. */
        default void abandoning() {}

        /** Every task has ended or been abandoned, or the scheduler could not start. This can come more than once. */
        default void finished() {}
    }

    private enum Phase {
        OPEN,
        /** Takes no work from outside, and ends when its tasks have. */
        DRAINING,
        /** Its tasks are cancelled. */
        STOPPING
    }

    private final SchedulerCore scheduler;

    /** An array, since it is also walked when the heap is full. */
    private final Listener[] listeners;

    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.OPEN);
    private final CountDownLatch stoppingOrFinished = new CountDownLatch(1);
    private final CountDownLatch finished = new CountDownLatch(1);
    private final Latch end = Latch.external("Scheduler");
    private final AtomicLong tasksTold = new AtomicLong();
    private volatile boolean allCancelled;
    private volatile boolean abandoned;
    private volatile @Nullable Supplier<DeadlockException> deadlock;
    final Shelters shelters = new Shelters(this);

    Lifecycle(SchedulerCore scheduler, List<Listener> listeners) {
        this.scheduler = scheduler;
        this.listeners = listeners.toArray(new Listener[0]);
    }

    /** Returns its listener of a type, or null if it has none. */
    public <L extends Listener> @Nullable L listener(Class<L> type) {
        for (Listener listener : listeners) {
            if (type.isInstance(listener)) return type.cast(listener);
        }
        return null;
    }

    /** Starts the scheduler's thread. */
    public void start() {
        for (Listener listener : listeners) listener.starting();
        try {
            scheduler.dispatcher.carrier.start();
        } catch (RuntimeException | Error noThread) {
            for (Listener listener : listeners) listener.finished();
            throw new IllegalStateException(
                    "Could not start the thread of " + scheduler + ". Close schedulers that are no longer needed, lower"
                            + " stackSize, or raise the system's limit. The cause: " + noThread,
                    noThread);
        }
    }

    /** Returns whether being idle can mean a deadlock. A scheduler that still takes work from outside is never stuck. */
    public boolean isJudging() {
        return scheduler.hasMain() || !isOpen();
    }

    public boolean isOpen() {
        return phase.get() == Phase.OPEN;
    }

    public boolean isStopping() {
        return phase.get() == Phase.STOPPING;
    }

    /** Returns whether it is stopping, and the thread that stopped it has yet to cancel some tasks. */
    public boolean isCancelling() {
        return isStopping() && stoppingOrFinished.getCount() > 0;
    }

    public boolean isFinished() {
        return finished.getCount() == 0;
    }

    /** Returns what opens once the scheduler has ended. */
    public Latch end() {
        return end;
    }

    public void drain() {
        if (!phase.compareAndSet(Phase.OPEN, Phase.DRAINING)) return;
        scheduler.dispatcher.recheck();
        CoarseClock.catchUp(); // a sleep of all tasks is suspect from now on
    }

    /** Cancels every task, now and to come. From any thread; it does not wait. */
    public void stop() {
        // First, so that the trace shows the tasks as they stood.
        for (Listener listener : listeners) listener.stopping();
        if (phase.getAndSet(Phase.STOPPING) == Phase.STOPPING) return;
        try {
            scheduler.dispatcher.cancelAll();
        } finally {
            stoppingOrFinished.countDown();
        }
    }

    /**
     * Completes a shutdown's cancelling, if that is under way. Call it before acting on a task's cancellation.
     * Otherwise that task's cleanup could close a channel, and a task that is not yet cancelled would take it for the
     * end of its input.
     */
    public void finishCancelling() {
        if (isStopping() && !allCancelled) scheduler.dispatcher.cancelAll();
    }

    /** For the dispatcher: cancels tasks and only then wakes them. It stops early if another thread got through first. */
    public void cancelTogether(List<TaskState> tasks, boolean areAll) {
        // Most runs leave no task but main, which has ended, and need not load the code that cancels.
        if (areAll && tasks.size() == 1 && tasks.getFirst().isDone()) {
            noteAllCancelled();
            return;
        }
        CancelBatch.run(() -> {
            for (int i = 0; i < tasks.size() && !allCancelled; i++) {
                TaskState task = tasks.get(i);
                task.cold().cancellation.hearingIsProgress = true;
                task.cancelForShutdown();
            }
            if (areAll) noteAllCancelled();
        });
    }

    /** Returns how many of the tasks that the shutdown found have since been told of their cancellation. */
    public long tasksTold() {
        return tasksTold.get();
    }

    void noteTaskTold() {
        tasksTold.incrementAndGet();
    }

    public void noteAllCancelled() {
        allCancelled = true;
    }

    /** Says that every task has ended or been abandoned. */
    void finish() {
        for (Listener listener : listeners) listener.finished();
        finished.countDown();
        stoppingOrFinished.countDown();
        scheduler.dispatcher.unleash();
        end.open();
    }

    /** On an ordinary thread: waits until it is stopping, and from then on for so long. Returns whether it has finished. */
    public boolean awaitFinish(long nanosOnceStopping) throws InterruptedException {
        stoppingOrFinished.await();
        return finished.await(nanosOnceStopping, TimeUnit.NANOSECONDS);
    }

    /** Returns whether tasks were left behind, so that the scheduler's thread may never end. */
    public boolean isAbandoned() {
        return abandoned;
    }

    /**
     * Fails the scheduler, abandons the tasks that are left, and finishes.
     *
     * @param why makes the failure of each of their futures
     */
    public void abandon(List<TaskState> rest, RuntimeException failure, Supplier<? extends RuntimeException> why) {
        abandoned = true;
        scheduler.failures.endRun(failure);
        leaveBehind(rest, why);
        finish();
    }

    /** Ends a scheduler whose carrier will never come back, and has whoever waits for it fail with the report. */
    public void abandonDeadlocked(Supplier<DeadlockException> report) {
        if (abandoned) return;
        deadlock = report;
        List<TaskState> rest = scheduler.census.tasksAndArrivals();
        abandon(rest, report.get(), report);
        rest.forEach(TaskState::wakeJoiners);
    }

    /** Returns whether the carrier will never come back, which has then been logged. */
    boolean isDeadlocked() {
        return deadlock != null;
    }

    /** Throws the report if the carrier will never come back. */
    public void throwIfDeadlocked() {
        if (deadlock instanceof Supplier<DeadlockException> report) throw report.get();
    }

    /** Abandons these tasks, which park for good at their next Weft call. */
    public void leaveBehind(List<TaskState> rest, Supplier<? extends RuntimeException> why) {
        for (Listener listener : listeners) listener.abandoning();
        Waiter.abandonAll(rest);
        scheduler.dispatcher.abandon();
        for (TaskState task : rest) task.failFutureOfAbandoned(why);
    }
}
