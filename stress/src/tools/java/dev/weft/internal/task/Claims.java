package dev.weft.internal.task;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** A wait has exactly one ending. This is in the runtime's package to make a waiter without making a thread. */
public final class Claims {
    private static final Operation WAIT = Operation.cancellable("wait");
    private static final dev.weft.spi.Outcome WOKEN = dev.weft.spi.Outcome.WOKEN;

    private Claims() {}

    @Outcome(
            id = {"true, false", "false, true"},
            expect = Expect.ACCEPTABLE,
            desc = "One claim won.")
    @Outcome(expect = Expect.FORBIDDEN, desc = "Both won, or neither.")
    public static class OneWinner {}

    private static Waiter armed() {
        var waiter = new OutsideWaiter();
        waiter.arm(WAIT);
        return waiter;
    }

    /** Two wakers under different guards, as when counterparts reach two cases of one select. */
    @JCStressTest
    @JCStressMeta(OneWinner.class)
    @State
    public static class TwoWakers {
        final Waiter waiter = armed();

        @Actor
        public void first(ZZ_Result result) {
            result.r1 = waiter.claim(WOKEN);
        }

        @Actor
        public void second(ZZ_Result result) {
            result.r2 = waiter.claim(WOKEN);
        }
    }

    /** A waker and a cancellation. */
    @JCStressTest
    @JCStressMeta(OneWinner.class)
    @State
    public static class WakerAndCancel {
        final Waiter waiter = armed();

        @Actor
        public void wake(ZZ_Result result) {
            result.r1 = waiter.claim(WOKEN);
        }

        @Actor
        public void cancel(ZZ_Result result) {
            result.r2 = waiter.claimCancellation();
        }
    }

    /** A waker and the timeout of a whole wait, in which the waker's value arrives exactly if it won. */
    @JCStressTest
    @JCStressMeta(OneWinner.class)
    @State
    public static class WakerAndTimeout {
        final Guard guard = Guard.of("Slot");
        final WaitQueue queue = new WaitQueue(guard);

        @Actor
        public void wake(ZZ_Result result) {
            WaitNode node;
            guard.lock();
            try {
                node = queue.claimFirst(WOKEN);
            } finally {
                guard.unlock();
            }
            result.r1 = node != null;
            if (node == null) return;
            node.value(true);
            node.ready();
        }

        @Actor
        public void timeOut(ZZ_Result result) {
            WaitNode node;
            guard.lock();
            try {
                node = SchedulerWaiter.current().arm(WAIT);
                queue.add(node);
            } finally {
                guard.unlock();
            }
            result.r2 = queue.await(node, SchedulerClock.PAST) != WOKEN || node.takeValue() == null;
        }
    }
}
