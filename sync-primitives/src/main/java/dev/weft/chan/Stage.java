package dev.weft.chan;

import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.spi.CancelScope;
import dev.weft.spi.TaskOwner;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One stage of a {@link Pipeline}: a task that feeds a channel, and closes it in the way that the task ended. */
abstract class Stage<R> {
    // Only the stage's task touches its state, until the pipeline has joined that task.
    // Invariant: the output is unbuffered, so a value is either held by the stage or has reached a receiver.
    final Chan<R> output;
    private final String name;
    private final List<Throwable> failures = new ArrayList<>();
    private @Nullable Task task;

    /** Why the output of a stage that was cut short has failed. */
    private static final class Stopped extends CancellationException {
        private static final long serialVersionUID = 1L;

        Stopped(Throwable cancellation) {
            super("the stage was stopped before its input ended, by the end of its pipeline's block or by a shutdown");
            initCause(cancellation);
        }
    }

    Stage(String name) {
        this.name = name;
        output = Chan.<R>unbuffered().named(name);
    }

    /** Sends until there is nothing more to send. However it ends, the tasks that it spawned have ended. */
    abstract void feed();

    /** Once the task has ended: returns what it took from its input and did not deliver. */
    abstract List<?> held();

    final void start() {
        task = StageTask.go(name, this::run, this::cutShort);
    }

    final Task task() {
        return Objects.requireNonNull(task);
    }

    /** Notes a failure, which the output gets once {@link #feed} has ended. */
    final void fail(Throwable failure) {
        failures.add(failure);
    }

    /** Once the task has ended: returns its failure, unless a receiver has been given that. */
    final @Nullable Throwable unheardFailure() {
        // A task of this stage may see an earlier stage stop before it is cancelled itself. Nothing has failed then.
        boolean failed =
                failures.stream().anyMatch(each -> !(each instanceof Stopped || each.getCause() instanceof Stopped));
        return failed ? output.unheardFailure() : null;
    }

    /** Returns the failure in what the calling task threw, or null if that is only its cancellation. */
    static @Nullable Throwable failureIn(Throwable thrown) {
        return Task.current().isCancelled() ? CancelScope.failureIn(thrown) : thrown;
    }

    /** Returns the first producer's own failure, so that it is wrapped once however many stages pass it on. */
    static Throwable causeOf(ChannelFailedException failedInput) {
        return Objects.requireNonNull(failedInput.getCause());
    }

    /** Cancels the tasks and waits for them, also in a cancelled task. */
    static void stop(List<Task> tasks) {
        CancelScope.together(() -> tasks.forEach(Task::cancel));
        Weft.uncancellable(() -> tasks.forEach(Task::join));
    }

    private void run() {
        feed();
        if (failures.isEmpty()) output.close();
        else output.close(TaskOwner.combine(failures));
    }

    private void cutShort(Throwable thrown) {
        if (failureIn(thrown) instanceof Throwable failure) fail(failure);
        output.close(failures.isEmpty() ? new Stopped(thrown) : TaskOwner.combine(failures));
    }
}
