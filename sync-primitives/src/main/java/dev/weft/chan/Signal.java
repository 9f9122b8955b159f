package dev.weft.chan;

import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.JvmShutdown;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Patience;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A one-time event that any number of tasks can wait for: Go's done channel. What was done before the first {@link
 * #fire} happens-before the return of every call that sees it.
 */
public final class Signal {
    // Invariant: fired is set under guard and never cleared; once it is set, nobody is queued.
    private static final Operation AWAIT = Operation.cancellable("await");
    private static final Operation FIRE = Operation.immediate("fire");
    private static final Operation IS_FIRED = Operation.immediate("isFired");

    private final Guard guard = Guard.of("Signal", this::describe);
    private final WaitQueue waiters = new WaitQueue(guard);
    private volatile boolean fired;

    /** Makes a signal that has not fired. */
    public Signal() {}

    /** Returns a {@linkplain #shared shared} signal that fires when the stage completes in any way. Never switches. */
    public static Signal of(CompletionStage<?> stage) {
        Objects.requireNonNull(stage, "the stage is null: pass the future that is to fire the signal");
        Signal signal = new Signal().shared();
        var _ = stage.whenComplete((_, _) -> signal.fire());
        return signal;
    }

    /**
     * Returns the signal that fires when the JVM begins to shut down: on SIGTERM, Ctrl-C or {@code System.exit}. From
     * then the JVM is held until the calling task's scheduler has ended, for one {@linkplain
     * dev.weft.Scheduler.Builder#shutdownGrace grace period} at most. Code after {@code run} may not get to run.
     *
     * <p>A scheduler has one such signal, which is {@linkplain #shared shared}. Firing it yourself stops the program in
     * the same way, and in a simulation nothing else fires it. The first call takes a JDK lock; later ones never switch.
     *
     * @throws IllegalStateException outside a task
     */
    public static Signal onShutdown() {
        return JvmShutdown.listener(
                Signal.class, () -> new Signal().named("shutdown").shared(), Signal::fire);
    }

    /** Names this signal in reports, and returns it. */
    public Signal named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run fires this signal, and returns it. While a task waits on it, a sleep of
     * all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public Signal shared() {
        guard.share();
        return this;
    }

    /**
     * Releases all waiters, present and future. Never switches, and works in a cancelled task.
     *
     * @return true the first time only
     */
    public boolean fire() {
        SchedulerWaiter.checkpoint(FIRE, guard);
        WaitNode released;
        guard.lock();
        try {
            if (fired) return false;
            fired = true;
            released = waiters.claimAll(Outcome.WOKEN);
        } finally {
            guard.unlock();
        }
        if (released != null) released.ready();
        return true;
    }

    /** Returns whether this signal has fired. Never switches. */
    public boolean isFired() {
        SchedulerWaiter.checkpoint(IS_FIRED, guard);
        return fired;
    }

    /** Waits until this signal has fired. May switch; cancellation leaves the signal as it is. */
    public void await() {
        await(Patience.FOREVER);
    }

    /** Like {@link #await()}, but returns false after the timeout. */
    public boolean awaitWithin(Duration timeout) {
        return await(Patience.of(timeout));
    }

    /** Returns a new select case that is ready once this signal has fired. */
    public Case awaiting() {
        return Case.of(new QueuedSelectable(guard, waiters, AWAIT) {
            @Override
            public boolean mayBeReady() {
                return fired;
            }

            @Override
            public @Nullable Outcome tryNow(WaitNode node) {
                return fired ? Outcome.WOKEN : null;
            }
        });
    }

    /** Returns the signal as reports show it, such as {@code Signal "done"} or {@code Signal#3}. */
    @Override
    public String toString() {
        return guard.toString();
    }

    private boolean await(long patience) {
        SchedulerWaiter waiter = SchedulerWaiter.checkpoint(AWAIT, guard);
        WaitNode node = null;
        if (!fired) {
            if (patience == Patience.NONE) return false;
            guard.lock();
            try {
                if (!fired) {
                    node = waiter.arm(AWAIT);
                    waiters.add(node);
                }
            } finally {
                guard.unlock();
            }
        }
        if (node != null) return waiters.await(node, Patience.deadline(patience, waiter)) == Outcome.WOKEN;
        CancelScope.throwIfCancelled(AWAIT, guard);
        return true;
    }

    private void describe(WaitDescription wait) {
        wait.detail("not fired");
        wait.hint("some other task must fire " + guard + " on every path; a finally block is a good place.");
    }
}
