package dev.weft.chan;

import dev.weft.ValueBody;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A case with its action, for {@link Select#choose}. It comes from {@link Case#then}, {@link Select#onTimeout} or {@link
 * Select#otherwise}, and can be used again as its case can.
 *
 * @param <R> what the action returns
 * @param <X> the checked exception that the action may throw
 */
public final class Branch<R extends @Nullable Object, X extends Exception> {
    /** Null in the branch that is taken when no case is ready within {@link #patience}. */
    final @Nullable Case when;

    final long patience;
    final ValueBody<R, X> action;

    Branch(@Nullable Case when, long patience, ValueBody<R, X> action) {
        this.when = when;
        this.patience = patience;
        this.action = requireAction(action);
    }

    static <A> A requireAction(A action) {
        return Objects.requireNonNull(action, "the branch's action is null: pass the code to run if it is chosen");
    }
}
