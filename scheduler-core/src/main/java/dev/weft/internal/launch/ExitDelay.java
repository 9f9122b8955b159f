package dev.weft.internal.launch;

import dev.weft.internal.deadlock.Sleep;
import dev.weft.internal.snapshot.Reports;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.TimeSource;
import dev.weft.internal.util.Log;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** How long a shutdown hook keeps the JVM alive for a scheduler: until its end, and for one grace period at most. */
final class ExitDelay {
    private static final long LOOK_EVERY_NANOS = 20_000_000;

    private ExitDelay() {}

    /** On the hook's thread. Logs whatever the halt would otherwise hide. */
    static void awaitCleanup(SchedulerCore scheduler) {
        long deadline = TimeSource.REAL.deadlineAfter(scheduler.settings.shutdownGrace());
        while (!scheduler.lifecycle.isFinished() && !isStuckBehindExit(scheduler)) {
            if (TimeSource.REAL.hasReached(deadline)) {
                Log.warn("The JVM is halting, although " + scheduler + " has not ended within "
                        + scheduler.settings.shutdownGrace().toMillis()
                        + " ms of Signal.onShutdown() firing. Return from"
                        + " main or close the scheduler when it fires, or allow more time with shutdownGrace."
                        + Reports.list(scheduler.census.tasks()));
                break;
            }
            LockSupport.parkNanos(LOOK_EVERY_NANOS);
        }
        // The JVM may halt before the caller of run or close can report it.
        if (scheduler.failures.first() instanceof Throwable failure) {
            Log.error(scheduler + " failed while the JVM was shutting down", failure);
        }
    }

    /** A task in System.exit waits for this very hook, so its scheduler never ends. The others may still clean up. */
    private static boolean isStuckBehindExit(SchedulerCore scheduler) {
        if (Backends.sharesThread(scheduler.backend)) return isInExit(scheduler.dispatcher.carrier);
        long pulse = scheduler.census.pulse();
        List<TaskState> tasks = scheduler.census.tasks();
        var others = new ArrayList<TaskState>();
        for (TaskState task : tasks) {
            if (task.isParked() || !(task.thread() instanceof Thread own && isInExit(own))) others.add(task);
            // Main is the oldest task. It will never return, so the rest are cancelled as if it had.
            else if (scheduler.hasMain() && task == tasks.getFirst()) scheduler.lifecycle.stop();
        }
        if (others.size() == tasks.size()) return false;
        return (others.isEmpty() || Sleep.of(others).isSuspect()) && scheduler.census.pulse() == pulse;
    }

    private static boolean isInExit(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(Runtime.class.getName())
                        && frame.getMethodName().equals("exit"));
    }
}
