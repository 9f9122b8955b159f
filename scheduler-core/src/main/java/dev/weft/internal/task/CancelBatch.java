package dev.weft.internal.task;

import dev.weft.internal.util.Log;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Cancellations that take effect together: all are made before any of their waiters is woken. Otherwise, with threads,
 * one task's cleanup could close a channel under another that is about to be cancelled too.
 */
public final class CancelBatch {
    // Only the canceller uses it. A region's action may cancel more, so actions are queued to keep the stack flat.
    final Queue<Runnable> actions = new ArrayDeque<>();
    final Queue<Runnable> wakeUps = new ArrayDeque<>();

    private CancelBatch() {}

    static boolean isOpenIn(Waiter canceller) {
        return canceller.coldIfAny() instanceof ColdState coldState && coldState.cancelBatch != null;
    }

    /** Makes the cancellations now, and wakes their waiters at the end of the caller's outermost batch. */
    public static void run(Runnable cancellations) {
        run(Waiter.ofCaller(), _ -> cancellations.run());
    }

    static void run(Waiter canceller, Consumer<CancelBatch> cancellations) {
        ColdState coldState = canceller.cold();
        if (coldState.cancelBatch != null) {
            cancellations.accept(coldState.cancelBatch);
            return;
        }
        var batch = new CancelBatch();
        coldState.cancelBatch = batch;
        try {
            cancellations.accept(batch);
        } finally {
            try {
                drain(batch.actions, canceller);
            } finally {
                coldState.cancelBatch = null;
                drain(batch.wakeUps, canceller);
            }
        }
    }

    private static void drain(Queue<Runnable> steps, Waiter canceller) {
        for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
            try {
                step.run();
            } catch (RuntimeException | Error e) {
                // The failure is not the canceller's, so it is not thrown there. The other steps must still run.
                if (canceller.scheduler != null) canceller.scheduler.failures.endRun(e);
                else Log.error("The action of a cancel scope failed", e);
            }
        }
    }
}
