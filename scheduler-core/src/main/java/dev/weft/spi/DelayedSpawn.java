package dev.weft.spi;

import dev.weft.Body;
import dev.weft.internal.calls.SpawnTimer;
import java.time.Duration;

/**
 * Spawns a task after a delay, with nobody waiting meanwhile. A pending spawn holds off a deadlock, and is dropped when
 * its scheduler shuts down. Its methods work from any thread, with no guard held, and never switch.
 */
public abstract sealed class DelayedSpawn permits SpawnTimer {
    /** For the scheduler's own subclass. */
    protected DelayedSpawn() {}

    /**
     * Returns a spawn on the calling task's scheduler that is not yet pending.
     *
     * @throws IllegalStateException outside a task
     */
    public static DelayedSpawn of(Body<?> body) {
        return SpawnTimer.forCaller(body);
    }

    /** Schedules one spawn, and returns whether that replaced a pending one. The task never starts inside this call. */
    public abstract boolean reset(Duration delay);

    /** Drops the pending spawn, and returns whether there was one. It does not wait for a task already spawned. */
    public abstract boolean stop();
}
