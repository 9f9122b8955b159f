package dev.weft.internal.loop;

import dev.weft.internal.engine.CarrierEngine;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.Refunds;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.time.TimeSource;
import dev.weft.spi.Refund;
import dev.weft.spi.SchedulerClock;
import java.time.Duration;
import java.time.InstantSource;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A run loop that works only while its host waits in {@link #pump}. Tasks still run on the carrier: on the host's own
 * thread they would erase its interrupt flag, and crash the JVM if it held a monitor.
 */
public final class HostedLoop extends RunLoop {
    // The host and the carrier take turns. pumping is set by the host and cleared by the carrier, and publishes
    // the plain fields in each direction. Once unleashed, for shutdown, the carrier no longer waits for a host.
    private static final int SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 256 : 0;

    // How long a woken task keeps its lock or permit without a pump. The host itself may be waiting for that lock, and
    // then no pump will come. But the time must outlast the gap between two frames, or busy outsiders would starve the
    // task.
    private static final Duration REFUND_AFTER = Duration.ofMillis(100);

    private final @Nullable InstantSource hostClock;
    private final AtomicReference<@Nullable Thread> host = new AtomicReference<>();
    private volatile boolean pumping;
    private volatile boolean unleashed;
    private volatile boolean awaitingHost;
    private long pumpEnd;
    private boolean workLeft;
    private boolean begun; // whether the carrier has taken up the present pump

    public HostedLoop(SchedulerCore scheduler, Carrier carrier, CarrierEngine engine) {
        super(scheduler, carrier, engine);
        this.hostClock = scheduler.settings.clock();
    }

    /** In the host: runs tasks until none is ready or the budget is spent, and returns whether any is still ready. */
    public boolean pump(Duration budget) {
        if (!host.compareAndSet(null, Thread.currentThread())) {
            throw new IllegalStateException(scheduler + " is being pumped already. Pump it from one place at a time.");
        }
        boolean interrupted = false;
        try {
            if (hostClock != null && scheduler.clock instanceof TimeSource.Manual clock) {
                clock.advanceTo(TimeUnit.NANOSECONDS.convert(Duration.between(clock.start(), hostClock.instant())));
            }
            pumpEnd = TimeSource.REAL.deadlineAfter(budget);
            workLeft = false;
            pumping = true;
            LockSupport.unpark(carrier);
            for (int spins = SPINS; spins > 0 && pumping; spins--) Thread.onSpinWait();
            while (pumping && !unleashed) {
                interrupted |= Thread.interrupted();
                LockSupport.park(this);
            }
            return workLeft;
        } finally {
            host.set(null);
            if (interrupted) Thread.currentThread().interrupt();
        }
    }

    /** Lets the carrier run without being pumped, and frees a waiting host. */
    @Override
    public void unleash() {
        unleashed = true;
        LockSupport.unpark(carrier);
        LockSupport.unpark(host.get());
    }

    @Override
    protected @Nullable CarrierTask next() {
        if (unleashed) return super.next();
        if (begun && TimeSource.REAL.nanoTime() >= pumpEnd) {
            poll();
            if (queue.isEmpty()) return null;
            endPump();
        }
        if (!begun) {
            awaitingHost = true;
            awaitHost();
            awaitingHost = false;
            CoarseClock.catchUp();
            // Every pump runs at least one task, however small its budget, so that a late host still makes progress.
            begun = true;
            poll();
        }
        return super.next();
    }

    private void awaitHost() {
        long refundAt = TimeSource.REAL.deadlineAfter(REFUND_AFTER);
        while (isPaused()) {
            // Serve snapshots without waiting for a pump. A snapshot takes JDK locks, which can use up an unpark, so
            // isPaused is checked again before parking.
            takeMail();
            Thread.interrupted();
            long left = refundAt - TimeSource.REAL.nanoTime();
            if (left <= 0) {
                boolean lookAgain = refundForOutsiders();
                if (!lookAgain && isPaused()) inbox.await(SchedulerClock.NEVER);
                refundAt = TimeSource.REAL.deadlineAfter(REFUND_AFTER);
            } else if (isPaused() && !inbox.hasWork()) {
                LockSupport.parkNanos(this, left);
            }
        }
    }

    /**
     * Refunds the woken tasks that hold up someone outside this scheduler.
     *
     * @return whether a woken task keeps something, which an outsider may yet come to wait for
     */
    private boolean refundForOutsiders() {
        // Asking walks a primitive's queue, so each is asked once.
        Map<Refund, Boolean> wanted = new IdentityHashMap<>();
        boolean anyKept = false;
        // A refund may wake the next task of this scheduler, which then joins the run queue and is refunded in turn.
        for (int i = 0; i < queue.size(); i++) {
            CarrierTask task = queue.get(i);
            if (!(Refunds.ofWoken(task) instanceof Refund refund)) continue;
            if (wanted.computeIfAbsent(refund, each -> each.isWantedOutside(this))) Refunds.make(task, refund);
            else anyKept = true;
        }
        return anyKept;
    }

    private boolean isPaused() {
        return !pumping && !unleashed;
    }

    private void endPump() {
        begun = false;
        workLeft = !queue.isEmpty();
        pumping = false;
        LockSupport.unpark(host.get());
    }

    @Override
    protected void idle() {
        if (!unleashed) {
            judge();
            if (queue.isEmpty()) endPump();
            return;
        }
        // Nobody moves the host's clock any more, so real time does, for cleanup that sleeps.
        long before = TimeSource.REAL.nanoTime();
        super.idle();
        if (scheduler.clock instanceof TimeSource.Manual clock) {
            clock.advanceTo(clock.deadlineAfter(TimeSource.REAL.nanoTime() - before));
        }
    }

    @Override
    boolean hasOtherWork() {
        return super.hasOtherWork() || TimeSource.REAL.nanoTime() >= pumpEnd;
    }

    @Override
    public boolean isAnyoneHeldUp() {
        return super.isAnyoneHeldUp() || (pumping && TimeSource.REAL.nanoTime() >= pumpEnd);
    }

    @Override
    public boolean letsWatchdogDoze() {
        return awaitingHost || super.letsWatchdogDoze();
    }

    @Override
    boolean mayRunOn() {
        return false;
    }
}
