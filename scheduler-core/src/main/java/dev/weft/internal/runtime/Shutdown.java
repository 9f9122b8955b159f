package dev.weft.internal.runtime;

import dev.weft.diagnostics.Counters;
import dev.weft.spi.SchedulerClock;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/** A scheduler's way to its end, and the wait for it. */
final class Shutdown {
    // The phase only moves forward. It is set before the tasks are cancelled, and a spawner reads it after admitting
    // its task, so one of the two cancels every task.
    // The grace period is watched by whoever waits for the end, because the carrier may be the one that is stuck.
    private static final long LOOK_EVERY_NANOS = 50_000_000;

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
    private volatile boolean abandoned;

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

    /** Says that every task has ended or been abandoned. */
    void finish() {
        if (scheduler.tracer != null) scheduler.tracer.finish();
        if (scheduler.watch != null) scheduler.watch.end();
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
        boolean interrupted = false;
        long grace = TimeUnit.NANOSECONDS.convert(scheduler.settings.shutdownGrace);
        long ended = -1;
        long giveUp = 0;
        long countSpawnsUntil = SchedulerClock.NEVER;
        long spawned = 0;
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
                if (endedNow != ended) giveUp = TimeSource.REAL.deadlineAfter(grace);
                else if (TimeSource.REAL.nanoTime() >= giveUp) abandon();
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
        List<TaskState> rest = scheduler.dispatcher.tasks();
        if (rest.isEmpty() || abandoned) return;
        abandoned = true;
        scheduler.failures.endRun(new IllegalStateException(scheduler + " gave up on " + rest.size()
                + (rest.size() == 1 ? " task" : " tasks") + " that did not end within "
                + scheduler.settings.shutdownGrace.toMillis() + " ms of being cancelled. Let CancellationException"
                + " and InterruptedException pass, or allow more time with shutdownGrace." + Reports.list(rest)));
        if (scheduler.tracer != null) scheduler.tracer.recorder.close();
        rest.forEach(Waiter::abandon);
        scheduler.dispatcher.abandon();
        finish();
    }
}
