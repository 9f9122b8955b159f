package dev.weft.examples.custom;

import static java.util.Objects.requireNonNull;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import org.jspecify.annotations.Nullable;

/**
 * A value that is set once and awaited by many. It uses {@code dev.weft.spi} alone, and so works on every backend, on
 * ordinary threads, in a select, under simulation and in deadlock reports.
 */
public final class Promise<T> {
    private static final Operation AWAIT = Operation.cancellable("await");
    private static final Operation KEEP = Operation.immediate("keep");

    // Invariant: the value never changes once set, and from then on nobody is queued.
    private final Guard guard = Guard.of("Promise", Promise::describe);
    private final WaitQueue waiters = new WaitQueue(guard);
    private @Nullable T value; // under guard

    public Promise(String name) {
        guard.name(name);
    }

    /** Sets the value and wakes every waiter; false if it was set already. Never switches tasks. */
    public boolean keep(T result) {
        requireNonNull(result, "a Promise cannot be kept with null");
        SchedulerWaiter.checkpoint(KEEP, guard);
        WaitNode woken;
        guard.lock();
        try {
            if (value != null) return false;
            value = result;
            woken = waiters.claimAll(Outcome.WOKEN);
        } finally {
            guard.unlock();
        }
        if (woken != null) woken.ready();
        return true;
    }

    /** Waits for the value. May switch tasks; cancellation leaves the promise as it was. */
    public T await() {
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(AWAIT, guard);
        WaitNode node;
        guard.lock();
        try {
            if (value != null) return value;
            node = caller.arm(AWAIT);
            waiters.add(node);
        } finally {
            guard.unlock();
        }
        waiters.await(node, SchedulerClock.NEVER);
        return requireNonNull(value); // being readied makes the waker's write visible
    }

    /** Returns what {@code Case.of} needs to make a select case that is ready once the value is set. */
    public Selectable kept() {
        return new Selectable() {
            @Override
            public Guard guard() {
                return guard;
            }

            @Override
            public Operation operation() {
                return AWAIT;
            }

            @Override
            public @Nullable Outcome tryNow(WaitNode node) {
                return value == null ? null : Outcome.WOKEN;
            }

            @Override
            public void enqueue(WaitNode node) {
                waiters.add(node);
            }

            @Override
            public void withdraw(WaitNode node) {
                waiters.remove(node);
            }
        };
    }

    private static void describe(WaitDescription wait) {
        wait.detail("not kept");
        wait.hint("keep a Promise on every path, also when there is no answer.");
    }
}
