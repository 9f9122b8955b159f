package dev.weft.scope;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.chan.Transform;
import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.Refund;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.TaskOwner;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.support.Failures;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Go's errgroup, as a block that no member outlives. The first failure cancels the block's body and the members, and is
 * thrown once they have all ended. What a member did happens-before the return of {@link #run}.
 *
 * @param <X> the checked exception that the body and the members may throw
 */
public final class Group<X extends Exception> {
    // All state is under guard; the volatile fields are also used without it.
    // Invariant: a member is in members from before its task exists until that has ended, and there are at most limit.
    // Invariant: a spawner is queued only while the group is full. An ending member gives its place to the oldest.
    // Invariant: once finished is set, no member is added and no failure taken.
    private static final int NO_LIMIT = Integer.MAX_VALUE;
    private static final Operation RUN = Operation.uncancellable("run");
    private static final Operation GO = Operation.immediate("go");
    private static final Operation GO_WITH_LIMIT = Operation.cancellable("go");
    private static final Operation TRY_GO = Operation.immediate("tryGo");
    private static final Operation LIMIT = Operation.immediate("limit");
    private static final Operation CANCEL = Operation.immediate("cancel");
    private static final Operation AWAIT = Operation.cancellable("await");
    private static final Operation AWAIT_CANCELLED = Operation.uncancellable("await");

    private final Guard guard = Guard.of("Group", this::describe);
    private final WaitQueue spawners = new WaitQueue(guard);
    private final WaitQueue owner = new WaitQueue(guard);
    private final Set<Member> members = new LinkedHashSet<>();
    private final List<Throwable> failures = new ArrayList<>();
    private final CancelScope region = CancelScope.open();
    private volatile int limit = NO_LIMIT;
    private volatile boolean cancelled;
    private volatile boolean memberWasShutDown;
    private boolean finished;

    /**
     * The body of a group.
     *
     * @param <X> the checked exception that it and the members may throw
     */
    @FunctionalInterface
    public interface Scope<X extends Exception> {
        /** Spawns the first members, and may do any other work. */
        void run(Group<X> group) throws X;
    }

    private Group() {}

    /**
     * Runs the body in the calling task, then waits for every member, whatever happens. May switch. A failure or a
     * {@link #cancel} leaves the caller uncancelled; cancelling the caller cancels the members too.
     *
     * @throws X the earliest failure of the body or a member, unchanged, with later ones suppressed on it. If
     *     other callers share it, as they do a context's error, the later ones are logged instead
     * @throws CancellationException if nothing failed, and the caller is cancelled or a shutdown cancelled a member
     */
    public static <X extends Exception> void run(Scope<X> scope) throws X {
        Objects.requireNonNull(scope, "the group's body is null: pass the code that spawns its members");
        SchedulerWaiter.checkpoint(RUN);
        var group = new Group<X>();
        Throwable cutShort = null;
        try {
            group.runBody(scope);
            group.awaitMembers();
            group.throwIfCutShort();
        } catch (Throwable thrown) {
            cutShort = thrown;
        }
        Throwable failure = group.finish(cutShort);
        if (failure != null) throw Failures.<X>rethrow(failure);
    }

    /**
     * Like {@link #run}, and returns the body's result.
     *
     * @throws CancellationException also if {@link #cancel} ended the body before it returned
     */
    public static <T extends @Nullable Object, X extends Exception> T call(Transform<Group<X>, T, X> body) throws X {
        Objects.requireNonNull(body, "the group's body is null: pass the code that spawns its members");
        var returned = new Returned<T>();
        Group.<X>run(group -> returned.set(body.apply(group)));
        return returned.orCancelled("Group.call", "the group was cancelled before its body returned");
    }

    /** Like {@link #fork(String, ValueBody)}, for a task with a numbered name. */
    public <T extends @Nullable Object> Result<T> fork(ValueBody<T, ? extends X> body) {
        var returned = new Returned<T>();
        return new Result<>(go(keeping(body, returned)), returned);
    }

    /** Like {@link #go(String, Body)}, for a member that returns a value. */
    public <T extends @Nullable Object> Result<T> fork(String name, ValueBody<T, ? extends X> body) {
        var returned = new Returned<T>();
        return new Result<>(go(name, keeping(body, returned)), returned);
    }

    /** Like {@link #go(String, Body)}, for a task with a numbered name. */
    public Task go(Body<? extends X> body) {
        return spawn(null, body);
    }

    /**
     * Spawns a member, which starts cancelled if the group is. With no {@link #limit} this never switches. With one it
     * may switch and waits for a free place; if the caller is cancelled, it throws and spawns nothing.
     *
     * @throws IllegalStateException outside a task, or if the group's run has returned
     */
    public Task go(String name, Body<? extends X> body) {
        return spawn(Objects.requireNonNull(name, "the task's name is null: for a numbered name, call go(body)"), body);
    }

    /**
     * Spawns a member, or returns false if the group is at its limit. Never switches, and works in a cancelled task.
     *
     * @throws IllegalStateException outside a task, or if the group's run has returned
     */
    public boolean tryGo(Body<? extends X> body) {
        var member = new Member(body);
        SchedulerWaiter.checkpoint(TRY_GO, guard);
        if (!admit(member, null)) return false;
        member.start(null);
        return true;
    }

    /**
     * Allows at most {@code most} members at a time. Never switches.
     *
     * @throws IllegalArgumentException if it is below 1
     * @throws IllegalStateException if members are active
     */
    public void limit(int most) {
        if (most < 1) {
            throw new IllegalArgumentException(
                    "a group's limit must be at least 1, but is " + most + ": for no limit, do not call limit()");
        }
        SchedulerWaiter.checkpoint(LIMIT, guard);
        guard.lock();
        try {
            if (members.isEmpty()) {
                limit = most;
                return;
            }
        } finally {
            guard.unlock();
        }
        throw new IllegalStateException(guard + " has active members: call limit() before the first go()");
    }

    /**
     * Cancels the body and the members, present and future. That is no failure: the run returns normally. Never
     * switches, works from any thread, and does nothing once the run has returned.
     */
    public void cancel() {
        SchedulerWaiter.checkpoint(CANCEL, guard);
        cancelAll(null);
    }

    /** Returns the group as reports show it, such as {@code Group#3}. */
    @Override
    public String toString() {
        return guard.toString();
    }

    private <T extends @Nullable Object> Body<X> keeping(ValueBody<T, ? extends X> body, Returned<T> returned) {
        Objects.requireNonNull(body, "the member's body is null: pass the code that it is to run");
        return () -> returned.set(body.call());
    }

    private void runBody(Scope<X> scope) {
        try (region) {
            try {
                // The body may be in a wait that cancellation does not end, and that only a cancelled member will.
                region.onCancel(() -> cancelAll(null));
                scope.run(this);
            } catch (Throwable thrown) {
                boolean expected = region.isCancelled() || region.isCancelledFromOutside();
                Throwable failure = expected ? CancelScope.failureIn(thrown) : thrown;
                if (failure != null) record(failure);
                cancelAll(null);
            }
        }
    }

    /** The region is closed by now, so any cancellation here is the caller's own. */
    private void awaitMembers() {
        try {
            awaitMembers(AWAIT);
        } catch (CancellationException e) {
            cancelAll(null);
            awaitMembers(AWAIT_CANCELLED);
            throw e;
        }
    }

    /** Returning normally would say that the members did their work. */
    private void throwIfCutShort() {
        CancelScope.throwIfCancelled(AWAIT, guard);
        if (memberWasShutDown) {
            throw new CancellationException("A member of " + guard + " was cancelled by its scheduler's shutdown");
        }
    }

    private void awaitMembers(Operation operation) {
        SchedulerWaiter waiter = SchedulerWaiter.checkpoint(operation, guard);
        while (true) {
            WaitNode node;
            guard.lock();
            try {
                finished = members.isEmpty();
                if (finished) return;
                node = waiter.arm(operation);
                owner.add(node);
            } finally {
                guard.unlock();
            }
            owner.await(node, SchedulerClock.NEVER);
        }
    }

    /** Returns what the run is to throw. Members remain only if an error, such as shutdown's, cut the wait short. */
    private @Nullable Throwable finish(@Nullable Throwable cutShort) {
        if (cutShort != null) {
            guard.lock();
            try {
                finished = true;
            } finally {
                guard.unlock();
            }
            cancelAll(null);
        }
        if (failures.isEmpty()) return cutShort;
        Throwable last = cutShort == null ? null : CancelScope.failureIn(cutShort);
        if (last != null) failures.add(last);
        return TaskOwner.combine(failures);
    }

    private Task spawn(@Nullable String name, Body<? extends X> body) {
        var member = new Member(body);
        admit(member, SchedulerWaiter.checkpoint(limit == NO_LIMIT ? GO : GO_WITH_LIMIT, guard));
        return member.start(name);
    }

    /** Gives the member a place. If there is none, it parks the spawner until there is; or, with none, returns false. */
    private boolean admit(Member member, @Nullable SchedulerWaiter spawner) {
        WaitNode node = null;
        guard.lock();
        try {
            if (!finished) {
                if (members.size() < limit) return members.add(member);
                if (spawner == null) return false;
                node = spawner.arm(GO_WITH_LIMIT);
                node.value(member);
                spawners.add(node);
            }
        } finally {
            guard.unlock();
        }
        if (node != null && spawners.await(node, SchedulerClock.NEVER, member) == Outcome.WOKEN) return true;
        throw new IllegalStateException(guard + " has finished: spawn members only from its body or its members");
    }

    @SuppressWarnings("unchecked") // Only this group's members are queued here.
    private void release(Member member) {
        WaitNode woken;
        guard.lock();
        try {
            members.remove(member);
            woken = spawners.claimFirst(finished ? Outcome.CLOSED : Outcome.WOKEN);
            if (woken != null) {
                Member next = (Member) Objects.requireNonNull(woken.takeValue());
                if (!finished) members.add(next);
            } else if (members.isEmpty()) {
                woken = owner.claimFirst(Outcome.RETRY);
            }
        } finally {
            guard.unlock();
        }
        if (woken != null) woken.ready();
    }

    private boolean record(Throwable failure) {
        guard.lock();
        try {
            return !finished && failures.add(failure);
        } finally {
            guard.unlock();
        }
    }

    /** Cancels the body and every member but the one that has just failed, if any. */
    private void cancelAll(@Nullable Member failed) {
        List<Member> active;
        guard.lock();
        try {
            if (cancelled) return;
            cancelled = true;
            active = new ArrayList<>(members);
        } finally {
            guard.unlock();
        }
        CancelScope.together(() -> {
            region.cancel();
            for (Member member : active) {
                Task task = member.task;
                if (task != null && member != failed) task.cancel();
            }
        });
    }

    private void describe(WaitDescription wait) {
        int active;
        guard.lock();
        try {
            active = members.size();
        } finally {
            guard.unlock();
        }
        if (wait.operation().equals(GO_WITH_LIMIT)) {
            wait.detail("at its limit of " + limit);
            wait.hint(
                    "a member that spawns into a full group waits for another to end; use tryGo, or raise the limit.");
        } else {
            wait.detail(active == 1 ? "1 active member" : active + " active members");
        }
    }

    private final class Member implements TaskOwner, Refund {
        private final Body<? extends X> body;

        // The spawner writes task and then reads cancelled; a canceller does the reverse. So one of them cancels it.
        volatile @Nullable Task task;

        Member(Body<? extends X> body) {
            this.body = Objects.requireNonNull(body, "the member's body is null: pass the code that it is to run");
        }

        Task start(@Nullable String name) {
            Task started = null;
            try {
                started = TaskOwner.go(this, name, this::run);
            } finally {
                if (started == null) release(this);
            }
            task = started;
            if (cancelled) started.cancel();
            return started;
        }

        private void run() throws X {
            // A task with a thread of its own may get here before its spawner has cancelled it.
            if (cancelled) Task.current().cancel();
            body.run();
        }

        /** Frees the place that its spawner, a task of another scheduler, was given and will never use. */
        @Override
        public void refund(WaitNode node) {
            spawners.withdraw(node);
            if (node.isClaimed()) release(this);
        }

        @Override
        public boolean takeFailure(Task failed, Throwable failure) {
            boolean taken = record(failure);
            cancelAll(this);
            return taken;
        }

        @Override
        public void ended(Task ended) {
            if (CancelScope.wasShutDown(ended)) memberWasShutDown = true;
            release(this);
        }
    }
}
