package dev.weft.spi;

/** How a wait ended. A waker claims one of the first three; the scheduler claims the last two. */
public enum Outcome {
    /** The waker completed the operation: the value, lock or signal now belongs to the waiter. */
    WOKEN,
    /** The primitive was closed, and the operation will never complete. */
    CLOSED,
    /** Nothing was handed over, but something changed: look again. */
    RETRY,
    /** The deadline passed first. */
    TIMED_OUT,
    /** The task or its scope was cancelled first, or its thread was interrupted. */
    CANCELLED
}
