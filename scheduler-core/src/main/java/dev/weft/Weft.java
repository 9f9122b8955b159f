package dev.weft;

import dev.weft.internal.calls.BlockingCall;
import dev.weft.internal.calls.TaskCalls;
import dev.weft.internal.jobs.TaskExecutor;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutorService;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs programs and spawns tasks; meant to be imported statically. All but {@code go} and {@code newExecutor} also
 * works on ordinary threads.
 *
 * <p>On one carrier, code is atomic between switch points: the calls that "may switch". Unless it says otherwise, such
 * a call throws {@link java.util.concurrent.CancellationException} if its caller is cancelled or interrupted.
 */
public final class Weft {
    private Weft() {}

    /**
     * Runs {@code main} as the first task of a new scheduler. When it ends, the other tasks are cancelled, and this
     * returns once they have unwound. Interrupting the caller cancels main.
     *
     * <p>The first failure of main or of an unowned task is thrown, with later ones suppressed on it. If main ends
     * because it was cancelled, what it threw is thrown.
     *
     * @throws DeadlockException if all tasks wait, and nothing else in the JVM could wake one
     * @throws TaskFailedException around another task's checked exception
     * @throws IllegalStateException inside a task, or if the JVM lacks the backend's flag
     */
    public static <X extends Exception> void run(Body<X> main) throws X {
        Scheduler.builder().run(main);
    }

    /** Like {@link #run}, and returns main's result. */
    public static <T extends @Nullable Object, X extends Exception> T call(ValueBody<T, X> main) throws X {
        return Scheduler.builder().call(main);
    }

    /**
     * Spawns a task on the caller's scheduler. Never switches: on one carrier the new task joins the back of the run
     * queue. What the caller did so far happens-before its start. If it fails, the run ends.
     *
     * @throws IllegalStateException outside a task
     */
    public static Task go(Body<?> body) {
        return TaskState.spawnFromCaller(null, body, null);
    }

    /** Like {@link #go(Body)}, with a name for reports. */
    public static Task go(String name, Body<?> body) {
        return TaskState.spawnFromCaller(requireName(name), body, null);
    }

    /** Waits for at least the duration, on the scheduler's clock. May switch. */
    public static void sleep(Duration duration) {
        TaskCalls.sleep(duration);
    }

    /** Lets every task that is runnable now have one turn. May switch. */
    public static void yieldNow() {
        TaskCalls.yieldTo(null);
    }

    /** Like {@link #yieldNow}, but {@code next} runs first if it is runnable on the same carrier. May switch. */
    public static void yieldTo(Task next) {
        TaskCalls.yieldTo(TaskState.of(Objects.requireNonNull(next, "the task to yield to is null: use yieldNow()")));
    }

    /** Returns the time on the scheduler's clock, which is virtual in a simulation. Never switches. */
    public static Instant now() {
        return SchedulerWaiter.current().clock().now();
    }

    /**
     * Returns {@link #now} as a clock in UTC, for libraries that take one. A task that reads it gets its own scheduler's
     * time, and any other thread gets the time of whoever called this. Never switches.
     */
    public static Clock clock() {
        SchedulerClock callers = SchedulerWaiter.current().clock();
        InstantSource time = () -> Waiter.ofCaller() instanceof TaskState ? now() : callers.now();
        return time.withZone(ZoneOffset.UTC);
    }

    /** Like {@link System#nanoTime}, on the scheduler's clock. Only differences mean anything. Never switches. */
    public static long nanoTime() {
        return SchedulerWaiter.current().clock().nanoTime();
    }

    /** Returns random numbers that a simulation can replay. They are not fit for secrets. Never switches. */
    public static RandomGenerator random() {
        return TaskCalls.random();
    }

    /**
     * Waits for a stage and returns its value, or fails as {@link java.util.concurrent.CompletableFuture#join} would. It
     * is part of a deadlock only if nothing in the JVM is left to complete the stage. May switch; cancelling the caller leaves the stage alone.
     */
    public static <T extends @Nullable Object> T await(CompletionStage<T> stage) {
        return TaskCalls.await(stage);
    }

