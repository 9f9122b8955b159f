package dev.weft.sync;

import dev.weft.spi.CancelScope;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;

/** A {@link Cond} behind the JDK's interface. Times are on the caller's clock, so they are virtual in a simulation. */
final class LockCondition implements Condition {
    private final Cond cond;

    LockCondition(Cond cond) {
        this.cond = cond;
    }

    @Override
    public void await() throws InterruptedException {
        interruptibly(Patience.FOREVER);
    }

    @Override
    public void awaitUninterruptibly() {
        cond.await(Cond.AWAIT_UNINTERRUPTIBLY, Patience.FOREVER);
    }

    @Override
    public long awaitNanos(long nanos) throws InterruptedException {
        SchedulerClock clock = SchedulerWaiter.current().clock();
        long start = clock.nanoTime();
        interruptibly(nanos);
        return Math.max(nanos, 0) - (clock.nanoTime() - start);
    }

    @Override
    public boolean await(long time, TimeUnit unit) throws InterruptedException {
        return interruptibly(Patience.of(time, unit));
    }

    @Override
    @SuppressWarnings("JavaUtilDate") // The interface takes a Date.
    public boolean awaitUntil(Date deadline) throws InterruptedException {
        Objects.requireNonNull(deadline, "the deadline is null: use await() to wait without one");
        Instant now = SchedulerWaiter.current().clock().now();
        return interruptibly(Patience.of(Duration.between(now, Instant.ofEpochMilli(deadline.getTime()))));
    }

    @Override
    public void signal() {
        cond.signal();
    }

    @Override
    public void signalAll() {
        cond.broadcast();
    }

    @Override
    public String toString() {
        return cond.toString();
    }

    private boolean interruptibly(long nanos) throws InterruptedException {
        try {
            return cond.await(Cond.AWAIT, nanos);
        } catch (CancellationException cancellation) {
            throw CancelScope.asInterruption(cancellation);
        }
    }
}
