package dev.weft.internal.sim;

import dev.weft.Task;
import dev.weft.internal.jdk.LinkedMaps;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.ColdState;
import java.util.LinkedHashMap;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What rewritten code needs of the simulated task that runs it. All but {@link #chooser} need such a caller. */
public final class CallingTask {
    private CallingTask() {}

    /** Returns the chooser of the caller's run, or null if the caller is no simulated task. */
    public static @Nullable Chooser chooser() {
        return Carrier.taskOfCaller() instanceof CarrierTask task && task.loop instanceof SimulatedLoop loop
                ? loop.run.chooser
                : null;
    }

    private static CarrierTask task() {
        return (CarrierTask) Objects.requireNonNull(Carrier.taskOfCaller());
    }

    /** Returns the caller. */
    public static Task handle() {
        return task().handle;
    }

    /** Returns whether a switch could let nobody in. */
    public static boolean isAlone() {
        CarrierTask task = task();
        return task.loop.live.size() <= 1 && task.loop.deadlines.isEmpty();
    }

    /** Returns whether the caller is neither entering a wait nor in a section that forbids switching. */
    public static boolean maySwitch() {
        CarrierTask task = task();
        return !task.isInWeftWait() && !(task.coldIfAny() instanceof ColdState cold && cold.forbidsSwitching());
    }

    /** Offers the caller's turn. Unlike {@code Weft.yield}, it never sees a cancellation. */
    public static void yieldTurn() {
        task().yieldTurn();
    }

    /** Returns whether the caller would change the map by reading an entry. */
    @SuppressWarnings("NonApiType") // only this class has an access order
    public static boolean reordersByReading(LinkedHashMap<?, ?> map) {
        return LinkedMaps.isAccessOrdered(map);
    }

    /** Fails the caller's run, and throws nothing that the program could catch. */
    public static void failRun(Throwable failure) {
        task().core().failures.endRun(failure);
    }
}
