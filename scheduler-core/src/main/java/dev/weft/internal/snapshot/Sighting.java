package dev.weft.internal.snapshot;

import dev.weft.diagnostics.TaskInfo.State;
import dev.weft.internal.jdk.LockWait;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What a party was seen doing. It is in a Weft wait, or waits for a JDK lock, or neither.
 *
 * @param since when the wait began, on the {@code CoarseClock}, if anyone noted that
 */
public record Sighting(
        Party party,
        State state,
        boolean timed,
        List<WaitTarget> waits,
        @Nullable LockWait lock,
        OptionalInt since) {

    /** Returns whether an earlier sighting of the party shows the same wait. */
    public boolean continues(@Nullable Sighting earlier) {
        if (earlier == null || timed != earlier.timed || !waits.equals(earlier.waits)) return false;
        // An interrupt makes a thread park anew for the same JDK lock, so for a lock the start times are not compared.
        return Objects.equals(lock, earlier.lock) && (lock != null || since.equals(earlier.since));
    }
}
