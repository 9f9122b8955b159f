package dev.weft.internal.loop;

import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.Census.StackReader;
import dev.weft.internal.time.TimeSource;
import dev.weft.internal.util.SpinLock;
import dev.weft.internal.util.Unchecked;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One request from another thread to look at a loop's tasks. The carrier takes the look between two turns. If a task
 * keeps the carrier, the asker takes the look itself.
 *
 * @param <T> what the look finds
 */
final class LoopPause<T> {
    // Whichever of the carrier and the asker sets taken does the looking.
    // Invariant: no bare continuation is resumed while its stack is being walked. So the asker takes over only if the
    // carrier is sure to see this request before its next resume, and the carrier then waits until the asker is done.
    // Virtual threads need no such care: the JDK suspends them.

    private static final long PATIENCE_NANOS = 20_000_000;
    private static final long NAP_NANOS = 100_000;

    private final RunLoop loop;
    private final Function<StackReader, T> look;
    private final AtomicBoolean taken = new AtomicBoolean();
    private volatile boolean done;
    private @Nullable T seen; // published by done, like thrown
    private @Nullable Throwable thrown;

    LoopPause(RunLoop loop, Function<StackReader, T> look) {
        this.loop = loop;
        this.look = look;
    }

    T ask() {
        loop.inbox.post(this::answer);
        while (!done) {
            long turn = loop.switches;
            var running = (CarrierTask) loop.carrier.running();
            loop.pollSoon();
            long giveUp = TimeSource.REAL.deadlineAfter(PATIENCE_NANOS);
            while (!done && loop.isLive() && TimeSource.REAL.nanoTime() < giveUp) nap();
            if (taken.get()) nap();
            else if (!loop.isLive()) look(null);
            else if (running != null) takeOverFrom(running, turn);
        }
        if (thrown != null) throw Unchecked.<RuntimeException>rethrow(thrown);
        T answer = Unchecked.<T>present(seen);
        seen = null; // a stuck carrier keeps the request
        return answer;
    }

    private void takeOverFrom(CarrierTask hog, long turn) {
        // Reading a running thread's stack stops it in a JVM handshake. That acts as the memory fence which the loop
        // leaves out: afterwards we see all that the carrier wrote, and it sees our request to poll.
        StackTraceElement[] stack = loop.stackOfRunning();
        if (loop.switches == turn && hog.place == CarrierTask.RUNNING && loop.pollsAfter(hog)) {
            StackReader others = loop.stackReader();
            look(task -> task == hog ? stack : others.framesOf(task));
        }
    }

    /** On the carrier. It allocates nothing: an OutOfMemoryError before the wait would let the loop resume a task. */
    private void answer() {
        look(null);
        while (!done && loop.engine.sharesThread()) LockSupport.parkNanos(NAP_NANOS);
    }

    private void look(@Nullable StackReader ownReader) {
        if (!taken.compareAndSet(false, true)) return;
        try {
            seen = look.apply(ownReader != null ? ownReader : loop.stackReader());
        } catch (RuntimeException | Error e) {
            thrown = e;
        } finally {
            done = true;
        }
    }

    /** Waits for a moment. The asker may be a task of another scheduler, and a snapshot must not make that switch. */
    private static void nap() {
        if (Carrier.taskOfCaller() != null) SpinLock.yieldProcessor();
        else LockSupport.parkNanos(NAP_NANOS);
    }
}
