package dev.weft;

import org.jspecify.annotations.Nullable;

/**
 * Code that returns a value and may throw a checked exception.
 *
 * @param <T> what it returns
 * @param <X> what it may throw
 */
@FunctionalInterface
public interface ValueBody<T extends @Nullable Object, X extends Exception> {
    /** Runs the code. */
    T call() throws X;
}
