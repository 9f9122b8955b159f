package dev.weft.futex;

/** How a wait at a {@link ParkingSpot} ended. The ordinals are the results of WebAssembly's wait instructions. */
public enum WaitResult {
    /** A wake chose this waiter. */
    WOKEN,
    /** The word did not hold the expected value, so the caller never waited. */
    MISMATCH,
    /** The timeout passed first. */
    TIMED_OUT
}
