package dev.weft.test.internal.races;

import dev.weft.test.internal.IntTable;

/** Says at which of a task's visits to a site one run offers a switch, so that loops cost little and spins still end. */
final class Pace {
    // The first visits all offer one. After that one in each doubling does, and which one changes from run to run, so a
    // search gets to every visit. At long intervals the task offers its whole turn, since it may be spinning.
    static final int STEADY_PASSES = 32;
    private static final int STEADY_PLAIN_PASSES = 4;
    private static final int YIELD_EVERY = 64;
    private static final int YIELD_EVERY_PLAIN = 4096;

    enum Offer {
        /** No switch here, though another run may offer one. */
        NONE,
        SWITCH,
        YIELD
    }

    private final IntTable visits = new IntTable();
    private final int run;

    /** Takes the run's number, or zero if all runs must offer the same. */
    Pace(int run) {
        this.run = run;
    }

    boolean isFixed() {
        return run == 0;
    }

    Offer visit(int task, Site site, boolean plain, boolean isPrivate) {
        int visit = visits.get(task, site.code) % Integer.MAX_VALUE + 1;
        visits.put(task, site.code, visit);
        if (visit % (plain ? YIELD_EVERY_PLAIN : YIELD_EVERY) == 0) return Offer.YIELD;
        if (isPrivate) return Offer.NONE;
        if (visit <= (plain && !isFixed() ? STEADY_PLAIN_PASSES : STEADY_PASSES)) return Offer.SWITCH;
        return ((visit ^ run) & (Integer.highestOneBit(visit) - 1)) == 0 ? Offer.SWITCH : Offer.NONE;
    }

    /** Returns whether another run could have got another answer for the task's last visit. */
    boolean varied(int task, Site site, boolean plain) {
        return !isFixed() && visits.get(task, site.code) > (plain ? STEADY_PLAIN_PASSES : STEADY_PASSES);
    }
}
