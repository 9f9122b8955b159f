package dev.weft.internal.launch;

import dev.weft.DeadlockException;
import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.internal.config.Settings;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.Unchecked;
import dev.weft.spi.TaskOwner;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code run}: a scheduler that lives as long as its main task, and what main leaves for the caller.
 *
 * @param <T> main's result
 */
public final class MainRun<T extends @Nullable Object> implements TaskOwner {
    private final SchedulerCore scheduler;
    private final MainBody<T> main;

    private MainRun(SchedulerCore scheduler, ValueBody<T, ?> main) {
        this.scheduler = scheduler;
        this.main = new MainBody<>(main);
    }

    /**
     * Runs main on a new scheduler and waits for the end.
     *
     * @param written the body as the user wrote it, before any wrapping
     */
    public static <T extends @Nullable Object, X extends Exception> T call(
            Settings settings, ValueBody<T, X> main, Object written) throws X {
        refuseNesting();
        refuseClassInitializerOf(written);
        return new MainRun<>(Launcher.launch(settings, SchedulerCore.Mode.RUN), main).<X>run();
    }

    private <X extends Exception> T run() throws X {
        Termination.await(scheduler, spawnMain());
        Throwable thrown = main.thrown();
        Throwable failure = scheduler.failures.take();
        // A verdict is made on the carrier, whose stack is of no use to the reader. Give it the caller's.
        if (failure instanceof DeadlockException && failure != thrown) failure.fillInStackTrace();
        if (failure != null) throw Unchecked.<X>rethrow(failure);
        if (main.hasReturned()) return main.result();
        // Main was cancelled. That is no failure, but there is no result either.
        if (thrown instanceof Exception) throw Unchecked.<X>rethrow(thrown);
        throw new CancellationException("The main task was cancelled before it could finish");
    }

    /** Returns how to cancel it. */
    private Runnable spawnMain() {
        try {
            return TaskState.of(scheduler.spawn(Waiter.ofCaller(), "main", main, this))::cancelUnlessDone;
        } catch (RuntimeException | Error e) {
            scheduler.failures.endRun(e);
            return () -> {};
        }
    }

    @Override
    public boolean takeFailure(Task task, Throwable failure) {
        // Main's own checked exception is one that the caller declared; one from its cleanup need not be.
        if (failure == main.thrown()) scheduler.failures.endRun(failure);
        else scheduler.failures.endRun(TaskState.of(task), failure);
        return true;
    }

    @Override
    public void ended(Task task) {
        scheduler.lifecycle.stop();
    }

    private static void refuseNesting() {
        if (Waiter.ofCaller() instanceof TaskState task) {
            throw new IllegalStateException("run was called inside " + task + ", and runs do not nest. Call the code"
                    + " directly, spawn it with Weft.go, or use Group.run to wait for a set of tasks.");
        }
    }

    /** A lambda is a method of its class, so another thread cannot run it until that class is initialized. */
    private static void refuseClassInitializerOf(Object body) {
        String bodyClass = body.getClass().getName();
        // A StackWalker would take longer to load than a short program takes to run.
        for (StackTraceElement frame : Thread.currentThread().getStackTrace()) {
            if (bodyClass.startsWith(frame.getClassName() + "$$Lambda")
                    && frame.getMethodName().equals("<clinit>")) {
                throw new IllegalStateException("run was called while " + frame.getClassName() + " is being"
                        + " initialized, and its task would wait for that for ever. Move the call out of the static"
                        + " initializer, for example into main.");
            }
        }
    }
}
