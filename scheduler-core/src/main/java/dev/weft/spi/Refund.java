package dev.weft.spi;

/**
 * How a primitive takes back what it gave to a waiter that cannot run, such as a lock, a permit or the only wake-up.
 * Without one, the waiters behind it would be stranded. See {@link SchedulerWaiter#offerRefund}.
 *
 * <p>The scheduler calls both methods on any thread, with the guard free. They must not switch or pass a checkpoint.
 */
@FunctionalInterface
public interface Refund {
    /**
     * Passes on what the waiter was given, if its node {@linkplain WaitNode#isClaimed is claimed}. If it is not, the
     * waiter got nothing: this unlinks the node, and lets in those that it held back. Take the guard before looking.
     */
    void refund(WaitNode node);

    /**
     * Returns whether anyone waits for the primitive who is not a task of {@code paused}, a hosted scheduler that is
     * between pumps. Only then are that scheduler's tasks refunded, and they must try again once they run. By default
     * only a waiter that will never run is refunded.
     */
    default boolean isWantedOutside(SchedulerWaiter.SingleCarrier paused) {
        return false;
    }
}
