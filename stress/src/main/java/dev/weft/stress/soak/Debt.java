package dev.weft.stress.soak;

import static dev.weft.stress.soak.Exercise.check;

import dev.weft.Body;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Eight bytes that must be written, unless the failure to write them comes out of Weft somewhere. */
final class Debt {
    // Static, because the log, where some failures come out, is the whole process's.
    private static final Map<Throwable, Debt> FAILED = new ConcurrentHashMap<>();
    private static final AtomicLong IDS = new AtomicLong();

    final long id = IDS.incrementAndGet();
    private final String description;
    private final boolean mayFail;
    private volatile @Nullable IOException failure;
    private volatile boolean tried;
    private volatile boolean heard;

    Debt(String description, boolean mayFail) {
        this.description = description;
        this.mayFail = mayFail;
    }

    /** Takes what came out of Weft, and returns whether it is or carries the failure of a debt. */
    static boolean hear(Throwable thrown) {
        Debt debt = FAILED.get(thrown);
        if (debt != null) debt.heard = true;
        boolean known = debt != null;
        if (thrown.getCause() instanceof Throwable cause) known |= hear(cause);
        for (Throwable suppressed : thrown.getSuppressed()) known |= hear(suppressed);
        return known;
    }

    byte[] bytes() {
        return ByteBuffer.allocate(Long.BYTES).putLong(id).array();
    }

    /** Runs the write. Its failure passes unchanged, since Weft judges a failure by its type and its stack. */
    void pay(Body<IOException> write) throws IOException {
        try {
            write.run();
        } catch (IOException e) {
            failure = e;
            FAILED.put(e, this);
            throw e;
        } finally {
            tried = true;
        }
    }

    /** Waits for a write that may outlive its round, and for the log, which has a thread of its own. */
    void awaitEnd(Duration patience) {
        await(() -> tried && (failure == null || heard), patience);
    }

    private static void await(BooleanSupplier condition, Duration patience) {
        long giveUp = System.nanoTime() + patience.toNanos();
        while (!condition.getAsBoolean() && System.nanoTime() - giveUp < 0) LockSupport.parkNanos(200_000);
    }

    /** Checks the debt against how often its bytes arrived, and returns whether it failed. */
    boolean audit(int arrivals) {
        check(tried, "a cleanup never ran: " + description);
        IOException failed = failure;
        if (failed == null) {
            Exercise.checkEqual(1, arrivals, "arrivals of " + description);
            return false;
        }
        FAILED.remove(failed);
        if (!heard) throw new AssertionError("a cleanup failure was dropped: " + description + ": " + failed, failed);
        if (!mayFail) throw new AssertionError("cancellation broke a cleanup: " + description + ": " + failed, failed);
        return true;
    }
}