    /**
     * Runs a body that would stall the carrier (file I/O, JDBC, native code, a long computation) on another thread, and
     * waits for it. May switch. An ordinary thread or a simulation runs the body in place.
     *
     * <p>The body runs to its end and is never interrupted, also in a cancelled task, so this is safe in a {@code
     * finally} and its result or exception is never lost. Weft's waits inside the body do see the cancellation.
     *
     * @throws java.util.concurrent.CancellationException in place of running the body, if a caller that has not yet
     *     heard of its cancellation comes to this very call a second time, as a loop does
     */
    public static <X extends Exception> void blocking(Body<X> body) throws X {
        BlockingCall.toItsEnd(returningNull(body));
    }

    /** Like {@link #blocking(Body)}, and returns the body's result. */
    public static <T extends @Nullable Object, X extends Exception> T blocking(ValueBody<T, X> body) throws X {
        return BlockingCall.toItsEnd(body);
    }

    /**
     * Like {@link #blocking(Body)}, for a body that something can end early: {@code socket::close}, {@code
     * process::destroy}, {@code statement::cancel}. May switch. If the caller is cancelled while the body runs, it runs
     * {@code onCancel} as if {@link #uncancellable}, waits for the body, and throws. A failure of {@code onCancel} is
     * thrown instead. If the caller is cancelled before the body begins, neither runs.
     *
     * @throws java.util.concurrent.CancellationException even if the body then returns; its cause is what the body threw
     */
    public static <X extends Exception> void blocking(Body<X> body, Body<? extends X> onCancel) throws X {
        BlockingCall.stoppedBy(returningNull(body), onCancel);
    }

    /** Like {@link #blocking(Body, Body)}, and returns the body's result. */
    public static <T extends @Nullable Object, X extends Exception> T blocking(
            ValueBody<T, X> body, Body<? extends X> onCancel) throws X {
        return BlockingCall.stoppedBy(body, onCancel);
    }

    /**
     * Like {@link #blocking(Body)}, for a body that nothing can end, such as a read of {@code System.in}. May switch. If
     * the caller is cancelled this throws at once. A body that has begun runs on, uninterrupted, and holds up no
     * shutdown. Its result is dropped and its failure is logged, so it should close what it opens.
     */
    public static <X extends Exception> void abandonable(Body<X> body) throws X {
        BlockingCall.abandonable(returningNull(body));
    }

    /** Like {@link #abandonable(Body)}, and returns the body's result. */
    public static <T extends @Nullable Object, X extends Exception> T abandonable(ValueBody<T, X> body) throws X {
        return BlockingCall.abandonable(body);
    }

    /**
     * Returns an ExecutorService that runs each job as a task of the caller's scheduler. Its {@code shutdown}, {@code
     * shutdownNow}, {@code close} and {@code awaitTermination} concern only its own jobs. A failure that no future takes
     * goes to {@link Scheduler.Builder#onFailure}, or else is logged; in a simulation it fails the test.
     *
     * <p>Submitting never switches. Waiting may, and throws InterruptedException if the caller is cancelled. If that
     * happens in {@code close}, it cancels the jobs, waits for them, and throws CancellationException. A caller that has
     * heard of its cancellation already is cleaning up, so its {@code close} lets the jobs finish.
     *
     * @throws IllegalStateException outside a task
     */
    public static ExecutorService newExecutor() {
        return new TaskExecutor(TaskState.ofCaller("newExecutor").core());
    }

    /**
     * Runs cleanup that has to wait, hiding the caller's cancellation and interrupt from it. Both are back afterwards.
     * A context or group started inside can still cancel its own part. A shutdown spares the tasks that the body spawns,
     * and theirs, until the body ends. Whatever the body throws is a failure, and never a clean exit. It switches only if
     * the body does.
     */
    public static <X extends Exception> void uncancellable(Body<X> body) throws X {
        TaskCalls.uncancellable(body);
    }

    static String requireName(String name) {
        return Objects.requireNonNull(name, "the name is null: leave it out for a numbered one");
    }

    static <X extends Exception> ValueBody<@Nullable Void, X> returningNull(Body<X> body) {
        Objects.requireNonNull(body, "the body is null");
        return () -> {
            body.run();
            return null;
        };
    }
}
