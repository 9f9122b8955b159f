package dev.weft.internal.calls;

import dev.weft.Body;
import dev.weft.ValueBody;
import dev.weft.internal.config.DecoratedWork;
import dev.weft.internal.report.UserFrames;
import dev.weft.internal.task.CancelLevel;
import dev.weft.internal.task.CancelRegion;
import dev.weft.internal.task.Cancellation;
import dev.weft.internal.task.CleanExits;
import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.Latch;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.Log;
import dev.weft.internal.util.Suppression;
import dev.weft.internal.util.Unchecked;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code Weft.blocking} or {@code Weft.abandonable}: a body on another thread, and the caller who waits.
 *
 * @param <T> the body's result
 */
public final class BlockingCall<T extends @Nullable Object> implements BlockingPool.Call {
    // The stage goes QUEUED -> RUNNING -> ENDED by the body's thread. A cancelled caller may put GIVEN_UP in place of
    // the first two, so exactly one side deals with the outcome.
    // The body runs in a region of its own thread. The caller writes cancelled and then reads running, and the body's
    // thread does the reverse, so the region never misses a cancellation.

    public static final String KIND = "blocking call";

    private static final Operation CALL = Operation.cancellable("blocking");
    private static final Operation OUTLAST = Operation.uncancellable("blocking");

    private enum Stage {
        QUEUED,
        RUNNING,
        ENDED,
        GIVEN_UP
    }

    private final ValueBody<T, ?> body;
    private final Waiter caller;
    private final boolean abandonable;
    private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Latch returned = new Latch(newGuard());
    private final AtomicReference<Stage> stage = new AtomicReference<>(Stage.QUEUED);
    private volatile boolean cancelled;
    private volatile @Nullable CancelRegion running;
    private volatile @Nullable Thread runner;
    private volatile @Nullable Waiter runnersWaiter;
    private @Nullable T result; // published by the stage and the latch, like the next two
    private @Nullable Throwable thrown;

    /** What was thrown, unless that is only the cancellation. */
    private @Nullable Throwable failure;

    private BlockingCall(ValueBody<T, ?> body, Waiter caller, boolean abandonable) {
        this.body = DecoratedWork.ofCall(caller.scheduler == null ? null : caller.scheduler.settings.decorator(), body);
        this.caller = caller;
        this.abandonable = abandonable;
    }

    /** Runs the body to its end, off the caller's carrier. An ordinary thread runs it itself. */
    public static <T extends @Nullable Object, X extends Exception> T toItsEnd(ValueBody<T, X> body) throws X {
        Objects.requireNonNull(body, "the body is null");
        Waiter caller = Waiter.ofCaller();
        caller.pass(isLoopingThoughCancelled(caller) ? CALL : OUTLAST, null);
        Cancellation cancellation = caller.cold().cancellation;
        if (caller.scheduler == null || caller.scheduler.isSimulated()) return cancellation.uninterrupted(body);
        var call = new BlockingCall<>(body, caller, false);
        try (CancelRegion region = CancelRegion.openPlain()) {
            region.onCancel(call::cancelBody);
            call.submit();
            call.returned.await(caller, OUTLAST, SchedulerClock.NEVER);
        }
        if (call.thrown != call.failure) cancellation.tell();
        return call.<X>outcome();
    }

    /**
     * Returns whether a cancelled caller has come to the same call a second time, which then throws. Throwing the first
     * time would skip cleanup, and throwing after the body would lose its result, but a loop of calls has to end.
     */
    private static boolean isLoopingThoughCancelled(Waiter caller) {
        Cancellation cancellation = caller.cold().cancellation;
        CancelLevel level = cancellation.level();
        if (caller.seesCancellation(Thread.currentThread().isInterrupted())) {
            return !cancellation.isTold() && level.repeats(wholeStack());
        }
        level.forgetBlockingCalls();
        return false;
    }

