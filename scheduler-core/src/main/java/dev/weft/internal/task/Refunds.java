package dev.weft.internal.task;

import dev.weft.internal.util.SpinLimit;
import dev.weft.spi.Refund;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the refunds that a waiter has offered. A refund passes on a lock, a permit or a signal that the waiter was
 * woken for. The scheduler makes it if the waiter cannot run: it was abandoned, or its host has stopped pumping.
 */
public final class Refunds {
    // A waiter's offers form a stack, which is nearly always one deep. Only the waiter pushes. The waiter and the
    // scheduler race to pop with one compare-and-set, so what was handed over is either kept or refunded, never both.
    private record Stacked(Refund top, Object below) {}

    private Refunds() {}

    /** By the waiter itself. */
    public static void offer(Waiter waiter, Refund refund) {
        Object below;
        do {
            below = waiter.refunds;
        } while (!Waiter.REFUNDS.compareAndSet(waiter, below, below == null ? refund : new Stacked(refund, below)));
        // Whoever abandoned it may have come too early to see this offer.
        waiter.parkIfAbandoned();
    }

    /** By the waiter itself. Returns false if the refund has been made. */
    public static boolean withdraw(Waiter waiter, Refund refund) {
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
            makeForAbandoned(waiter, refund);
        }
    }

    /** After an overflow the guard may be locked for good. At any other time its holder is only slow. */
    private static void makeForAbandoned(Waiter waiter, Refund refund) {
        if (waiter.scheduler != null && waiter.scheduler.failures.first() instanceof StackOverflowError) {
            SpinLimit.tryRun(() -> refund.refund(waiter.node()));
        } else {
            refund.refund(waiter.node());
        }
    }

    /** Returns the innermost offer of a waiter that has been woken and has yet to run, or null. */
    public static @Nullable Refund ofWoken(Waiter waiter) {
        return top(waiter.refunds) instanceof Refund refund && waiter.isReady() ? refund : null;
    }

    /** Makes a refund, unless the waiter has withdrawn it. */
    public static void make(Waiter waiter, Refund refund) {
        if (take(waiter, refund)) refund.refund(waiter.node());
    }

    private static @Nullable Refund top(@Nullable Object offers) {
        return offers instanceof Stacked stacked ? stacked.top : (Refund) offers;
    }
}
