package dev.weft.internal.runtime;

/** Fires alarms. Each alarm is set once; both methods work from any thread and never switch tasks. */
interface AlarmClock {
    void set(Alarm alarm);

    void clear(Alarm alarm);
}
