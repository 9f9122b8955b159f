package dev.weft.internal.runtime;

import dev.weft.DeadlockException;
import dev.weft.diagnostics.Counters;
import dev.weft.spi.SchedulerClock;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A scheduler's way to its end, and the wait for it. */
final class Shutdown {
    // The phase only moves forward. It is set before the tasks are cancelled, and a spawner reads it after admitting
    // its task, so one of the two cancels every task.
    // The grace period is watched by whoever waits for the end, because the carrier may be the one that is stuck.
    private static final long LOOK_EVERY_NANOS = 50_000_000;

    /** Freeing stuck tasks takes a few looks, however short the grace period is. */
    private static final long TIME_TO_FREE_NANOS = 1_000_000_000;

    private enum Phase {
        OPEN,
        /** Takes no work from outside, and ends when its tasks have. */
        DRAINING,
        /** Its tasks are cancelled. */
        STOPPING
    }

    private final SchedulerCore scheduler;
    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.OPEN);
    private final CountDownLatch stoppingOrFinished = new CountDownLatch(1);
    private final CountDownLatch finished = new CountDownLatch(1);
    private final Latch end = Latch.external("Scheduler");
    private volatile boolean allCancelled;
    private volatile boolean abandoned;
    private volatile @Nullable Supplier<DeadlockException> deadlock;
    private boolean reportedAborting;
    final Shelters shelters = new Shelters(this);

    Shutdown(SchedulerCore scheduler) {
        this.scheduler = scheduler;
    }

    boolean isOpen() {
        return phase.get() == Phase.OPEN;
    }

    boolean isStopping() {
        return phase.get() == Phase.STOPPING;
    }

    /** Returns whether it is stopping, and the thread that stopped it has yet to cancel some tasks. */
    boolean isCancelling() {
        return isStopping() && stoppingOrFinished.getCount() > 0;
    }

    boolean isFinished() {
        return finished.getCount() == 0;
    }

    /** Returns what opens once the scheduler has ended. */
    Latch end() {
        return end;
    }

    void drain() {
        if (!phase.compareAndSet(Phase.OPEN, Phase.DRAINING)) return;
        scheduler.dispatcher.recheck();
        WatchClock.catchUp(); // a sleep of all tasks is suspect from now on
    }

    /** Cancels every task, now and to come. From any thread; it does not wait. */
    void stop() {
        // First, so that the trace shows the tasks as they stood.
        if (scheduler.tracer != null) scheduler.tracer.stopping();
        if (phase.getAndSet(Phase.STOPPING) == Phase.STOPPING) return;
        try {
            scheduler.dispatcher.cancelAll();
        } finally {
            stoppingOrFinished.countDown();
        }
    }

    /**
     * Before anything acts on a task's cancellation: completes the shutdown's cancelling, if that is under way. So no
     * task sees what another's cleanup did while it still takes itself for uncancelled.
     */
    void finishCancelling() {
        if (isStopping() && !allCancelled) scheduler.dispatcher.cancelAll();
    }

    /** For the dispatcher: cancels tasks and only then wakes them. It stops early if another thread got through first. */
    void cancelTogether(List<TaskState> tasks, boolean areAll) {
        CancelBatch.run(() -> {
            for (int i = 0; i < tasks.size() && !allCancelled; i++) tasks.get(i).cancelForShutdown();
            if (areAll) noteAllCancelled();
        });
    }

    void noteAllCancelled() {
        allCancelled = true;
    }

    /**
     * On the scheduler's own thread, before it aborts a stuck wait. That can let a task into a half-changed section, so
     * it fails the run, once, unless a deadlock report has said it all.
     */
    void reportAborting() {
        if (reportedAborting) return;
        reportedAborting = true;
        if (scheduler.failures.first() instanceof DeadlockException) return;
        scheduler.failures.endRun(new IllegalStateException(scheduler + " had to abort waits that ignore cancellation"
                + " and that nothing could end while it was shutting down, so their work may be half done."
                + Reports.leaks(scheduler.dispatcher.tasks())));
    }

    /** Says that every task has ended or been abandoned. */
    void finish() {
        if (scheduler.tracer != null) scheduler.tracer.finish();
        if (scheduler.watch != null) scheduler.watch.end();
        scheduler.exitHook.remove();
        finished.countDown();
        stoppingOrFinished.countDown();
        scheduler.dispatcher.unleash();
        end.open();
    }

    /**
     * On an ordinary thread: waits for the end, giving up on the tasks if they make no progress once cancelled. An
     * interrupt runs the action, and is restored afterwards.
     */
    void await(Runnable onInterrupt) {
        scheduler.outsiders.awaitEnd(() -> awaitOrGiveUp(onInterrupt));
    }

    private void awaitOrGiveUp(Runnable onInterrupt) {
        boolean interrupted = false;
        long grace = TimeUnit.NANOSECONDS.convert(scheduler.settings.shutdownGrace);
        long ended = -1;
        long giveUp = 0;
        long countSpawnsUntil = SchedulerClock.NEVER;
        long spawned = 0;
        boolean extended = false;
        while (true) {
            try {
                stoppingOrFinished.await();
                if (finished.await(Math.min(grace, LOOK_EVERY_NANOS), TimeUnit.NANOSECONDS)) {
                    if (!abandoned) scheduler.dispatcher.carrier.join();
                    break;
                }
                // Cleanup may spawn, but a task that goes on spawning must not pass for progress for ever.
                Counters tasks = scheduler.dispatcher.counters();
                if (TimeSource.REAL.nanoTime() < countSpawnsUntil) {
                    spawned = tasks.getEndedTasks() + tasks.getLiveTasks();
                    countSpawnsUntil = Math.min(countSpawnsUntil, TimeSource.REAL.deadlineAfter(grace));
                }
                long endedNow = Math.min(tasks.getEndedTasks(), spawned);
                if (endedNow != ended) {
                    giveUp = TimeSource.REAL.deadlineAfter(grace);
                    extended = false;
                } else if (TimeSource.REAL.nanoTime() >= giveUp) {
                    // Tasks that are freed run their finally blocks, which abandoned ones do not.
                    if (extended || !scheduler.liveness.willFreeTasks()) abandon();
                    giveUp = TimeSource.REAL.deadlineAfter(Math.max(grace, TIME_TO_FREE_NANOS));
                    extended = true;
                }
                ended = endedNow;
            } catch (InterruptedException _) {
                interrupted = true;
                onInterrupt.run();
            }
        }
        if (interrupted) Thread.currentThread().interrupt();
    }

    /** Gives up on the remaining tasks, and names them in a failure. */
    void abandon() {
        List<TaskState> rest = scheduler.dispatcher.tasksAndArrivals();
        if (rest.isEmpty() || abandoned) return;
        abandoned = true;
        String gaveUp = scheduler + " gave up on " + rest.size() + (rest.size() == 1 ? " task" : " tasks")
                + " that did not end within " + scheduler.settings.shutdownGrace.toMillis() + " ms of being cancelled.";
        scheduler.failures.endRun(new IllegalStateException(gaveUp + " Let CancellationException and"
                + " InterruptedException pass, ask Task.current().isCancelled() in loops, end long blocking calls with"
                + " onCancel, or allow more time with shutdownGrace." + Reports.list(rest)));
        leaveBehind(rest, () -> new IllegalStateException(gaveUp));
    }

    /** Ends a scheduler whose carrier will never come back, and has whoever waits for it fail with the report. */
    void abandonDeadlocked(Supplier<DeadlockException> report) {
        if (abandoned) return;
        abandoned = true;
        deadlock = report;
        scheduler.failures.endRun(report.get());
        List<TaskState> rest = scheduler.dispatcher.tasksAndArrivals();
        leaveBehind(rest, report);
        rest.forEach(TaskState::wakeJoiners);
    }

    /** Returns whether the carrier will never come back, which has then been logged. */
    boolean isDeadlocked() {
        return deadlock != null;
    }

    /** Throws the report if the carrier will never come back. */
    void throwIfDeadlocked() {
        if (deadlock instanceof Supplier<DeadlockException> report) throw report.get();
    }

    private void leaveBehind(List<TaskState> rest, Supplier<? extends RuntimeException> why) {
        if (scheduler.tracer != null) scheduler.tracer.recorder.close();
        Waiter.abandonAll(rest);
        scheduler.dispatcher.abandon();
        for (TaskState task : rest) task.failFutureOfAbandoned(why);
        finish();
    }
}
