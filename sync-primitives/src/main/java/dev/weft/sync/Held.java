package dev.weft.sync;

/**
 * Releases a lock at the end of a try-with-resources block: {@code try (var _ = mutex.hold()) { ... }}.
 *
 * <p>A lock has one of these for each mode, so holding allocates nothing, and every {@code close} is one more release.
 */
public interface Held extends AutoCloseable {
    /**
     * Releases the lock. Never switches, and works in a cancelled task.
     *
     * @throws IllegalMonitorStateException if the lock is not held
     */
    @Override
    void close();
}
