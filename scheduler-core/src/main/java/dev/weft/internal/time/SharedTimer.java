package dev.weft.internal.time;

import dev.weft.internal.util.Log;
import dev.weft.internal.util.OwnThread;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The deadline actions of one threads-mode scheduler, or of all outsiders, on the JVM's one Weft timer thread. */
public final class SharedTimer implements DeadlineKeeper {
    // Invariant: an action is pending from before it is scheduled until it has finished firing or is cleared.
    public static final SharedTimer FOR_OUTSIDERS = new SharedTimer(() -> {});

    private static final ScheduledThreadPoolExecutor THREAD = newTimerThread();

    private final Set<DeadlineAction> pending = ConcurrentHashMap.newKeySet();
    private final Runnable whenNoneLeft;

    public SharedTimer(Runnable whenNoneLeft) {
        this.whenNoneLeft = whenNoneLeft;
    }

    private static ScheduledThreadPoolExecutor newTimerThread() {
        var timer = new ScheduledThreadPoolExecutor(1, body -> OwnThread.service("weft-timer", body));
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(5, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }

    @Override
    public void set(DeadlineAction action) {
        pending.add(action);
        long delay = action.deadline - TimeSource.REAL.nanoTime();
        action.scheduled = THREAD.schedule(() -> fire(action), delay, TimeUnit.NANOSECONDS);
        if (action.cleared) clear(action);
    }

    private void fire(DeadlineAction action) {
        try {
            action.fire();
        } catch (RuntimeException | Error e) {
            Log.error("A Weft deadline could not be fired", e);
        } finally {
            forget(action);
        }
    }

    @Override
    public void clear(DeadlineAction action) {
        action.cleared = true;
        Future<?> scheduled = action.scheduled;
        if (scheduled != null) scheduled.cancel(false);
        forget(action);
    }

    private void forget(DeadlineAction action) {
        if (pending.remove(action) && pending.isEmpty()) whenNoneLeft.run();
    }

    public boolean hasPending() {
        return !pending.isEmpty();
    }

    public void clearAll() {
        pending.forEach(this::clear);
    }
}
