package dev.weft.internal.runtime;

import dev.weft.spi.Refund;
import dev.weft.spi.SchedulerWaiter.SingleCarrier;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the refunds that a waiter has offered, and makes them when it cannot run. */
final class Refunds {
    // A waiter's offers form a stack, which is nearly always one deep. Only the waiter pushes. The waiter and the
    // scheduler race to pop with one compare-and-set, so what was handed over is either kept or refunded, never both.
    private record Stacked(Refund top, Object below) {}

    private Refunds() {}

    /** By the waiter itself. */
    static void offer(Waiter waiter, Refund refund) {
        Object below;
        do {
            below = waiter.refunds;
        } while (!Waiter.REFUNDS.compareAndSet(waiter, below, below == null ? refund : new Stacked(refund, below)));
        // Whoever abandoned it may have come too early to see this offer.
        waiter.parkIfAbandoned();
    }

    /** By the waiter itself. Returns false if the refund has been made. */
    static boolean withdraw(Waiter waiter, Refund refund) {
        if (take(waiter, refund)) return true;
        // The refund may still be reading the node, so an abandoned waiter must not go on to another wait.
        waiter.parkIfAbandoned();
        return false;
    }

    /** Takes an offer off the top, and returns false if someone else has. */
    private static boolean take(Waiter waiter, Refund refund) {
        Object offers = waiter.refunds;
        Object below = offers instanceof Stacked stacked ? stacked.below : null;
        return top(offers) == refund && Waiter.REFUNDS.compareAndSet(waiter, offers, below);
    }

    /** From any thread, for a waiter that has been abandoned. */
    static void makeAll(Waiter waiter) {
        for (Refund refund = top(waiter.refunds); refund != null; refund = top(waiter.refunds)) {
            if (!take(waiter, refund)) continue;
            waiter.abandon(); // a waiter that was still running may have begun this wait since
            refund.refund(waiter.node());
        }
    }

    /**
     * On a hosted carrier between pumps: refunds the woken tasks that hold up someone outside their scheduler.
     *
     * @return whether a woken task keeps something, which an outsider may yet come to wait for
     */
    static boolean makeForOutsiders(RunQueue woken, SingleCarrier paused) {
        // Asking walks a primitive's queue, so each is asked once.
        Map<Refund, Boolean> wanted = new IdentityHashMap<>();
        boolean anyKept = false;
        // A refund may wake the next task of this scheduler, which then joins the run queue and is refunded in turn.
        for (int i = 0; i < woken.size(); i++) {
            CarrierTask task = woken.get(i);
            Refund refund = top(task.refunds);
            if (refund == null || task.signal != Waiter.READY) continue;
            if (!wanted.computeIfAbsent(refund, each -> each.isWantedOutside(paused))) anyKept = true;
            else if (take(task, refund)) refund.refund(task.node());
        }
        return anyKept;
    }

    private static @Nullable Refund top(@Nullable Object offers) {
        return offers instanceof Stacked stacked ? stacked.top : (Refund) offers;
    }
}
