package dev.weft.internal.loop;

import dev.weft.internal.poll.Poller;
import dev.weft.internal.time.TimeSource;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Decides when a run loop polls its channels. It belongs to the carrier. */
final class LoopPoller {
    /** While tasks can run, a poll waits this long after the last, so that it costs them under a hundredth. */
    private static final long BUSY_INTERVAL_NANOS = 100_000;

    /** A selector sleeps whole milliseconds. Less than one is slept in naps this long, with a poll after each. */
    private static final long NAP_NANOS = 250_000;

    static final long SHORTEST_SLEEP_NANOS = 1_000_000;

    final Poller poller = Poller.ofLoop();
    private final RunLoop loop;
    private long nextPollAt;

    /** The turn by which all tasks that the last poll woke have run. An earlier poll would find the same channels. */
    private long lapEnd;

    LoopPoller(RunLoop loop) throws IOException {
        this.loop = loop;
    }

    boolean isDue() {
        return loop.switches >= lapEnd && TimeSource.REAL.nanoTime() >= nextPollAt;
    }

    void pollIfDue() {
        if (loop.queue.isEmpty() || isDue()) poll(0);
    }

    private void poll(long millis) {
        poller.poll(millis);
        lapEnd = loop.switches + loop.queue.size();
        nextPollAt = TimeSource.REAL.nanoTime() + BUSY_INTERVAL_NANOS;
    }

    /** Sleeps until a channel is ready, {@link Inbox#wake} is called or the time is up, or for no reason. */
    void sleep(long nanos) {
        if (nanos < SHORTEST_SLEEP_NANOS) LockSupport.parkNanos(this, Math.min(nanos, NAP_NANOS));
        else poll(TimeUnit.NANOSECONDS.toMillis(nanos));
    }
}
