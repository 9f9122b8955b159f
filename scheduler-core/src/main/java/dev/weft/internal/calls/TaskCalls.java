package dev.weft.internal.calls;

import dev.weft.Body;
import dev.weft.internal.task.Dispatcher;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.Suppression;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The scheduler's own operations on the caller. {@link dev.weft.Weft} has their contracts. */
public final class TaskCalls {
    public static final Operation SLEEP = Operation.cancellable("sleep");
    private static final Operation SLEEP_NO_TIME = Operation.cancellable("sleep"); // a simulation tells them apart
    public static final Operation AWAIT = Operation.cancellable("await");
    public static final Operation YIELD = Operation.cancellable("yield");

    private TaskCalls() {}

    /** Sleeps. */
    public static void sleep(Duration duration) {
        Objects.requireNonNull(duration, "the duration is null: pass Duration.ZERO to not wait");
        Waiter caller = Waiter.ofCaller();
        caller.pass(duration.isPositive() ? SLEEP : SLEEP_NO_TIME, null);
        if (!duration.isPositive()) return;
        long deadline = caller.clock().deadlineAfter(duration);
        caller.arm(SLEEP);
        // The longest sleep is still a sleep, and so no deadlock.
        Outcome outcome = caller.park((Guard) null, Math.min(deadline, SchedulerClock.NEVER - 1));
        if (outcome == Outcome.CANCELLED) throw caller.cancellation();
    }

    /** Yields, to {@code next} if there is one and it is runnable. */
    public static void yieldTo(@Nullable TaskState next) {
        Waiter caller = Waiter.ofCaller();
        caller.passBeforeYield(YIELD);
        if (next != null) caller.yieldTo(next);
        else caller.yieldTurn();
    }

    /** Waits for a stage, and fails like its join. */
    public static <T extends @Nullable Object> T await(CompletionStage<T> stage) {
        Objects.requireNonNull(stage, "the stage to await is null");
        Waiter caller = Waiter.ofCaller();
        caller.pass(AWAIT, null);
        CompletableFuture<T> future = stage.toCompletableFuture();
        if (!future.isDone()) AwaitedFuture.await(future, caller);
        return outcomeOf(future);
    }

    private static <T extends @Nullable Object> T outcomeOf(CompletableFuture<T> done) {
        try {
            return done.join();
        } catch (CompletionException failed) {
            // A dependent stage keeps its wrapper, and join throws that one object at every caller.
            if (failed.getClass() != CompletionException.class || failed.getCause() == null) {
                Suppression.markShared(failed);
                throw failed;
            }
            Suppression.markShared(failed.getCause());
            var own = new CompletionException(failed.getMessage(), failed.getCause());
            for (Throwable suppressed : failed.getSuppressed()) own.addSuppressed(suppressed);
            throw own;
        }
    }

    /** Runs a body with cancellation hidden from it. */
    public static <X extends Exception> void uncancellable(Body<X> body) throws X {
        Objects.requireNonNull(body, "the body is null");
        Waiter.ofCaller().uncancellable(body);
    }

    /** Returns the caller's source of random numbers. */
    public static RandomGenerator random() {
        SchedulerCore scheduler = Waiter.ofCaller().scheduler;
        return scheduler == null ? Dispatcher.anyThreadRandom() : scheduler.dispatcher.random();
    }

    /** Turns a cancelled wait into what an interruptible method of the JDK throws, which clears the flag. */
    public static InterruptedException asInterruption(CancellationException cancelled) {
        Waiter.ofCaller().cold().cancellation.expectFlagToBeRestored();
        Thread.interrupted();
        var interruption = new InterruptedException(cancelled.getMessage());
        interruption.initCause(cancelled);
        return interruption;
    }
}
