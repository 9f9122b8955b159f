package dev.weft.chan;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.spi.TaskOwner;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/** A task of a stage. A decorator's wrapper can end it before its body begins, and the stage must hear of that too. */
final class StageTask implements TaskOwner {
    // Only the task itself touches this state.
    private final Consumer<Throwable> onThrow;
    private boolean accountedFor;

    private StageTask(Consumer<Throwable> onThrow) {
        this.onThrow = onThrow;
    }

    /** Spawns the body. Unless that returns, {@code onThrow} is told why, once and in the task. */
    static Task go(String name, Body<?> body, Consumer<Throwable> onThrow) {
        var owner = new StageTask(onThrow);
        return TaskOwner.go(owner, name, () -> owner.run(body));
    }

    private void run(Body<?> body) {
        accountedFor = true;
        try {
            body.run();
        } catch (Throwable thrown) {
            onThrow.accept(thrown);
        }
    }

    /** A wrapper that fails after the body has run is left to the scheduler. */
    @Override
    public boolean takeFailure(Task task, Throwable failure) {
        if (accountedFor) return false;
        accountedFor = true;
        onThrow.accept(failure);
        return true;
    }

    @Override
    public void ended(Task task) {
        if (!accountedFor) onThrow.accept(new CancellationException(task + " was cancelled before it began"));
    }
}
