package dev.weft.internal.runtime;

import dev.weft.ValueBody;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code Weft.blocking}: a body on a pool thread, and the task that waits for it.
 *
 * @param <T> the body's result
 */
public final class BlockingCall<T extends @Nullable Object> implements Runnable {
    // Whoever sets taken decides: the pool thread runs the body, or a cancelled caller withdraws it.
    // The body runs in a cancel scope of the pool thread, so an interrupt cannot outlive it and hit the next call.
    // Each side writes its own volatile and then reads the other's, so a cancellation is never missed.
    private static final Operation CALL = Operation.cancellable("blocking");
    private static final Operation OUTLAST = Operation.uncancellable("blocking");

    private final ValueBody<T, ?> body;
    private final SchedulerCore scheduler;
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Latch returned = Latch.external("blocking call");
    private final AtomicBoolean taken = new AtomicBoolean();
    private volatile boolean cancelled;
    private volatile @Nullable Scope running;
    private @Nullable T result; // published by the latch, like thrown
    private @Nullable Throwable thrown;

    private BlockingCall(ValueBody<T, ?> body, SchedulerCore scheduler) {
        this.body = body;
        this.scheduler = scheduler;
    }

    /** Runs the body off the caller's carrier. An ordinary thread runs it itself. */
    public static <T extends @Nullable Object, X extends Exception> T call(ValueBody<T, X> body) throws X {
        Objects.requireNonNull(body, "the body is null");
        Waiter caller = Waiter.ofCaller();
        caller.pass(CALL, null);
        SchedulerCore scheduler = caller.scheduler;
        if (scheduler == null || !scheduler.dispatcher.offloadsBlockingCalls()) return body.call();
        return new BlockingCall<>(body, scheduler).<X>runAndAwait(caller);
    }

    private <X extends Exception> T runAndAwait(Waiter caller) throws X {
        BlockingPool.THREADS.execute(this);
        try {
            returned.await(caller, CALL, SchedulerClock.NEVER);
        } catch (CancellationException e) {
            if (taken.compareAndSet(false, true)) throw e;
            cancelled = true;
            Scope scope = running;
            if (scope != null) scope.cancel();
            returned.await(caller, OUTLAST, SchedulerClock.NEVER);
        }
        if (thrown != null) throw Waits.<X>rethrow(thrown);
        return Waits.<T>present(result);
    }

    @Override
    public void run() {
        if (!taken.compareAndSet(false, true)) return;
        Thread thread = Thread.currentThread();
        try (Scope scope = Scope.openPlain()) {
            running = scope;
            if (cancelled) scope.cancel();
            thread.setContextClassLoader(loader);
            scheduler.outsiders.watchChildrenOf(thread);
            scheduler.outsiders.watchThreadsBornHere();
            result = body.call();
        } catch (Throwable e) {
            thrown = e;
        } finally {
            Outsiders.stopWatchingThreadsBornHere();
            thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
            returned.open();
        }
    }
}
