package dev.weft.internal.config;

import dev.weft.Body;
import dev.weft.ValueBody;
import dev.weft.internal.util.Suppression;
import dev.weft.internal.util.Text;
import dev.weft.internal.util.Unchecked;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One piece of work inside the program's wrapper. The wrapper sees what the work throws, but cannot change or hide it.
 *
 * @param <T> the work's result
 */
public final class DecoratedWork<T extends @Nullable Object> {
    // Invariant: the work runs at most once, and only on the thread that is inside the wrapper. So that thread alone
    // touches the plain fields.
    private static final String WRAPPER = "The wrapper from Scheduler.Builder.decorate";
    private static final String RULE =
            " It must call run() on the Runnable that it was given, once, on its own thread.";

    private final ValueBody<T, ?> work;
    private volatile @Nullable Thread insideWrapper;
    private boolean ran;
    private @Nullable T result;
    private @Nullable Throwable thrown;

    private DecoratedWork(ValueBody<T, ?> work) {
        this.work = work;
    }

    /** In the spawner: returns a task's body inside its wrapper, or the body itself if there is no decorator. */
    public static Body<?> ofTask(@Nullable UnaryOperator<Runnable> decorator, Body<?> body) {
        if (decorator == null) return body;
        ValueBody<@Nullable Void, ?> decorated = DecoratedWork.<@Nullable Void>ofCall(decorator, () -> {
            body.run();
            return null;
        });
        return decorated::call;
    }

    /** Like {@link #ofTask}, for work with a result. */
    public static <T extends @Nullable Object> ValueBody<T, ?> ofCall(
            @Nullable UnaryOperator<Runnable> decorator, ValueBody<T, ?> body) {
        if (decorator == null) return body;
        var decorated = new DecoratedWork<>(body);
        Runnable wrapper = wrap(decorator, decorated::runWork);
        return () -> decorated.runInside(wrapper);
    }

    /** Returns a decorator that puts the outer one's wrapper around the inner one's. */
    @SuppressWarnings("NullAway") // a decorator's null is passed on, for wrap to refuse
    public static UnaryOperator<Runnable> nest(UnaryOperator<Runnable> outer, UnaryOperator<Runnable> inner) {
        return work -> inner.apply(work) instanceof Runnable wrapped ? outer.apply(wrapped) : null;
    }

    private static Runnable wrap(UnaryOperator<Runnable> decorator, Runnable work) {
        String problem = "The function given to Scheduler.Builder.decorate %s, so the work was not started. It must"
                + " return a Runnable that runs its argument.";
        Runnable wrapper;
        try {
            wrapper = decorator.apply(work);
        } catch (RuntimeException e) {
            throw new IllegalStateException(problem.formatted("threw " + Text.describe(e)), e);
        }
        if (wrapper == null) throw new IllegalStateException(problem.formatted("returned null"));
        return wrapper;
    }

    private void runWork() {
        if (!Thread.currentThread().equals(insideWrapper)) {
            throw new IllegalStateException(WRAPPER + " ran its work too early or on another thread." + RULE);
        }
        if (ran) throw new IllegalStateException(WRAPPER + " ran its work twice." + RULE);
        ran = true;
        try {
            result = work.call();
        } catch (Throwable e) {
            thrown = e;
            throw Unchecked.<RuntimeException>rethrow(e);
        }
    }

    private T runInside(Runnable wrapper) {
        insideWrapper = Thread.currentThread();
        try {
            wrapper.run();
        } catch (Throwable e) {
            if (!passesOnWorksException(e)) throw Unchecked.<RuntimeException>rethrow(failureOfWrapper(e));
        } finally {
            insideWrapper = null;
        }
        if (thrown != null) throw Unchecked.<RuntimeException>rethrow(thrown);
        if (!ran) throw new IllegalStateException(WRAPPER + " returned without running its work." + RULE);
        return Unchecked.<T>present(result);
    }

    @SuppressWarnings("ReferenceEquality") // the very exception
    private boolean passesOnWorksException(Throwable escaped) {
        return thrown != null && (escaped == thrown || escaped.getCause() == thrown);
    }

    private Throwable failureOfWrapper(Throwable escaped) {
        String when = ran ? " after its work had run: " : " and did not run its work: ";
        Throwable failure = escaped instanceof Error
                ? escaped
                : new IllegalStateException(WRAPPER + " threw" + when + Text.describe(escaped), escaped);
        return thrown == null ? failure : Suppression.combine(List.of(thrown, failure));
    }
}
