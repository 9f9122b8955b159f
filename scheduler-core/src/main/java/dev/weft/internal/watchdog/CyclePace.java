package dev.weft.internal.watchdog;

import dev.weft.internal.time.CoarseClock;

/** Says when the search for cycles has to look at a scheduler. It is handed over like the other fields of a Watch. */
final class CyclePace {
    /** Most waits end sooner, and are not worth describing. */
    static final int YOUNG_TICKS = 2;

    /** How often to look while a cycle can close with no sign of life from the scheduler. */
    static final int POLL_TICKS = 4;

    private int inspectedAt = CoarseClock.ticks();
    private int pauseTicks = YOUNG_TICKS;
    private boolean polling = true;
    private boolean pressing;

    /** Returns whether it is time to look, given the tasks' last sign of life. */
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
