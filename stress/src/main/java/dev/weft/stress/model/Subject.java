package dev.weft.stress.model;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * A real primitive beside its sequential model. {@link #perform} uses only the former, and every other method only the
 * latter. A call's result is a value, or the class of what it throws.
 */
abstract class Subject<O> {
    static final Object DONE = true;
    static final Object GAVE_UP = false;

    /** The calls that the model has parked, oldest first. */
    final List<Call<O>> parked = new ArrayList<>();

    /** Calls the real operation, in some task. */
    abstract Object perform(O operation, Patience patience) throws InterruptedException;

    /** Applies a new call to the model, which must {@link #end} or {@link #block} it, and may end parked ones. */
    abstract void predict(Call<O> call);

    /** Lets the model catch up after a parked call was cancelled. */
    void afterCancel() {}

    boolean isCancellable(Call<O> call) {
        return true;
    }

    /** Returns an operation that brings the end of the parked calls closer, if they are not cancellable. */
    O release() {
        throw new AssertionError("calls are still parked after they were cancelled: " + parked);
    }

    final void end(Call<O> call, Object result) {
        parked.remove(call);
        call.expected = result;
    }

    final void block(Call<O> call) {
        if (call.patience.waits()) parked.add(call);
        else end(call, GAVE_UP);
    }

    final List<Call<O>> parkedIn(Predicate<O> operation) {
        return parked.stream().filter(call -> operation.test(call.operation)).toList();
    }

    static Object done(Runnable operation) {
        operation.run();
        return DONE;
    }
}
