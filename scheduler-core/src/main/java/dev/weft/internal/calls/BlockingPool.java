package dev.weft.internal.calls;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.weft.internal.config.SystemProperties;
import dev.weft.internal.jdk.ThreadLocals;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.Log;
import dev.weft.internal.util.OwnThread;
import dev.weft.internal.util.TinyLock;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The threads behind {@code Weft.blocking}, shared by all schedulers. It runs 64 calls at once and queues the rest. The
 * running calls may be waiting for a queued one, so while none of them ends, the oldest stop counting towards the 64.
 */
public final class BlockingPool {
    // All state is under LOCK. Invariant: a call that has not ended is in exactly one of the three sets.
    // Invariant: while calls are queued, the supervisor is running.

    static final int USUAL_CALLS = 64;

    private static final String LIMIT_PROPERTY = "weft.blocking.threads";
    private static final int DEFAULT_LIMIT = 1024;
    private static final long PERIOD_NANOS = 100_000_000;
    private static final int PERIODS_BEFORE_WARNING = 10;
    private static final int MOST_SITES_NAMED = 10;

    /** Work for the pool. */
    interface Call extends Runnable {
        /** Says where it was made and by whom, for the warning. It is asked of running calls, from another thread. */
        String describe();

        /** Hears, in place of running, that the system has no thread for it. */
        void refuse(Throwable noThread);
    }

    private static final ThreadGroup GROUP = new ThreadGroup(OwnThread.WEFT, "weft-blocking");
    private static final AtomicInteger NUMBERS = new AtomicInteger();

    /** A thread is reused only if its thread-locals can be wiped, so that no call sees another's. */
    private static final Executor THREADS = ThreadLocals.canWipe()
            ? new ThreadPoolExecutor(
                    0, Integer.MAX_VALUE, 5, TimeUnit.SECONDS, new SynchronousQueue<>(), BlockingPool::newThread)
            : work -> newThread(work).start();

    private static final TinyLock LOCK = Waiter.newLock();
    private static final SequencedSet<Call> QUEUED = new LinkedHashSet<>();
    private static final SequencedSet<Call> COUNTED = new LinkedHashSet<>();
    private static final Set<Call> LONG_RUNNING = new HashSet<>();
    private static int limit;
    private static long ended;
    private static boolean supervised;

    private BlockingPool() {}

    private static Thread newThread(Runnable work) {
        var thread = new OwnThread(GROUP, "weft-blocking-" + NUMBERS.incrementAndGet(), 0, work);
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        return thread;
    }

    /** Runs the call now or later. */
    static void submit(Call call) {
        int wanted = (int) SystemProperties.number(LIMIT_PROPERTY, "threads above zero", 9, DEFAULT_LIMIT);
        Call next;
        boolean needsSupervisor;
        LOCK.lock();
        try {
            limit = wanted;
            QUEUED.add(call);
            next = admitNext();
            needsSupervisor = !QUEUED.isEmpty() && !supervised;
            supervised |= needsSupervisor;
        } finally {
            LOCK.unlock();
        }
        startFrom(next);
        if (needsSupervisor) startSupervisor();
    }

    /** Forgets a call that is no longer wanted, if it is still queued. */
    static void withdraw(Call call) {
        LOCK.lock();
        try {
            QUEUED.remove(call);
        } finally {
            LOCK.unlock();
        }
    }

    /** Returns whether any call has yet to end. The pool's threads run the program's code only then. */
    public static boolean isBusy() {
        LOCK.lock();
        try {
            return !QUEUED.isEmpty() || !COUNTED.isEmpty() || !LONG_RUNNING.isEmpty();
        } finally {
            LOCK.unlock();
        }
    }

    /** Under the lock: takes the oldest queued call if there is room for it. The caller has to start it. */
    private static @Nullable Call admitNext() {
        if (QUEUED.isEmpty() || COUNTED.size() >= USUAL_CALLS || isAtLimit()) return null;
        Call next = QUEUED.removeFirst();
        COUNTED.add(next);
        return next;
    }

