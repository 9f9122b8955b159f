package dev.weft.internal.monitoring;

import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.report.Stall;
import jdk.jfr.FlightRecorder;

/** Tells the Flight Recorder, if it is on. Until it is, no event class is even loaded, since that is slow. */
public final class FlightEvents {
    private FlightEvents() {}

    private static boolean isOn() {
        return OptionalModules.JFR && FlightRecorder.isInitialized();
    }

    /** Returns whether a recording is taking long parks now. */
    public static boolean wantsLongParks() {
        return isOn() && Events.LongPark.isWanted();
    }

    /** Records each task of the snapshot. */
    public static void longParks(Snapshot snapshot) {
        if (isOn()) snapshot.tasks().forEach(task -> Events.LongPark.record(snapshot.schedulerName(), task));
    }

    /** Records a stall. */
    public static void stall(Stall stall, long taskId, String taskName) {
        if (isOn()) Events.CarrierStall.record(stall, taskId, taskName);
    }

    /** Records a verdict or a suspicion on the snapshot's tasks. */
    public static void deadlock(Snapshot snapshot, boolean proven, String report) {
        if (isOn()) Events.Deadlock.record(snapshot, proven, report);
    }
}
