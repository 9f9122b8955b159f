package dev.weft.internal.monitoring;

import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.report.Stall;
import java.util.Objects;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import org.jspecify.annotations.Nullable;

/** Tells the Flight Recorder, if it is on. Until it is, no event class is even loaded, since that is slow. */
public final class FlightEvents {
    private FlightEvents() {}

    /** Returns whether the recorder has started. It then stays on. */
    public static boolean isOn() {
        return OptionalModules.JFR && FlightRecorder.isInitialized();
    }

    /** Has the action run when the recorder starts, and returns false if it cannot. For one thread at a time. */
    public static boolean listenForStart(Runnable action) {
        try {
            if (OptionalModules.JFR) StartListener.add(action);
            return true;
        } catch (OutOfMemoryError | LinkageError _) {
            return false;
        }
    }

    /** Undoes a successful {@link #listenForStart}, which would otherwise keep Weft's class loader alive. */
    public static void stopListening() {
        try {
            if (OptionalModules.JFR) StartListener.remove();
        } catch (OutOfMemoryError | LinkageError _) {
            // A listener too many does less harm than a dead watchdog.
        }
    }

    /** Not a record, whose equals would need memory when it is first called. */
    private static final class StartListener implements FlightRecorderListener {
        private static @Nullable StartListener added;
        private final Runnable action;

        StartListener(Runnable action) {
            this.action = action;
        }

        static void add(Runnable action) {
            added = new StartListener(action);
            FlightRecorder.addListener(added);
        }

        static void remove() {
            FlightRecorder.removeListener(Objects.requireNonNull(added));
        }

        @Override
        public void recorderInitialized(FlightRecorder recorder) {
            action.run();
        }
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