    private static boolean isAtLimit() {
        return COUNTED.size() + LONG_RUNNING.size() >= limit;
    }

    private static void startFrom(@Nullable Call first) {
        for (Call call = first; call != null; call = retire(call)) {
            Call starting = call;
            try {
                THREADS.execute(() -> serve(starting));
                return;
            } catch (OutOfMemoryError noThread) {
                call.refuse(noThread);
            }
        }
    }

    private static void serve(Call first) {
        Thread thread = Thread.currentThread();
        String name = thread.getName();
        Call call = first;
        do {
            try {
                call.run();
            } finally {
                call = retire(call);
            }
            if (!ThreadLocals.canWipe()) {
                startFrom(call);
                return;
            }
            ThreadLocals.wipe();
            Thread.interrupted();
            thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
            if (!name.equals(thread.getName())) thread.setName(name);
        } while (call != null);
    }

    /** Forgets a call that has ended, and returns the one that takes its place, which the caller has to start. */
    private static @Nullable Call retire(Call call) {
        LOCK.lock();
        try {
            if (!COUNTED.remove(call)) LONG_RUNNING.remove(call);
            ended++;
            return admitNext();
        } finally {
            LOCK.unlock();
        }
    }

    private static void startSupervisor() {
        try {
            OwnThread.service("weft-blocking-watchdog", BlockingPool::supervise).start();
        } catch (OutOfMemoryError _) {
            LOCK.lock();
            supervised = false; // the next call tries again
            LOCK.unlock();
        }
    }

    private static void supervise() {
        long endedBefore = -1;
        for (int stuckPeriods = 0, fullPeriods = 0; ; LockSupport.parkNanos(PERIOD_NANOS)) {
            Thread.interrupted();
            List<Call> filling = null;
            int queued;
            LOCK.lock();
            try {
                queued = QUEUED.size();
                supervised = queued > 0;
                if (!supervised) return;
                stuckPeriods = ended == endedBefore ? stuckPeriods + 1 : 0;
                endedBefore = ended;
                fullPeriods = stuckPeriods > 0 && isAtLimit() ? fullPeriods + 1 : 0;
                if (stuckPeriods > 0) stopCountingOldest(stuckPeriods);
                if (fullPeriods == PERIODS_BEFORE_WARNING) filling = runningCalls();
            } finally {
                LOCK.unlock();
            }
            for (Call next = admitNextLocked(); next != null; next = admitNextLocked()) startFrom(next);
            if (filling != null) Log.warn(describeFull(filling, queued));
        }
    }

    /** Under the lock: makes room for one more call after the first stuck period, and twice as many after each next. */
    private static void stopCountingOldest(int stuckPeriods) {
        double most = Math.scalb(1.0, stuckPeriods - 1);
        for (int moved = 0; moved < most && !COUNTED.isEmpty(); moved++) LONG_RUNNING.add(COUNTED.removeFirst());
    }

    private static List<Call> runningCalls() {
        var running = new HashSet<>(LONG_RUNNING);
        running.addAll(COUNTED);
        return List.copyOf(running);
    }

    private static @Nullable Call admitNextLocked() {
        LOCK.lock();
        try {
            return admitNext();
        } finally {
            LOCK.unlock();
        }
    }

    private static String describeFull(List<Call> running, int queued) {
        String sites = running.stream().collect(groupingBy(Call::describe, counting())).entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(MOST_SITES_NAMED)
                .map(site -> "\n  " + site.getValue() + " " + site.getKey())
                .collect(joining());
        return "the blocking pool is full: none of its " + running.size() + " calls has ended for a second, and "
                + queued + " more must wait." + sites + "\n  Hint: end the calls that are no longer needed with"
                + " blocking(body, onCancel), or raise -D" + LIMIT_PROPERTY + ".";
    }
}
