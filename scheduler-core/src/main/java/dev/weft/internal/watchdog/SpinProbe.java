package dev.weft.internal.watchdog;

import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.Text;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a task that keeps the carrier is polling. Its stack cannot tell: once the loop is compiled, the JVM
 * stops it only outside the inlined call. So this probe counts the task's {@code try} operations for a while.
 */
final class SpinProbe implements Waiter.CheckpointProbe {
    private static final int MOST_OPERATIONS = 2000;
    private static final int POLLS_IN_A_SPIN = 200;

    /** What is polled, and from where. */
    record Spin(String operation, List<StackTraceElement> stack) {}

    private final CarrierTask task;
    private int operations; // the task's own, like polls
    private int polls;
    private volatile @Nullable Spin spin;

    SpinProbe(CarrierTask task) {
        this.task = task;
    }

    /** From any thread: starts counting. */
    void attach() {
        task.attach(this);
    }

    /** From any thread: stops counting. */
    void detach() {
        task.lower(Waiter.PROBED);
    }

    @Nullable
    Spin spin() {
        return spin;
    }

    @Override
    public void passed(Operation operation, @Nullable Guard guard) {
        boolean isPoll = operation.kind() == Operation.Kind.IMMEDIATE && Text.hasWord(operation.name(), "try");
        if (isPoll && ++polls == POLLS_IN_A_SPIN) {
            spin = new Spin(Waiter.describe(operation, guard), List.of(new Throwable().getStackTrace()));
        }
        if (spin != null || ++operations == MOST_OPERATIONS) detach();
    }
}
