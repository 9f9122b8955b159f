package dev.weft.internal.time;

/** Fires alarms. Each alarm is set once; both methods work from any thread and never switch tasks. */
public interface DeadlineKeeper {
    void set(DeadlineAction alarm);

    void clear(DeadlineAction alarm);
}
