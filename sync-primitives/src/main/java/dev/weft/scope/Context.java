package dev.weft.scope;

import dev.weft.Body;
import dev.weft.ValueBody;
import dev.weft.chan.Case;
import dev.weft.spi.CancelScope;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.support.Failures;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Go's context: a cancellation, a deadline and values that are passed down a call tree. A context ends once, when it is
 * cancelled, its deadline passes or its parent ends. What was done before a cancel happens-before every call that sees it.
 *
 * <p>Only {@link #await} and {@link #check} may switch, and all else works in a cancelled task. A context starts no task
 * and no timer: its deadline, which is on the clock of whoever set it, matters only to those who wait on or run under it.
 */
public sealed class Context {
    private static final Operation DERIVE = Operation.immediate("derive");
    private static final Operation ERROR = Operation.immediate("error");
    private static final Operation CHECK = Operation.cancellable("check");
    private static final Operation RUN = Operation.immediate("run");
    private static final Operation UNWIND = Operation.cancellable("run");
    private static final Operation CANCEL = Operation.immediate("cancel");
    private static final Context BACKGROUND = new Context(null, null, null);

    /** No record: a chain may be too long to hash, compare or print by recursion. */
    private static final class Binding {
        final Key<?> key;
        final Object value;
        final @Nullable Binding outer;

        Binding(Key<?> key, Object value, @Nullable Binding outer) {
            this.key = key;
            this.value = value;
            this.outer = outer;
        }
    }

    /** Null if this context cannot end. */
    private final @Nullable Lifetime lifetime;

    private final @Nullable Instant deadline;
    private final @Nullable Binding bindings;

    private Context(@Nullable Lifetime lifetime, @Nullable Instant deadline, @Nullable Binding bindings) {
        this.lifetime = lifetime;
        this.deadline = deadline;
        this.bindings = bindings;
    }

    /** Returns the root context, which never ends and has no deadline and no values. */
    public static Context background() {
        return BACKGROUND;
    }

    /** Returns a child that can also be cancelled by itself. Close it when done, or this context keeps it. */
    public final Cancellable withCancel() {
        return derive(checkpoint(DERIVE).clock(), SchedulerClock.NEVER, deadline);
    }

    /** Returns a child that also ends after the timeout. With a timeout of zero or less it is born done. */
    public final Cancellable withTimeout(Duration timeout) {
        Objects.requireNonNull(timeout, "the context's timeout is null: for no timeout, use withCancel()");
        SchedulerClock clock = checkpoint(DERIVE).clock();
        Instant time = saturatedSum(clock.now(), timeout);
        return derive(clock, clock.deadlineAfter(timeout), earlierOfOwnAnd(time));
    }

    /** Returns a child that also ends at the given time. With a time that has passed it is born done. */
    public final Cancellable withDeadline(Instant time) {
        Objects.requireNonNull(time, "the context's deadline is null: for no deadline, use withCancel()");
        SchedulerClock clock = checkpoint(DERIVE).clock();
        return derive(clock, clock.deadlineAfter(Duration.between(clock.now(), time)), earlierOfOwnAnd(time));
    }

    /** Returns a context with this one's values that has no deadline and never ends. */
    public final Context detached() {
        return new Context(null, null, bindings);
    }

    /** Returns a child in which the key has the value. It ends when this context does. */
    public final <T> Context with(Key<T> key, T value) {
        requireKey(key);
        if (value == null)
            throw new NullPointerException("the value for " + key + " is null, which get() means as absent");
        return new Context(lifetime, deadline, new Binding(key, value, bindings));
    }

    /** Returns the value of the key's nearest binding, or null if there is none. Values outlast the context's end. */
    @SuppressWarnings("unchecked") // with() binds a Key<T> only to a T.
    public final <T> @Nullable T get(Key<T> key) {
        requireKey(key);
        for (Binding each = bindings; each != null; each = each.outer) {
            if (each.key == key) return (T) each.value;
        }
        return null;
    }

    /** Returns the earliest deadline of this context and its ancestors, or null if there is none. */
    public final @Nullable Instant deadline() {
        return deadline;
    }

    /** Returns why this context ended, the same exception every time, or null while it is live. */
    public final @Nullable ContextException error() {
        checkpoint(ERROR);
        return errorNow();
    }

    /** Returns the cause that was given to the cancel that ended this context, or else {@link #error}. */
    public final @Nullable Throwable cause() {
        ContextException error = error();
        return error == null || error.getCause() == null ? error : error.getCause();
    }

    /**
     * Throws {@link #error} if this context has ended. May switch, so a long computation that calls it lets others run.
     *
     * @throws CancellationException if the caller is cancelled, as it is inside this context's own {@link #run}
     */
    public final void check() {
        checkpoint(CHECK);
        ContextException error = errorNow();
        if (error == null || lifetime == null) return;
        // A caller that runs under this context is cancelled by now, or by this call, and must hear of it as such.
        lifetime.end(null);
        CancelScope.throwIfCancelled(CHECK, lifetime.guard());
        throw error;
    }

    /** Waits until this context has ended. May switch; cancellation of the caller leaves the context as it is. */
    public final void await() {
        lifetimeToWaitOn().await();
    }

    /** Returns a new select case that is ready once this context has ended. */
    public final Case awaiting() {
        return Case.of(lifetimeToWaitOn());
    }

    /** Like {@link #call}, for a body with no result. */
    public final <X extends Exception> void run(Body<X> body) throws X {
        requireBody(body);
        call(() -> {
            body.run();
            return true;
        });
    }

    /**
     * Calls the body in the calling task or thread, and cancels it if this context ends meanwhile. That ends a wait in
     * Weft, and a wait in the JDK that an interrupt ends (there is none on the {@code continuation} backend). The caller
     * is not cancelled afterwards. A body that returns keeps its result, and one that fails keeps its failure.
     * It switches only if the body does.
     *
     * @throws ContextException if the body was ended by this context; or, without calling it, if that has ended already
     * @throws CancellationException if the caller, or an enclosing body, is cancelled as well
     */
    public final <T extends @Nullable Object, X extends Exception> T call(ValueBody<T, X> body) throws X {
        requireBody(body);
        SchedulerWaiter caller = checkpoint(RUN);
        if (lifetime == null) return body.call();
        try (CancelScope region = CancelScope.open(lifetime.deadline(caller.clock()), lifetime.guard())) {
            if (!lifetime.enter(region)) {
                throwIfEnclosingCodeIsCancelled(lifetime, region);
                throw errorOfRegion();
            }
            try {
                return body.call();
            } catch (Throwable thrown) {
                if (!region.isCancelled() || thrown instanceof Error) throw thrown;
                Throwable failure = CancelScope.failureIn(thrown);
                if (failure != null) throw Failures.<X>rethrow(failure);
                throwIfEnclosingCodeIsCancelled(lifetime, region);
                throw errorOfRegion();
            } finally {
                lifetime.leave(region);
            }
        }
    }

    private static void throwIfEnclosingCodeIsCancelled(Lifetime lifetime, CancelScope region) {
        // An enclosing region may have ended along with this one, and not have been told yet.
        lifetime.end(null);
        if (region.isCancelledFromOutside()) CancelScope.throwIfCancelled(UNWIND, lifetime.guard());
    }

    private ContextException errorOfRegion() {
        ContextException error = errorNow();
        // A region's deadline is on its own clock, which may be ahead of this context's.
        return error == null ? Objects.requireNonNull(lifetime).earlyTimeout().error() : error;
    }

    private @Nullable ContextException errorNow() {
        Ending ending = lifetime == null ? null : lifetime.ending();
        return ending == null ? null : ending.error();
    }

    private SchedulerWaiter checkpoint(Operation operation) {
        return lifetime == null
                ? SchedulerWaiter.checkpoint(operation)
                : SchedulerWaiter.checkpoint(operation, lifetime.guard());
    }

    private Lifetime lifetimeToWaitOn() {
        return lifetime == null ? Lifetime.endless() : lifetime;
    }

    private Cancellable derive(SchedulerClock clock, long reading, @Nullable Instant time) {
        Lifetime derived = lifetime == null ? Lifetime.root(clock, reading) : lifetime.child(clock, reading);
        return new Cancellable(derived, time, bindings);
    }

    private Instant earlierOfOwnAnd(Instant time) {
        return deadline != null && deadline.isBefore(time) ? deadline : time;
    }

    private static Instant saturatedSum(Instant time, Duration delay) {
        long seconds = delay.toSeconds();
        if (seconds >= Instant.MAX.getEpochSecond() - time.getEpochSecond()) return Instant.MAX;
        if (seconds <= Instant.MIN.getEpochSecond() - time.getEpochSecond()) return Instant.MIN;
        return time.plus(delay);
    }

    private static void requireKey(Key<?> key) {
        Objects.requireNonNull(key, "the key is null: make one with new Context.Key<>(name), and keep it in a field");
    }

    private static void requireBody(Object body) {
        Objects.requireNonNull(body, "the body is null: pass the code to run under the context");
    }

    /**
     * Identifies a value in a context. Each key is distinct, whatever its name.
     *
     * @param <T> the type of the value
     */
    @SuppressWarnings("UnusedTypeParameter") // It ties with() to get().
    public static final class Key<T> {
        private final String name;

        /** Makes a key, with a name for messages. */
        public Key(String name) {
            this.name = Objects.requireNonNull(name, "a key needs a name, such as \"request id\"");
        }

        /** Returns the key's name. */
        @Override
        public String toString() {
            return name;
        }
    }

    /** A context that its holder can end. */
    public static final class Cancellable extends Context implements AutoCloseable {
        private final Lifetime own;

        private Cancellable(Lifetime own, @Nullable Instant deadline, @Nullable Binding bindings) {
            super(own, deadline, bindings);
            this.own = own;
        }

        /**
         * Declares that something outside the run cancels this context, and returns it. While a task waits on or under
         * it, a sleep of all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
         * This covers its descendants, and also the contexts that share a cancellable ancestor with it.
         */
        public Cancellable shared() {
            own.guard().share();
            return this;
        }

        /** Ends this context and all its descendants before it returns, unless this has ended already. */
        public void cancel() {
            end(null);
        }

        /** Like {@link #cancel()}, with a cause for {@link #error} to carry. */
        public void cancel(Throwable cause) {
            end(Objects.requireNonNull(cause, "the cause is null: to give none, call cancel()"));
        }

        /** The same as {@link #cancel()}, for try-with-resources. */
        @Override
        public void close() {
            cancel();
        }

        private void end(@Nullable Throwable cause) {
            SchedulerWaiter.checkpoint(CANCEL, own.guard());
            own.end(Ending.cancellation(cause, own));
        }
    }
}
