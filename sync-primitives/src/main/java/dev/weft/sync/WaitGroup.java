package dev.weft.sync;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.TaskOwner;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Patience;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a count of unfinished work to reach zero, and can then be used again. Whatever precedes a {@link #done}, or
 * the end of a task from {@link #go}, happens-before the return of each {@link #await} that it helps to release.
 */
public final class WaitGroup {
    // Invariant: count >= 0. An add that would go negative or overflow throws and changes nothing.
    // Invariant: with guard free, count == 0 implies no waiters. The call that reaches zero claims them all.
    // A woken waiter never reads count again, because the next round may have begun.
    private static final Operation ADD = Operation.immediate("add");
    private static final Operation DONE = Operation.immediate("done");
    private static final Operation AWAIT = Operation.cancellable("await");

    private final Guard guard = Guard.of("WaitGroup", this::describe);
    private final WaitQueue waiters = new WaitQueue(guard); // under guard
    private final TaskOwner owner = _ -> done();
    private int count; // under guard
    private boolean countedByHand; // for the report's hint

    /** Makes a group whose count is zero. */
    public WaitGroup() {}

    /** Names this group in reports, and returns it. */
    public WaitGroup named(String name) {
        guard.name(name);
        return this;
    }

    /**
     * Declares that something outside the run counts this group down, and returns it. While a task waits for it, a
     * sleep of all tasks is neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public WaitGroup shared() {
        guard.share();
        return this;
    }

    /**
     * Adds {@code n}, which may be negative, to the count. Reaching zero releases every waiter, whatever is added
     * afterwards. Never switches, and works in a cancelled task.
     *
     * @throws IllegalStateException if the count would go below zero or overflow; it keeps its value
     */
    public void add(int n) {
        if (n > 0) countedByHand = true;
        change(ADD, n);
    }

    /**
     * Takes one off the count, like {@code add(-1)}.
     *
     * @throws IllegalStateException if the count is zero
     */
    public void done() {
        change(DONE, -1);
    }

    /**
     * Spawns a task that is counted from now until it ends, however it ends. If it fails, that is the run's failure, as
     * for any other task. Never switches.
     *
     * @throws IllegalStateException outside a task
     */
    public Task go(Body<?> body) {
        return spawn(null, body);
    }

    /** Like {@link #go(Body)}, with a name for the task. */
    public Task go(String name, Body<?> body) {
        return spawn(Objects.requireNonNull(name, "the task's name is null: use go(body) for a numbered one"), body);
    }

    /**
     * Waits until the count is zero. May switch.
     *
     * @throws CancellationException if the caller is cancelled first; the count and the other waiters are unaffected
     */
    public void await() {
        await(Patience.FOREVER);
    }

    /**
     * Like {@link #await()}, but gives up after {@code timeout}.
     *
     * @return whether the count reached zero
     */
    public boolean awaitWithin(Duration timeout) {
        return await(Patience.of(timeout));
    }

    /** Returns the group as reports show it. */
    @Override
    public String toString() {
        return guard.toString();
    }

    private Task spawn(@Nullable String name, Body<?> body) {
        change(ADD, 1);
        try {
            return TaskOwner.go(owner, name, body);
        } catch (RuntimeException | Error notSpawned) {
            done();
            throw notSpawned;
        }
    }

    private void change(Operation operation, int delta) {
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(operation, guard);
        int before;
        WaitNode released = null;
        guard.lock();
        try {
            before = count;
            // Both underflow and overflow give a negative sum.
            if (before + delta >= 0) count = before + delta;
            if (count == 0) released = waiters.claimAll(Outcome.WOKEN);
        } finally {
            guard.unlock();
        }
        if (before + delta < 0) throw outOfRange(caller, before, delta);
        if (released != null) released.ready();
    }

    private IllegalStateException outOfRange(SchedulerWaiter caller, int before, int delta) {
        String problem = delta < 0
                ? "below zero: call add before done, done once for each count, and not at all in a task from go"
                : "past Integer.MAX_VALUE: add less at a time";
        return new IllegalStateException(
                caller + " tried to add " + delta + " to " + guard + ", taking its count of " + before + " " + problem);
    }

    private boolean await(long nanos) {
        SchedulerWaiter caller = SchedulerWaiter.checkpoint(AWAIT, guard);
        WaitNode node = null;
        guard.lock();
        try {
            if (count > 0) {
                if (nanos <= 0) return false;
                node = caller.arm(AWAIT);
                waiters.add(node);
            }
        } finally {
            guard.unlock();
        }
        if (node != null) return waiters.await(node, Patience.deadline(nanos, caller)) == Outcome.WOKEN;
        CancelScope.throwIfCancelled(AWAIT, guard);
        return true;
    }

    private void describe(WaitDescription wait) {
        int left;
        guard.lock();
        try {
            left = count;
        } finally {
            guard.unlock();
        }
        wait.detail("count " + left);
        if (countedByHand) {
            wait.hint("look for a forgotten done() on " + guard + ": call it in a finally, or spawn with its go().");
        }
    }
}
