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
        String name = owner.getName();
        return name.isEmpty() ? "thread #" + owner.threadId() : "thread " + Text.quote(name);
    }
}
