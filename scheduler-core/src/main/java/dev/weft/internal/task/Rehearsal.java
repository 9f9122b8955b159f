package dev.weft.internal.task;

import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import java.util.concurrent.CancellationException;

/**
 * Shows the compiler that a wait can be cancelled. It leaves out every branch that it has not seen taken, and a task that
 * parks in such code is moved to the interpreter, frame by frame, when it is cancelled. So now and then a task of a crowd
 * begins with a mock wait, which is cancelled before it parks.
 */
final class Rehearsal {
    /** Rare enough for the compiler to keep the cancellation out of line. */
    private static final int TASKS_PER_REHEARSAL = 256;

    /** The wait has been compiled long before this many tasks have begun. */
    private static final int LAST_TASK = 1 << 16;

    private static final Operation WAIT = Operation.uncancellable("rehearsal");

    private Rehearsal() {}

    static boolean isDue(long taskId) {
        return taskId % TASKS_PER_REHEARSAL == 0 && taskId <= LAST_TASK;
    }

    /** In a task that nobody observes. It does not switch, and the shield keeps a real cancellation out of it. */
    static void run(TaskState task) {
        Cancellation cancellation = task.cold().cancellation;
        cancellation.shielded(() -> {
            var queue = new WaitQueue(GuardState.unnumbered("Rehearsal", GuardState.NOTHING_TO_ADD));
            WaitNode node = task.arm(WAIT);
            if (task.claim(Outcome.CANCELLED)) task.ready();
            try {
                queue.await(node, SchedulerClock.NEVER);
            } catch (CancellationException _) {
                cancellation.forgetThrown();
            }
        });
    }
}
