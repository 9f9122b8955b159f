package dev.weft;

/**
 * Code that returns nothing and may throw a checked exception.
 *
 * @param <X> what it may throw
 */
@FunctionalInterface
public interface Body<X extends Exception> {
    /** Runs the code. */
    void run() throws X;
}
