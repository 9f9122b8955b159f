package dev.weft.internal.time;

/** Fires deadline actions. Each action is set once; both methods work from any thread and never switch tasks. */
public interface DeadlineKeeper {
    void set(DeadlineAction action);

    void clear(DeadlineAction action);
}
