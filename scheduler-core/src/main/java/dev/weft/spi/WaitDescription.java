package dev.weft.spi;

/**
 * What a {@link Guard.Describer} says about waiting on its primitive.
 *
 * <p>Any wait on a primitive that is not {@linkplain Guard#share shared} can be part of a deadlock. Naming its holder
 * lets reports show a cycle, and lets shutdown tell whether an outsider is about to end the wait.
 */
public interface WaitDescription {
    /** Returns the operation that is waiting. */
    Operation operation();

    /** Adds the primitive's state in a few words, such as {@code "count 2"}. */
    void detail(String state);

    /**
     * Names a holder that has to release the primitive before the wait can end.
     *
     * @param how the words before "by", such as {@code "held"} or {@code "held for reading"}
     */
    void heldBy(SchedulerWaiter holder, String how);

    /**
     * Names a waiter that has to be served first.
     *
     * @param role what that waiter is, such as {@code "writer"}
     */
    void queuedBehind(SchedulerWaiter waiter, String role);

    /** Says that nobody, inside the scheduler or outside, can complete this wait. */
    void neverCompletes();

    /** Suggests, in one sentence, what to check when this wait is part of a deadlock. */
    void hint(String advice);
}
