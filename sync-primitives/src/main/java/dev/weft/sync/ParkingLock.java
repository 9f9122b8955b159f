package dev.weft.sync;

import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.support.Patience;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** What a {@link Mutex} and the two sides of an {@link RWMutex} have in common. */
abstract class ParkingLock implements Lock {
    abstract Guard guard();

    /** Returns the cancellable form of this lock's {@code lock} operation. */
    abstract Operation interruptibleLock();

    /** Takes the lock after the caller's checkpoint, waiting at most {@code nanos}. Returns whether it did. */
    abstract boolean acquire(SchedulerWaiter caller, Operation operation, long nanos);

    /** Releases the lock after the caller's checkpoint. */
    abstract void release(SchedulerWaiter caller);

    /**
     * Takes the lock like {@link #lock}, unless the caller is cancelled or interrupted first. May switch.
     *
     * @throws InterruptedException without the lock; the interrupt flag is cleared, but a cancelled task stays cancelled
     */
    @Override
    public void lockInterruptibly() throws InterruptedException {
        acquireInterruptibly(Patience.FOREVER);
    }

    /**
     * Like {@link #lockInterruptibly}, but gives up after the given time. May switch, even when that is zero.
     *
     * @return whether the caller now holds the lock
     * @throws InterruptedException without the lock; the interrupt flag is cleared, but a cancelled task stays cancelled
     */
    @Override
    public boolean tryLock(long time, TimeUnit unit) throws InterruptedException {
        return acquireInterruptibly(Patience.of(time, unit));
    }

    /**
     * Returns a new condition on this lock: a {@link Cond} whose waits throw {@link InterruptedException}, as the
     * interface requires. Signalling does not need the lock, and no wait returns spuriously. Never switches.
     */
    @Override
    public Condition newCondition() {
        return new LockCondition(new Cond(this, "Condition"));
    }

    private boolean acquireInterruptibly(long nanos) throws InterruptedException {
        Operation operation = interruptibleLock();
        try {
            return acquire(SchedulerWaiter.checkpoint(operation, guard()), operation, nanos);
        } catch (CancellationException cancellation) {
            throw CancelScope.asInterruption(cancellation);
        }
    }
}
