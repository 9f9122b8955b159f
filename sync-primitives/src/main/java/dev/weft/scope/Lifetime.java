package dev.weft.scope;

import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Selectable;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Failures;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of a context that can end: a node in a tree. It holds no values and not the context itself.
 *
 * <p>A whole tree has one guard. That makes a cancel one step for all descendants, and it tells the deadlock detector
 * the truth: whoever can reach an ancestor can end a wait on a descendant.
 */
final class Lifetime implements Selectable {
    // All state is under guard; ending is also read without it.
    // Invariant: a lifetime with an ending has no parent, children, waiters or regions, and never changes again.
    // Nothing fires a deadline. Whoever finds one passed records the ending, and waiters and regions borrow it.
    static final Operation AWAIT = Operation.cancellable("await");
    private static final int FIRST_SWEEP = 16;

    /**
     * The deadline of {@code owner} and its descendants. An ancestor's deadline on another clock stays in force as
     * {@code next}, since clocks need not run at the same rate.
     */
    private record Deadline(
            Lifetime owner,
            SchedulerClock clock,
            long reading,
            @Nullable Deadline next) {
        boolean hasPassed() {
            return clock.hasReached(reading);
        }
    }

    final long madeAt = Failures.moment();
    private final Guard guard;
    private final @Nullable Deadline deadline;
    private volatile @Nullable Ending ending;
    private @Nullable WakeUps endedWith;
    private @Nullable WaitQueue waiters;
    private @Nullable Set<CancelScope> regions;

    private @Nullable Lifetime parent;
    private @Nullable Lifetime oldestChild;
    private @Nullable Lifetime youngestChild;
    private @Nullable Lifetime older;
    private @Nullable Lifetime younger;
    private int children;
    private int sweepAt = FIRST_SWEEP;

    private Lifetime(Guard guard, @Nullable Deadline inherited, SchedulerClock clock, long reading) {
        this.guard = guard;
        if (reading == SchedulerClock.NEVER) deadline = inherited;
        else if (inherited == null || !inherited.clock.equals(clock))
            deadline = new Deadline(this, clock, reading, inherited);
        else if (reading < inherited.reading) deadline = new Deadline(this, clock, reading, inherited.next);
        else deadline = inherited;
    }

    /** Returns the root of a new tree, with a deadline on the clock or {@link SchedulerClock#NEVER}. */
    static Lifetime root(SchedulerClock clock, long deadline) {
        Guard guard = Guard.of("Context", wait -> {
            wait.detail("not cancelled");
            wait.hint("some other task must cancel the context, or it needs a timeout.");
        });
        return new Lifetime(guard, null, clock, deadline);
    }

    /** Returns something to wait on for a context that cannot end. */
    static Lifetime endless() {
        Guard guard = Guard.of("Context", wait -> {
            wait.detail("background or detached");
            wait.neverCompletes();
            wait.hint("a background or detached context never ends; derive one with withCancel or withTimeout.");
        });
        return new Lifetime(guard, null, SchedulerWaiter.current().clock(), SchedulerClock.NEVER);
    }

    /** Returns a new child, which is born done if this is. */
    Lifetime child(SchedulerClock clock, long ownDeadline) {
        var child = new Lifetime(guard, deadline, clock, ownDeadline);
        var wakeUps = new WakeUps();
        guard.lock();
        try {
            // An ancestor's timeout must be recorded first, or a child with an even earlier deadline would hide it.
            if (child.ownsItsDeadline()) expireIfDue(wakeUps);
            if (children >= sweepAt) sweep(wakeUps);
            if (ending == null) adopt(child);
            else child.finish(ending, Objects.requireNonNull(endedWith));
        } finally {
            guard.unlock();
        }
        wakeUps.deliver();
        return child;
    }

    /** Returns how this ended, or null while it is live. Call it with no guard held. */
    @Nullable
    Ending ending() {
        if (ending == null && passedDeadline() != null) end(null);
        return ending;
    }

    /**
     * Ends this and its descendants, by a deadline that has passed or else by the cancellation, if one is given. If this
     * has ended, the regions that ended with it are cancelled on return, even when another thread got there first.
     */
    void end(@Nullable Ending cancellation) {
        var wakeUps = new WakeUps();
        WakeUps earlier;
        guard.lock();
        try {
            earlier = endedWith;
            expireIfDue(wakeUps);
            if (ending == null && cancellation != null) endSubtree(cancellation, wakeUps);
        } finally {
            guard.unlock();
        }
        if (earlier != null) earlier.cancelRegions();
        wakeUps.deliver();
    }

