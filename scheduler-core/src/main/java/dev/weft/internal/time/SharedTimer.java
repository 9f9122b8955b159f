package dev.weft.internal.time;

import dev.weft.internal.util.Log;
import dev.weft.internal.util.OwnThread;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The alarms of one threads-mode scheduler, or of all outsiders, on the JVM's one Weft timer thread. */
public final class SharedTimer implements DeadlineKeeper {
    // Invariant: an alarm is pending from before it is scheduled until it has finished firing or is cleared.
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
    public void set(DeadlineAction alarm) {
        pending.add(alarm);
        long delay = alarm.deadline - TimeSource.REAL.nanoTime();
        alarm.scheduled = THREAD.schedule(() -> fire(alarm), delay, TimeUnit.NANOSECONDS);
        if (alarm.cleared) clear(alarm);
    }

    private void fire(DeadlineAction alarm) {
        try {
            alarm.fire();
        } catch (RuntimeException | Error e) {
            Log.error("A Weft deadline could not be fired", e);
        } finally {
            forget(alarm);
        }
    }

    @Override
    public void clear(DeadlineAction alarm) {
        alarm.cleared = true;
        Future<?> scheduled = alarm.scheduled;
        if (scheduled != null) scheduled.cancel(false);
        forget(alarm);
    }

    private void forget(DeadlineAction alarm) {
        if (pending.remove(alarm) && pending.isEmpty()) whenNoneLeft.run();
    }

    public boolean hasPending() {
        return !pending.isEmpty();
    }

    public void clearAll() {
        pending.forEach(this::clear);
    }
}
