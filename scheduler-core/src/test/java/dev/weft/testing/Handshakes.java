package dev.weft.testing;

import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.internal.deadlock.DeadlockProof;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.TimeSource;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Handshakes for a test that something does not happen. Nothing announces that, so each one wakes the thread that would
 * do it and waits until that thread has parked again.
 */
public final class Handshakes {
    private static final Duration LIMIT = Duration.ofSeconds(30);
    private static final Duration POLL = Duration.ofNanos(200_000);

    private Handshakes() {}

    /** Returns once the task is parked and its scheduler has since decided whether to give a deadlock verdict. */
    public static void awaitJudged(Task task) {
        Runs.awaitParked(task);
        SchedulerCore scheduler = TaskState.of(task).core();
        until("the tasks to wait", () -> scheduler.census.tasks().stream().noneMatch(Handshakes::runsBesideCaller));
        Thread carrier = scheduler.dispatcher.carrier;
        // This ends any proof that began too early. The next one is not tried before its rest is over.
        awaitNextPark(carrier);
        long rested = restUntil(scheduler);
        until("the proof to rest", () -> TimeSource.REAL.nanoTime() >= rested);
        // Between two parks lies one whole decision.
        awaitNextPark(carrier);
        awaitNextPark(carrier);
    }

    /** Returns once a task that its scheduler has given up on has run as far as it ever will. */
    public static void awaitLeftBehind(Task task) {
        TaskState state = TaskState.of(task);
        until(
                "the scheduler's thread to end",
                () -> !state.core().dispatcher.carrier.isAlive());
        if (state.thread() != null) awaitNextPark(state.thread());
    }

    private static boolean runsBesideCaller(TaskState task) {
        if (task.takesTurns() || task == Waiter.ofCaller()) return false;
        return task.thread() == null || task.thread().getState() == Thread.State.RUNNABLE;
    }

    /** Wakes a thread, and returns once it has parked again or ended. */
    private static void awaitNextPark(Thread thread) {
        // An unpark changes a virtual thread's state at once, and a platform thread's only when that runs.
        if (thread.isVirtual()) {
            LockSupport.unpark(thread);
            until(thread + " to park", () -> thread.getState() != Thread.State.RUNNABLE);
        } else {
            long before = parksOf(thread);
            LockSupport.unpark(thread);
            until(thread + " to park", () -> !thread.isAlive() || parksOf(thread) > before);
        }
    }

    private static long parksOf(Thread thread) {
        ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.threadId());
        return info == null ? 0 : info.getWaitedCount();
    }

    private static long restUntil(SchedulerCore scheduler) {
        try {
            Field field = DeadlockProof.class.getDeclaredField("restUntil");
            field.setAccessible(true);
            return field.getLong(scheduler.judge);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("DeadlockProof no longer says when its rest ends", e);
        }
    }

    private static void until(String what, BooleanSupplier done) {
        long start = System.nanoTime();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - start > LIMIT.toNanos()) throw new AssertionError("gave up waiting for " + what);
            Weft.sleep(POLL);
        }
    }
}
