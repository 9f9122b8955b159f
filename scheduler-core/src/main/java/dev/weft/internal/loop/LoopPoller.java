package dev.weft.internal.loop;

import dev.weft.internal.jdk.Pinning;
import dev.weft.internal.poll.Poller;
import dev.weft.internal.time.TimeSource;
import dev.weft.spi.Guard;
import dev.weft.spi.Selectable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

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

    /**
     * In a waiting task. One that runs a static initializer cannot leave the carrier, so the loop cannot poll for it. It
     * comes here when the watchdog unparks it, and from then on does the loop's work itself, a nap at a time.
     */
    void standInIfPinned(CarrierTask task) {
        if (!waitsForOutside(task.waitingOn()) || !isInInitializer()) return;
        LockSupport.parkNanos(this, NAP_NANOS);
        Pinning.pin();
        try {
            poller.pollNow();
            loop.deadlines.fireDue(loop.scheduler.clock.nanoTime());
        } finally {
            Pinning.unpin();
        }
        // Its next park, in this wait or a later one, returns at once and leads here again.
        LockSupport.unpark(Thread.currentThread());
    }

    private static boolean waitsForOutside(@Nullable Object on) {
        return on instanceof List<?> cases
                ? cases.stream().anyMatch(each -> ((Selectable) each).guard().isShared())
                : on instanceof Guard guard && guard.isShared();
    }

    private static boolean isInInitializer() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
    }
}
