package dev.weft.internal.runtime;

import dev.weft.internal.engine.OwnThread;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The alarms of one threads-mode scheduler, or of all outsiders, on the JVM's one Weft timer thread. */
final class SharedTimer implements AlarmClock {
    // Invariant: an alarm is pending from before it is scheduled until it has finished firing or is cleared.
    static final SharedTimer FOR_OUTSIDERS = new SharedTimer(() -> {});

    private static final ScheduledThreadPoolExecutor THREAD = newTimerThread();

    private final Set<Alarm> pending = ConcurrentHashMap.newKeySet();
    private final Runnable whenNoneLeft;

    SharedTimer(Runnable whenNoneLeft) {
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
    public void set(Alarm alarm) {
        pending.add(alarm);
        long delay = alarm.deadline - TimeSource.REAL.nanoTime();
        alarm.scheduled = THREAD.schedule(() -> fire(alarm), delay, TimeUnit.NANOSECONDS);
        if (alarm.cleared) clear(alarm);
    }

    private void fire(Alarm alarm) {
        try {
            alarm.fire();
        } catch (RuntimeException | Error e) {
            Log.error("A Weft deadline could not be fired", e);
        } finally {
            forget(alarm);
        }
    }

    @Override
    public void clear(Alarm alarm) {
        alarm.cleared = true;
        Future<?> scheduled = alarm.scheduled;
        if (scheduled != null) scheduled.cancel(false);
        forget(alarm);
    }

    private void forget(Alarm alarm) {
        if (pending.remove(alarm) && pending.isEmpty()) whenNoneLeft.run();
    }

    boolean hasPending() {
        return !pending.isEmpty();
    }

    void clearAll() {
        pending.forEach(this::clear);
    }
}