    private static List<String> wholeStack() {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(frame -> frame.getClassName() + "." + frame.getMethodName() + ":"
                                + frame.getLineNumber() + "@" + frame.getByteCodeIndex())
                        .toList());
    }

    /** Runs the body on another thread. If the caller is cancelled it runs the action, awaits the body and throws. */
    public static <T extends @Nullable Object, X extends Exception> T stoppedBy(
            ValueBody<T, X> body, Body<? extends X> onCancel) throws X {
        Objects.requireNonNull(onCancel, "onCancel is null: pass what ends the body, or use blocking(body)");
        BlockingCall<T> call = start(body, false);
        CancellationException cancelled = call.awaitOrGiveUp();
        if (cancelled == null) return call.<X>outcome();
        try {
            TaskCalls.uncancellable(onCancel);
        } catch (Exception | Error failure) {
            call.returned.await(call.caller, OUTLAST, SchedulerClock.NEVER);
            throw call.thrown == null
                    ? Unchecked.<X>rethrow(failure)
                    : Unchecked.<X>rethrow(Suppression.combine(List.of(failure, call.thrown)));
        }
        call.returned.await(call.caller, OUTLAST, SchedulerClock.NEVER);
        if (call.thrown instanceof Error error) throw error;
        // Even a result may be the action's doing, as the end of input is when a child has been killed.
        cancelled.initCause(call.thrown);
        throw cancelled;
    }

    /** Runs the body on another thread. If the caller is cancelled it throws at once, and the body runs on. */
    public static <T extends @Nullable Object, X extends Exception> T abandonable(ValueBody<T, X> body) throws X {
        BlockingCall<T> call = start(body, true);
        CancellationException cancelled = call.awaitOrGiveUp();
        if (cancelled != null) throw cancelled;
        return call.<X>outcome();
    }

    private static <T extends @Nullable Object> BlockingCall<T> start(ValueBody<T, ?> body, boolean abandonable) {
        Objects.requireNonNull(body, "the body is null");
        Waiter caller = Waiter.ofCaller();
        caller.pass(CALL, null);
        var call = new BlockingCall<T>(body, caller, abandonable);
        call.submit();
        return call;
    }

    private void submit() {
        countPending(1);
        // A simulation cannot schedule a real thread.
        if (caller.scheduler != null && caller.scheduler.isSimulated()) {
            caller.scheduler.spawn(caller, "blocking call", this::run, null);
        } else {
            try {
                BlockingPool.submit(this);
            } catch (IllegalArgumentException badLimit) {
                countPending(-1);
                throw badLimit;
            }
        }
    }

    private void countPending(int change) {
        if (caller.scheduler != null) caller.scheduler.tally.pendingBlockingCalls.addAndGet(change);
    }

    /**
     * Waits for the body, and returns null once it has ended. If the caller is cancelled first, this returns the
     * cancellation if the body has begun, and throws it if not.
     */
    private @Nullable CancellationException awaitOrGiveUp() {
        try {
            returned.await(caller, CALL, SchedulerClock.NEVER);
            return null;
        } catch (CancellationException e) {
            Stage found = stage.getAndSet(Stage.GIVEN_UP);
            if (found == Stage.QUEUED) {
                BlockingPool.withdraw(this);
                countPending(-1);
                throw e;
            }
            // A failure that came first is not the cancellation's doing.
            if (found == Stage.ENDED && failure != null) return null;
            cancelBody();
            return e;
        }
    }

    /**
     * The guard names the body's thread as its holder, so that a body which needs its caller's lock shows as a cycle.
     */
    private GuardState newGuard() {
        var guard = GuardState.unnumbered(KIND, wait -> {
            if (runnersWaiter instanceof Waiter own && stage.get() != Stage.ENDED) wait.heldBy(own, "run");
        });
        guard.share();
        return guard;
    }

    private void cancelBody() {
        cancelled = true;
        if (running instanceof CancelRegion region) region.cancel();
    }

    private <X extends Exception> T outcome() throws X {
        if (thrown == null) return Unchecked.<T>present(result);
        if (CleanExits.isOwnInterruption(thrown)) CleanExits.keepAsFailure(thrown);
        throw Unchecked.<X>rethrow(thrown);
    }

    @Override
    public void run() {
        if (!stage.compareAndSet(Stage.QUEUED, Stage.RUNNING)) return;
        try {
            runner = Thread.currentThread();
            Thread.currentThread().setContextClassLoader(loader);
            try (CancelRegion region = CancelRegion.openPlain()) {
                runIn(region);
            }
        } catch (RuntimeException | Error e) {
            thrown = failure = e;
        } finally {
            end();
        }
    }

    private void runIn(CancelRegion region) {
        Waiter own = Waiter.ofCaller();
        runnersWaiter = own;
        running = region;
        if (cancelled) region.cancel();
        try {
            result = own.cold().cancellation.uninterrupted(body);
        } catch (Throwable e) {
            thrown = e;
            failure = own.seesCancellation(false) && !CleanExits.isOwnInterruption(e) ? CleanExits.failureIn(e) : e;
        }
    }

    @Override
    public void refuse(Throwable noThread) {
        if (!stage.compareAndSet(Stage.QUEUED, Stage.RUNNING)) return;
        thrown = failure = new IllegalStateException(
                "Could not start a thread for a blocking call of " + caller + ". Lower -Dweft.blocking.threads, or"
                        + " raise the system's limit. The cause: " + noThread,
                noThread);
        end();
    }

    private void end() {
        countPending(-1);
        boolean givenUp = !stage.compareAndSet(Stage.RUNNING, Stage.ENDED);
        returned.open();
        if (givenUp && abandonable && failure != null) {
            Log.error("A call that " + caller + " had abandoned failed", failure);
        }
    }

    @Override
    public String describe() {
        StackTraceElement site = runner instanceof Thread thread ? UserFrames.find(thread.getStackTrace()) : null;
        // A body that is a method reference to the JDK has no line of its own.
        String where = site != null && site.getFileName() != null ? "at " + UserFrames.format(site) : "of " + caller;
        return stage.get() == Stage.GIVEN_UP && abandonable ? where + ", abandoned" : where;
    }
}
