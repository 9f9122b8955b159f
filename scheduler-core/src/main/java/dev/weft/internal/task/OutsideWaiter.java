package dev.weft.internal.task;

import dev.weft.internal.time.DeadlineKeeper;
import dev.weft.internal.time.SharedTimer;
import dev.weft.internal.time.TimeSource;
import dev.weft.internal.util.Text;
import dev.weft.spi.SchedulerClock;

/** The waiter of a thread that is no task. */
public final class OutsideWaiter extends Waiter {
    private final Thread owner = Thread.currentThread();
    private final Spinner spinner = new Spinner();

    OutsideWaiter() {
        super(null);
        thread = owner;
    }

    @Override
    protected void awaitReady(long deadline) {
        ThreadParking.await(this, spinner, deadline, null);
    }

    @Override
    public void ready() {
        requireClaimed();
        ThreadParking.wake(this, null);
    }

    @Override
    public void yieldTurn() {
        ThreadParking.yieldThread();
    }

    @Override
    DeadlineKeeper deadlineKeeper() {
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
    public static String label(Thread thread) {
        String name = thread.getName();
        return name.isEmpty() ? "thread #" + thread.threadId() : "thread " + Text.quote(name);
    }
}
