package dev.weft.chan;

import org.jspecify.annotations.Nullable;

/**
 * A function that may wait, and may throw a checked exception.
 *
 * @param <T> what it is given
 * @param <R> what it returns
 * @param <X> the checked exception that it may throw
 */
@FunctionalInterface
public interface Transform<T, R extends @Nullable Object, X extends Exception> {
    /** Returns the result for one value. */
    R apply(T value) throws X;
}
