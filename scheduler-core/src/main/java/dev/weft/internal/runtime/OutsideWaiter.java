package dev.weft.internal.runtime;

import dev.weft.spi.SchedulerClock;

/** The waiter of a thread that is no task. */
final class OutsideWaiter extends Waiter {
    private final Thread owner = Thread.currentThread();
    private final Spinner spinner = new Spinner();

    OutsideWaiter() {
        super(null);
        thread = owner;
    }

    @Override
    void awaitReady(long deadline) {
        ThreadParking.await(this, spinner, deadline, null);
    }

    @Override
    public void ready() {
        requireClaimed();
        ThreadParking.wake(this, null);
    }

    @Override
    void yieldTurn() {
        ThreadParking.yieldThread();
    }

    @Override
    AlarmClock alarms() {
        return SharedTimer.FOR_OUTSIDERS;
    }

    @Override
    public SchedulerClock clock() {
        return TimeSource.REAL;
    }

    @Override
    public String toString() {
        return label(owner);
    }

    /** Returns an ordinary thread as reports show it. */
    static String label(Thread thread) {
        String name = thread.getName();
        return name.isEmpty() ? "thread #" + thread.threadId() : "thread " + Text.quote(name);
    }
}
