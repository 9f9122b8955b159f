package dev.weft.internal.jdk;

import java.util.concurrent.Delayed;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Lets a simulation take over the timers that end the timed waits of its virtual threads. */
public final class WaitTimers {
    /** The timer of one wait. Running it ends the wait, and the JDK cancels it when the thread next runs. */
    public static final class Timer extends FutureTask<Boolean> implements ScheduledFuture<Boolean> {
        private final long nanos;
        private final long setAt = System.nanoTime();
        private final ScheduledExecutorService usual;
        private volatile @Nullable Runnable onCancel;

        private Timer(Runnable endWait, long nanos, ScheduledExecutorService usual) {
            super(endWait, true);
            this.nanos = nanos;
            this.usual = usual;
        }

        /** Returns how long the thread asked to wait. */
        public long nanos() {
            return nanos;
        }

        /** Sets what to do if it is cancelled. */
        public void onCancel(Runnable action) {
            onCancel = action;
        }

        /** Leaves it to the JDK's own timer thread after all. */
        public void giveBack() {
            ScheduledFuture<?> real = usual.schedule(this, getDelay(TimeUnit.NANOSECONDS), TimeUnit.NANOSECONDS);
            onCancel(() -> real.cancel(false));
        }

        @Override
        protected void done() {
            if (isCancelled() && onCancel instanceof Runnable action) action.run();
        }

        /** Returns the real time that is left. */
        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(nanos - (System.nanoTime() - setAt), TimeUnit.NANOSECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            return Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
        }
    }

    private static boolean installed; // under the class's monitor

    private WaitTimers() {}

    /**
     * Offers every later timer of a thread with an executor of its own to the taker, on that thread's carrier. Only the
     * first call counts. Needs {@link VirtualThreads#require}.
     */
    public static synchronized void offerTo(Predicate<Timer> taker) {
        if (installed) return;
        ScheduledExecutorService[] queues = queues();
        for (int i = 0; i < queues.length; i++) queues[i] = new Offering(queues[i], taker);
        installed = true;
    }

    private static ScheduledExecutorService[] queues() {
        try {
            var lookup = JdkPackages.lookupIn("java.lang.VirtualThread$DelayedTaskSchedulers");
            return (ScheduledExecutorService[])
                    lookup.findStaticVarHandle(lookup.lookupClass(), "INSTANCE", ScheduledExecutorService[].class)
                            .get();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("The timers of java.lang.VirtualThread have changed", e);
        }
    }

    /** The JDK calls this one method, so the pool itself never gets a thread. */
    private static final class Offering extends ScheduledThreadPoolExecutor {
        private final ScheduledExecutorService usual;
        private final Predicate<Timer> taker;

        Offering(ScheduledExecutorService usual, Predicate<Timer> taker) {
            super(0);
            this.usual = usual;
            this.taker = taker;
        }

        @Override
        public ScheduledFuture<?> schedule(Runnable endWait, long delay, TimeUnit unit) {
            var timer = new Timer(endWait, unit.toNanos(delay), usual);
            return taker.test(timer) ? timer : usual.schedule(endWait, delay, unit);
        }
    }
}
