package dev.weft.sync;

import dev.weft.Body;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.TaskOwner;
import dev.weft.support.Failures;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs one body once, however many callers ask. The end of that body happens-before the return of every call. */
public final class Once {
    private static final Operation RUN = Operation.cancellable("run");

    private final SharedCall call = new SharedCall("Once", null);

    /** Makes a Once that has not run. */
    public Once() {}

    /**
     * Returns a supplier that calls {@code compute} on first use, and gives everyone that result, null included. If
     * {@code compute} throws, every {@code get} throws that same exception. Since they share it, Weft
     * suppresses nothing on it, and logs later failures instead. Afterwards {@code compute} is let go.
     *
     * <p>Its {@code get} switches and sees cancellation as {@link #run} does.
     */
    public static <T extends @Nullable Object> Supplier<T> value(Supplier<T> compute) {
        return new Memo<>(Objects.requireNonNull(compute, "Once.value needs a supplier that computes the value"));
    }

    /** Names this Once in reports, and returns it. */
    public Once named(String name) {
        call.guard.name(name);
        return this;
    }

    /**
     * Runs {@code body} if this is the first call, and otherwise waits until the first call's body has ended. May switch.
     *
     * <p>A body that throws has still run: its own caller gets the exception, and all others return normally. But if it
     * throws while its caller is cancelled, or with the error of a context that it did not make itself, the next caller
     * runs its own body instead. A call from inside the body
     * waits for itself.
     *
     * @throws CancellationException if the caller is cancelled on entry or while it waits
     */
    public <X extends Exception> void run(Body<X> body) throws X {
        Objects.requireNonNull(body, "Once.run needs a body to run");
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(RUN, call.guard);
        if (!call.isFinished() && call.runOrWait(caller, RUN)) runAsFirst(body);
    }

    /** Returns the Once as reports show it. */
    @Override
    public String toString() {
        return call.guard.toString();
    }

    private <X extends Exception> void runAsFirst(Body<X> body) throws X {
        boolean cancelled = false;
        long begunAt = Failures.beginSharedCall();
        try {
            body.run();
        } catch (Throwable thrown) {
            cancelled = Failures.isCallersOwn(thrown, begunAt);
            throw thrown;
        } finally {
            if (cancelled) call.resign();
            else call.finish();
        }
    }

    private static final class Memo<T extends @Nullable Object> implements Supplier<T>, Body<RuntimeException> {
        // The fields are written only by the runner of once, and read after it has finished.
        private final Once once = new Once();
        private @Nullable Supplier<T> compute;
        private @Nullable T value;
        private @Nullable Throwable failure;

        Memo(Supplier<T> compute) {
            this.compute = compute;
        }

        @Override
        @SuppressWarnings("NullAway") // The value is null only if compute returned null, so T allows it.
        public T get() {
            once.run(this);
            if (failure != null) throw Failures.<RuntimeException>rethrow(failure);
            return value;
        }

        @Override
        public void run() {
            long begunAt = Failures.beginSharedCall();
            try {
                value = Objects.requireNonNull(compute).get();
                failure = null;
            } catch (Throwable thrown) {
                // Should once judge otherwise and finish, the failure is what later callers get.
                failure = thrown;
                if (Failures.isCallersOwn(thrown, begunAt)) throw thrown;
                TaskOwner.markShared(thrown);
            }
            compute = null;
        }
    }
}
