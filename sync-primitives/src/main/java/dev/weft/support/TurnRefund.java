package dev.weft.support;

import dev.weft.spi.Guard;
import dev.weft.spi.Refund;
import dev.weft.spi.SchedulerWaiter.SingleCarrier;
import dev.weft.spi.WaitQueue;

/** The refund of something that a waiter can queue for again, so that a task between pumps may be made to return it. */
public abstract class TurnRefund implements Refund {
    private final Guard queuesGuard;
    private final WaitQueue[] queues;

    protected TurnRefund(Guard guard, WaitQueue... queues) {
        this.queuesGuard = guard;
        this.queues = queues;
    }

    @Override
    public final boolean isWantedOutside(SingleCarrier paused) {
        queuesGuard.lock();
        try {
            for (WaitQueue queue : queues) {
                for (var node = queue.first(); node != null; node = queue.behind(node)) {
                    if (node.waiter().carrier() != paused) return true;
                }
            }
            return false;
        } finally {
            queuesGuard.unlock();
        }
    }
}
