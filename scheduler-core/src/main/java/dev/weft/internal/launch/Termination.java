package dev.weft.internal.launch;

import dev.weft.diagnostics.Counters;
import dev.weft.internal.snapshot.Reports;
import dev.weft.internal.task.CancelRegion;
import dev.weft.internal.task.Latch;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.TimeSource;
import dev.weft.internal.util.OwnThread;
import dev.weft.internal.util.Unchecked;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The wait for a scheduler's end. The waiting thread times the grace period, since the carrier itself may be stuck. */
public final class Termination {
    private static final Operation CLOSE = Operation.uncancellable("close");
    private static final long LOOK_EVERY_NANOS = 50_000_000;

    /** Freeing stuck tasks takes a few looks, however short the grace period is. */
    private static final long TIME_TO_FREE_NANOS = 1_000_000_000;

    private Termination() {}

    /** See {@link dev.weft.Scheduler#close}. */
    public static void close(SchedulerCore scheduler) {
        scheduler.lifecycle.stop();
        // Its own task cannot wait for its own end.
        if (Waiter.ofCaller().scheduler != scheduler) awaitEnd(scheduler, () -> {});
    }

    /**
     * Waits for the end without holding up the caller's own carrier, and throws an unowned failure once. Cancelling a
     * task that waits here stops the scheduler, unless the task is cleaning up already.
     */
    public static void awaitEnd(SchedulerCore scheduler, Runnable onInterrupt) {
        scheduler.dispatcher.unleash();
        Waiter caller = Waiter.ofCaller();
        if (caller.scheduler == null) {
            await(scheduler, onInterrupt);
        } else {
            try (CancelRegion region = CancelRegion.openPlain()) {
                if (!caller.cold().cancellation.isTold()) region.onCancel(scheduler.lifecycle::stop);
                if (caller.scheduler.isSimulated()) awaitInSimulation(scheduler, caller, onInterrupt);
                else awaitInTask(scheduler, caller);
            }
        }
        Throwable failure = scheduler.hasMain() ? null : scheduler.failures.take();
        if (failure != null) throw Unchecked.<RuntimeException>rethrow(failure);
    }

    /** The wait is a real one, so the simulation must take it for a blocking call. */
    private static void awaitInSimulation(SchedulerCore scheduler, Waiter caller, Runnable onInterrupt) {
        caller.uncancellable(() -> caller.cold().cancellation.uninterrupted(() -> {
            await(scheduler, onInterrupt);
            return true;
        }));
    }

    /** Waits on a thread of its own, since the cleanup that it waits for may need the blocking pool. */
    private static void awaitInTask(SchedulerCore scheduler, Waiter caller) {
        caller.pass(CLOSE, null);
        Latch ended = Latch.external("Scheduler");
        Runnable watchGrace = () -> {
            try {
                await(scheduler, () -> {});
            } finally {
                ended.open();
            }
        };
        OwnThread.service("weft-closer", watchGrace).start();
        ended.await(caller, CLOSE, SchedulerClock.NEVER);
    }

    /**
     * On an ordinary thread: waits for the end, abandoning the tasks if they make no progress once cancelled. An
     * interrupt runs the action, and is restored afterwards.
     */
    static void await(SchedulerCore scheduler, Runnable onInterrupt) {
        scheduler.judge.whileAwaitingEnd(() -> awaitOrAbandon(scheduler, onInterrupt));
    }

    private static void awaitOrAbandon(SchedulerCore scheduler, Runnable onInterrupt) {
        boolean interrupted = false;
        long grace = TimeUnit.NANOSECONDS.convert(scheduler.settings.shutdownGrace());
        long progress = -1;
        long abandonAt = 0;
        long countSpawnsUntil = SchedulerClock.NEVER;
        long spawned = 0;
        boolean extended = false;
        while (true) {
            try {
                if (scheduler.lifecycle.awaitFinish(Math.min(grace, LOOK_EVERY_NANOS))) {
                    if (!scheduler.lifecycle.isAbandoned()) scheduler.dispatcher.carrier.join();
                    break;
                }
                // Tasks that end count as progress. But those spawned after the first grace period do not, or a task
                // that goes on spawning would keep the shutdown waiting for ever.
                Counters tasks = scheduler.census.counters();
                if (TimeSource.REAL.nanoTime() < countSpawnsUntil) {
                    spawned = tasks.getEndedTasks() + tasks.getLiveTasks();
                    countSpawnsUntil = Math.min(countSpawnsUntil, TimeSource.REAL.deadlineAfter(grace));
                }
                // Being told counts too, once for each task: in a crowd, all may begin their cleanup before any ends.
                long progressNow = Math.min(tasks.getEndedTasks(), spawned) + scheduler.lifecycle.tasksTold();
                if (progressNow != progress) {
                    abandonAt = TimeSource.REAL.deadlineAfter(grace);
                    extended = false;
                } else if (TimeSource.REAL.nanoTime() >= abandonAt) {
                    // Tasks that are freed run their finally blocks, which abandoned ones do not.
                    if (extended || !scheduler.judge.willFreeTasks()) abandonRest(scheduler);
                    abandonAt = TimeSource.REAL.deadlineAfter(Math.max(grace, TIME_TO_FREE_NANOS));
                    extended = true;
                }
                progress = progressNow;
            } catch (InterruptedException _) {
                interrupted = true;
                onInterrupt.run();
            }
        }
        if (interrupted) Thread.currentThread().interrupt();
    }

    /** Abandons the remaining tasks, and names them in a failure. */
    private static void abandonRest(SchedulerCore scheduler) {
        List<TaskState> rest = scheduler.census.tasksAndArrivals();
        if (rest.isEmpty() || scheduler.lifecycle.isAbandoned()) return;
        String gaveUp = scheduler + " gave up on " + rest.size() + (rest.size() == 1 ? " task" : " tasks")
                + " that did not end within "
                + scheduler.settings.shutdownGrace().toMillis() + " ms of being cancelled.";
        var failure = new IllegalStateException(gaveUp + " Let CancellationException and"
                + " InterruptedException pass, ask Task.current().isCancelled() in loops, end long blocking calls with"
                + " onCancel, or allow more time with shutdownGrace." + Reports.list(rest));
        scheduler.lifecycle.abandon(rest, failure, () -> new IllegalStateException(gaveUp));
    }
}
