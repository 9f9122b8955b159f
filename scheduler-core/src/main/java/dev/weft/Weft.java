package dev.weft;

import dev.weft.internal.runtime.BlockingCall;
import dev.weft.internal.runtime.TaskState;
import dev.weft.internal.runtime.Waits;
import dev.weft.spi.SchedulerWaiter;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Runs programs and spawns tasks; meant to be imported statically. All but {@code go} also works on ordinary threads.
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
     * @throws DeadlockException if all tasks wait for each other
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
        Waits.sleep(duration);
    }

    /** Lets every task that is runnable now have one turn. May switch. */
    public static void yieldNow() {
        Waits.yieldTo(null);
    }

    /** Like {@link #yieldNow}, but {@code next} runs first if it is runnable on the same carrier. May switch. */
    public static void yieldTo(Task next) {
        Waits.yieldTo(Objects.requireNonNull(next, "the task to yield to is null: use yieldNow()").state);
    }

    /** Returns the time on the scheduler's clock, which is virtual in a simulation. Never switches. */
    public static Instant now() {
        return SchedulerWaiter.current().clock().now();
    }

    /** Like {@link System#nanoTime}, on the scheduler's clock. Only differences mean anything. Never switches. */
    public static long nanoTime() {
        return SchedulerWaiter.current().clock().nanoTime();
    }

    /** Returns random numbers that a simulation can replay. They are not fit for secrets. Never switches. */
    public static RandomGenerator random() {
        return Waits.random();
    }

    /**
     * Waits for a stage and returns its value, or fails as {@link java.util.concurrent.CompletableFuture#join} would. It
     * is never part of a deadlock. May switch; cancelling the caller leaves the stage alone.
     */
    public static <T extends @Nullable Object> T await(CompletionStage<T> stage) {
        return Waits.await(stage);
    }

    /**
     * Runs a body that would stall the carrier (file I/O, native code, a long computation) on another thread, and waits
     * for it. All schedulers share at most 64 such threads, and further calls queue. May switch. Cancelling the caller
     * interrupts the body and still waits for it, so its result or exception is never lost.
     */
    public static <X extends Exception> void blocking(Body<X> body) throws X {
        BlockingCall.call(returningNull(body));
    }

    /** Like {@link #blocking(Body)}, and returns the body's result. */
    public static <T extends @Nullable Object, X extends Exception> T blocking(ValueBody<T, X> body) throws X {
        return BlockingCall.call(body);
    }

    /**
     * Runs cleanup that has to wait, hiding the caller's cancellation and interrupt from it. Both are back afterwards.
     * A context or group started inside can still cancel its own part. It switches only if the body does.
     */
    public static <X extends Exception> void uncancellable(Body<X> body) throws X {
        Waits.uncancellable(body);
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
