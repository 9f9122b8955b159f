package dev.weft.internal.util;

import static java.util.Comparator.comparingLong;

import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets the scheduler give up on a {@link SpinLock} that a stack overflow has left locked. Without that, describing or
 * abandoning the primitive's waiters would keep a failed run from ever ending.
 */
public final class SpinLimit {
    // Any spinner calls check, perhaps with a full stack or heap. So that initializes no class and allocates nothing.
    private static final long PATIENCE_NANOS = 1_000_000_000;

    private static volatile boolean everUsed;

    /** The last lock given up on, so that each of its waiters does not cost the whole patience again. */
    private static volatile @Nullable WeakReference<SpinLock> lastStuck;

    private boolean spinning;
    private long spinningSince;

    private static final class Active {
        /** Lock-free, since waiting for a monitor could switch tasks. */
        static final Map<Thread, SpinLimit> LIMITS = new ConcurrentSkipListMap<>(comparingLong(Thread::threadId));
    }

    private static final class GaveUp extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private SpinLimit() {}

    /** Runs an action that never switches tasks. Returns false if it was cut short at a lock that stayed locked. */
    public static boolean tryRun(Runnable action) {
        Thread caller = Thread.currentThread();
        boolean outermost = Active.LIMITS.putIfAbsent(caller, new SpinLimit()) == null;
        everUsed = true;
        try {
            action.run();
            return true;
        } catch (GaveUp _) {
            return false;
        } finally {
            if (outermost) Active.LIMITS.remove(caller);
        }
    }

    /** In a long spin: ends the caller's {@link #tryRun}, if it is in one and has spun for long enough. */
    static void check(SpinLock lock) {
        SpinLimit limit = everUsed ? Active.LIMITS.get(Thread.currentThread()) : null;
        if (limit == null) return;
        WeakReference<SpinLock> known = lastStuck;
        if ((known != null && known.refersTo(lock)) || limit.hasRunOut()) {
            lastStuck = new WeakReference<>(lock);
            throw new GaveUp();
        }
    }

    private boolean hasRunOut() {
        long now = System.nanoTime();
        if (!spinning) spinningSince = now;
        spinning = true;
        return now - spinningSince > PATIENCE_NANOS;
    }
}
