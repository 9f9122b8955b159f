package dev.weft.chan;

import dev.weft.spi.SchedulerWaiter;
import dev.weft.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives the time that was due, once per period, on the clock of whoever made it. It keeps its phase, and of the ticks that a slow
 * receiver misses it keeps only the oldest. While nobody waits on it, it costs nothing, holds off no deadlock report
 * and need not be stopped. Each tick goes to one receiver, and the tasks of one scheduler that wait get theirs in turn.
 */
public final class Ticker implements ReceiveChan<Instant> {
    private final Alarm alarm = new Alarm("Ticker");

    private Ticker() {}

    /**
     * Returns a ticker whose first tick is one period from now. Never switches.
     *
     * @throws IllegalArgumentException unless the period is positive
     */
    public static Ticker every(Duration period) {
        long nanos = nanosIn(period);
        Ticker ticker = new Ticker();
        ticker.alarm.setRepeating(nanos);
        return ticker;
    }

    /** Names this ticker in reports, and returns it. */
    public Ticker named(String name) {
        alarm.guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run resets this ticker, and returns it. While a task waits on it, a sleep of
     * all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public Ticker shared() {
        alarm.guard.share();
        return this;
    }

    /**
     * Starts a new period from now, also if this ticker was stopped. No earlier tick can be received afterwards. Never
     * switches, and works in a cancelled task.
     *
     * @throws IllegalArgumentException unless the period is positive
     */
    public void reset(Duration period) {
        long nanos = nanosIn(period);
        SchedulerWaiter.checkpoint(Alarm.RESET, alarm.guard);
        alarm.setRepeating(nanos);
    }

    /**
     * Ends the ticks, even one that is due. Parked receivers stay parked. Never switches, and works in a cancelled task.
     */
    public void stop() {
        SchedulerWaiter.checkpoint(Alarm.STOP, alarm.guard);
        alarm.unset();
    }

    @Override
    public Instant receive() {
        return alarm.receive();
    }

    @Override
    public Instant receiveOrNull() {
        return alarm.receiveOrNull();
    }

    @Override
    public @Nullable Instant tryReceive() {
        return alarm.tryReceive();
    }

    @Override
    public @Nullable Instant receiveWithin(Duration timeout) {
        return alarm.receiveWithin(timeout);
    }

    @Override
    public Case.Receive<Instant> receiving() {
        return alarm.receiving();
    }

    @Override
    public String toString() {
        return alarm.toString();
    }

    private static long nanosIn(Duration period) {
        Objects.requireNonNull(period, "the ticker's period is null: pass a positive Duration");
        if (!period.isPositive()) {
            throw new IllegalArgumentException(
                    "a ticker's period must be positive, but is " + period + ": to pause a ticker, call stop()");
        }
        return Patience.of(period);
    }
}
