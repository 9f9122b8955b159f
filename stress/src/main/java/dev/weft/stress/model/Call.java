package dev.weft.stress.model;

import org.jspecify.annotations.Nullable;

/** One call of an operation: how the model says it ends, and how it did. Null stands for "still parked". */
final class Call<O> {
    final O operation;
    final Patience patience;

    @Nullable
    Object expected;

    volatile @Nullable Object actual;

    Call(O operation, Patience patience) {
        this.operation = operation;
        this.patience = patience;
    }

    @Override
    public String toString() {
        return operation + " " + patience;
    }
}