    void await() {
        SchedulerWaiter waiter = SchedulerWaiter.checkpoint(AWAIT, guard);
        while (ending() == null) {
            WaitQueue queue;
            WaitNode node;
            guard.lock();
            try {
                if (ending != null) return;
                queue = waiters();
                node = waiter.arm(AWAIT);
                queue.add(node);
            } finally {
                guard.unlock();
            }
            queue.await(node, deadline(waiter.clock()));
        }
    }

    /** Has the region cancelled when this ends; returns false if it has ended already. */
    boolean enter(CancelScope region) {
        if (ending() != null) return false;
        guard.lock();
        try {
            if (ending != null) return false;
            if (regions == null) regions = new LinkedHashSet<>(2);
            return regions.add(region);
        } finally {
            guard.unlock();
        }
    }

    void leave(CancelScope region) {
        guard.lock();
        try {
            if (regions != null) regions.remove(region);
        } finally {
            guard.unlock();
        }
    }

    @Override
    public Guard guard() {
        return guard;
    }

    @Override
    public Operation operation() {
        return AWAIT;
    }

    @Override
    public boolean mayBeReady() {
        return ending != null || passedDeadline() != null;
    }

    @Override
    public @Nullable Outcome tryNow(WaitNode node) {
        // A passed deadline need not be recorded: it stays passed, and every way of ending looks at it first.
        return mayBeReady() ? Outcome.WOKEN : null;
    }

    @Override
    public void enqueue(WaitNode node) {
        waiters().add(node);
    }

    @Override
    public void withdraw(WaitNode node) {
        waiters().remove(node);
    }

    @Override
    public long deadline(SchedulerClock clock) {
        long earliest = SchedulerClock.NEVER;
        for (Deadline each = deadline; each != null; each = each.next) {
            earliest = Math.min(earliest, clock.translate(each.reading, each.clock));
        }
        return earliest;
    }

    private WaitQueue waiters() {
        if (waiters == null) waiters = new WaitQueue(guard);
        return waiters;
    }

    /** Returns a timeout for a region whose own clock has reached the deadline first. */
    Ending earlyTimeout() {
        return Ending.timeout(deadline == null ? this : deadline.owner);
    }

    private boolean ownsItsDeadline() {
        return deadline != null && deadline.owner == this;
    }

    private @Nullable Deadline passedDeadline() {
        Deadline each = deadline;
        while (each != null && !each.hasPassed()) each = each.next;
        return each;
    }

    private void expireIfDue(WakeUps wakeUps) {
        Deadline passed = ending == null ? passedDeadline() : null;
        if (passed != null) passed.owner.endSubtree(Ending.timeout(passed.owner), wakeUps);
    }

    /** Walks the subtree by its links, parents first, since it may be far deeper than the stack. */
    private void endSubtree(Ending why, WakeUps wakeUps) {
        finish(why, wakeUps);
        Lifetime node = this;
        while (true) {
            Lifetime child = node.oldestChild;
            if (child != null) {
                boolean endedFirst = child.ownsItsDeadline()
                        && Objects.requireNonNull(child.deadline).hasPassed();
                child.finish(endedFirst ? Ending.timeout(child) : Objects.requireNonNull(node.ending), wakeUps);
                node = child;
            } else {
                Lifetime above = node.parent;
                if (above != null) above.drop(node);
                if (node == this) return;
                node = Objects.requireNonNull(above);
            }
        }
    }

    private void finish(Ending why, WakeUps wakeUps) {
        ending = why;
        endedWith = wakeUps;
        if (waiters != null) wakeUps.claimAll(waiters);
        if (regions != null) wakeUps.addRegions(regions);
        regions = null;
    }

    /** Drops the children that expired with nobody looking. Each sweep is paid for by the children added since. */
    private void sweep(WakeUps wakeUps) {
        for (Lifetime child = oldestChild, next; child != null; child = next) {
            next = child.younger;
            child.expireIfDue(wakeUps);
        }
        sweepAt = Math.max(FIRST_SWEEP, 2 * children);
    }

    private void adopt(Lifetime child) {
        child.parent = this;
        child.older = youngestChild;
        if (youngestChild == null) oldestChild = child;
        else youngestChild.younger = child;
        youngestChild = child;
        children++;
    }

    private void drop(Lifetime child) {
        if (child.older == null) oldestChild = child.younger;
        else child.older.younger = child.younger;
        if (child.younger == null) youngestChild = child.older;
        else child.younger.older = child.older;
        child.parent = null;
        child.older = null;
        child.younger = null;
        children--;
    }
}
