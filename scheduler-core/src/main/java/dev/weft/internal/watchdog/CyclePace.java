package dev.weft.internal.watchdog;

import dev.weft.internal.time.CoarseClock;

/** Says when to search a scheduler for cycles. The watchdog and the inspector take turns at it: see SchedulerWatch. */
final class CyclePace {
    /** Most waits end sooner, and are not worth describing. */
    static final int YOUNG_TICKS = 2;

    /** How often to search while a cycle could close with no change of the scheduler's pulse. */
    static final int POLL_TICKS = 4;

    private int inspectedAt = CoarseClock.ticks();
    private int pauseTicks = YOUNG_TICKS;
    private boolean polling = true;
    private boolean pressing;

    /** Returns whether it is time to search, given the tick at which the pulse last changed. */
    boolean isDue(int activeAt) {
        return (polling || inspectedAt - activeAt < YOUNG_TICKS) && CoarseClock.ticksSince(inspectedAt) >= pauseTicks;
    }

    /** Returns whether the last inspection holds until a task runs. */
    boolean isSettled() {
        return !polling;
    }

    /** Returns whether a cycle is about to be old enough to report, so that the watchdog must not doze. */
    boolean isPressing() {
        return pressing;
    }

    /** Forgets what the last inspection asked for. */
    void beginInspection() {
        inspectedAt = CoarseClock.ticks();
        pauseTicks = POLL_TICKS;
        polling = false;
        pressing = false;
    }

    /** Says whether to look again even if no task runs. */
    void poll(boolean wanted) {
        polling = wanted;
    }

    /** Says that a cycle will be old enough to report after so many ticks. */
    void expectReportIn(int ticks) {
        if (ticks > POLL_TICKS) return;
        pauseTicks = Math.min(pauseTicks, ticks);
        pressing = true;
    }
}
