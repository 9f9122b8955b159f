package dev.weft.chan;

import dev.weft.Body;
import dev.weft.spi.DelayedSpawn;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A single event in the future, as in Go since 1.23. It runs on the clock of whoever made it, and never fires early.
 *
 * <p>A timer from {@link #after} gives one value to one receiver. While nobody waits on it, it costs nothing, holds off
 * no deadlock report and need not be stopped.
 */
public final class Timer extends Alarm implements ReceiveChan<Instant> {
    private final @Nullable DelayedSpawn action;

    private Timer(@Nullable DelayedSpawn action) {
        super("Timer");
        this.action = action;
    }

    /** Returns a timer whose value is due after the delay, or at once for a delay of zero or less. Never switches. */
    public static Timer after(Duration delay) {
        Timer timer = new Timer(null);
        timer.set(delay);
        return timer;
    }

    /**
     * Returns a timer that runs the action in a new task after the delay, unless it is stopped or the scheduler shuts
     * down first. It gives no value: receiving from it is like receiving from a nil channel. Never switches.
     *
     * @throws IllegalStateException outside a task
     */
    public static Timer afterFunc(Duration delay, Body<?> action) {
        Objects.requireNonNull(action, "the timer's action is null: for a timer to receive from, use Timer.after");
        Timer timer = new Timer(DelayedSpawn.of(action));
        timer.set(delay);
        return timer;
    }

    /** Names this timer in reports, and returns it. */
    public Timer named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run resets this timer, and returns it. While a task waits on it, a sleep of
     * all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public Timer shared() {
        guard.share();
        return this;
    }

    /**
     * Sets this timer to fire after the delay from now, whether or not it has fired or been stopped. No value of the
     * earlier setting can be received afterwards. Never switches, and works in a cancelled task.
     *
     * @return what {@link #stop} would have returned
     */
    public boolean reset(Duration delay) {
        SchedulerWaiter.checkpoint(RESET, guard);
        return set(delay);
    }

    /**
     * Keeps this timer from firing. Parked receivers stay parked, and an action that has started is not waited for.
     * Never switches, and works in a cancelled task.
     *
     * @return true if this forestalled a value that had not been received, however late, or a pending action
     */
    public boolean stop() {
        SchedulerWaiter.checkpoint(STOP, guard);
        return action == null ? unset() : action.stop();
    }

    private boolean set(Duration delay) {
        Objects.requireNonNull(delay, "the timer's delay is null: pass Duration.ZERO to fire at once");
        return action == null ? setOnce(Patience.of(delay)) : action.reset(delay);
    }
}
