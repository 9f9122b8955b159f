package dev.weft.test.primitives;

import static dev.weft.Weft.go;

import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.test.primitives.Attempt.Ending;
import java.util.concurrent.CancellationException;

/** A timed wait in a task of its own, which another task cancels. So success, timeout and cancellation all race. */
final class Attempt {
    enum Ending {
        SUCCEEDED,
        TIMED_OUT,
        CANCELLED
    }

    private final Task task;
    private Ending ending;

    /** The wait returns false if it timed out. */
    Attempt(ValueBody<Boolean, InterruptedException> wait) {
        task = go("attempt", () -> {
            try {
                ending = wait.call() ? Ending.SUCCEEDED : Ending.TIMED_OUT;
            } catch (CancellationException | InterruptedException _) {
                ending = Ending.CANCELLED;
            }
        });
        go("canceller", task::cancel);
    }

    /** Waits for the end. */
    Ending ending() {
        if (!task.isDone()) task.join();
        return ending;
    }

    /** Waits for the end. */
    boolean succeeded() {
        return ending() == Ending.SUCCEEDED;
    }
}
