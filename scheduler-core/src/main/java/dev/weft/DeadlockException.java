package dev.weft;

/** Every task waits for another, and nothing outside can wake any. The message says who waits for whom, and where. */
public final class DeadlockException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DeadlockException(String report) {
        super(report);
    }
}
