package dev.weft.internal.loop;

import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.util.Fields;
import dev.weft.spi.SchedulerClock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How other threads reach a carrier: tasks for it to look at, and commands for it to run. */
public final class Inbox {
    // Tasks form a lock-free stack through their own links, because the JDK wakes virtual threads from places that
    // must not block or allocate. A task is in it at most once.
    // Invariant: every push either is drained by the carrier or returns false.
    // Pushers write and then read sleeping; the carrier writes sleeping and then reads. So no wake-up is lost.
    private static final VarHandle TOP = Fields.handle(MethodHandles.lookup(), "top", Object.class);
    private static final Object CLOSED = new Object();
    private static final int SPINS = Runtime.getRuntime().availableProcessors() > 1 ? 256 : 0;

    private final Thread carrier;
    private final Queue<Runnable> commands = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Object top;
    private volatile boolean sleeping;

    /** Where the carrier sleeps, if not in a park. Set before sleeping. */
    private volatile @Nullable LoopPoller sleepingIn;

    Inbox(Thread carrier) {
        this.carrier = carrier;
    }

    /** Returns false if the carrier has stopped for good. */
    boolean push(CarrierTask task) {
        if (!CarrierTask.IN_INBOX.compareAndSet(task, false, true)) return top != CLOSED;
        Object seen;
        do {
            seen = top;
            if (seen == CLOSED) return false;
            task.nextInInbox = (CarrierTask) seen;
        } while (!TOP.compareAndSet(this, seen, task));
        if (sleeping) wake();
        return true;
    }

    /** Has the carrier run a command between two tasks, unless it stops first. */
    void post(Runnable command) {
        if (top == CLOSED) return;
        commands.add(command);
        if (sleeping) wake();
    }

    /** From any thread: ends the carrier's sleep. Never switches. */
    void wake() {
        LockSupport.unpark(carrier);
        if (sleepingIn instanceof LoopPoller channels) channels.poller.wakeUp();
    }

    boolean isSleeping() {
        return sleeping;
    }

    /**
     * From any thread: whether a task other than the running one is here. A cancel from outside pushes that one too.
     */
    boolean hasTasksBesides(@Nullable TaskState running) {
        return top instanceof CarrierTask newest && (newest != running || newest.nextInInbox != null);
    }

    boolean hasWork() {
        return top != null || !commands.isEmpty();
    }

    /** On the carrier: hands over the tasks in the order they came, then runs the commands. */
    void drain(Consumer<CarrierTask> action) {
        if (top != null) handOver((CarrierTask) TOP.getAndSet(this, (Object) null), action);
        for (Runnable command = commands.poll(); command != null; command = commands.poll()) command.run();
    }

    private static void handOver(@Nullable CarrierTask newest, Consumer<CarrierTask> action) {
        CarrierTask oldest = null;
        for (CarrierTask task = newest, older; task != null; task = older) {
            older = task.nextInInbox;
            task.nextInInbox = oldest;
            oldest = task;
        }
        for (CarrierTask task = oldest, newer; task != null; task = newer) {
            newer = task.nextInInbox;
            task.nextInInbox = null;
            task.inInbox = false;
            action.accept(task);
        }
    }

    /** From any thread: the tasks that were spawned from outside and are still here, oldest first. */
    List<CarrierTask> arrivals() {
        List<CarrierTask> newestFirst = new ArrayList<>();
        for (var task = top instanceof CarrierTask newest ? newest : null; task != null; task = task.nextInInbox) {
            if (task.place == CarrierTask.UNADMITTED) newestFirst.add(task);
        }
        return newestFirst.reversed();
    }

    /** On the carrier: closes unless a task is waiting, and returns whether it did. */
    boolean closeIfEmpty() {
        return TOP.compareAndSet(this, (Object) null, CLOSED);
    }

    /** On the carrier: closes, and hands over the tasks that were waiting. */
    void close(Consumer<CarrierTask> action) {
        if (TOP.getAndSet(this, CLOSED) instanceof CarrierTask newest) handOver(newest, action);
    }

    /** On the carrier: sleeps until there is work or the time is up, or for no reason. */
    public void await(long nanos) {
        await(nanos, null);
    }

    /** Like {@link #await(long)}, and a ready channel ends the sleep too. */
    void await(long nanos, @Nullable LoopPoller channels) {
        if (nanos <= 0) return;
        // An outside partner often answers sooner than a sleep and a wake-up would take.
        // But spinning would not see a channel, and would cost a server CPU at every request.
        for (int spins = channels == null ? SPINS : 0; spins > 0; spins--) {
            if (top != null) return;
            Thread.onSpinWait();
        }
        if (sleepingIn != channels) sleepingIn = channels;
        sleeping = true;
        Thread.interrupted();
        try {
            if (hasWork()) return;
            if (channels != null) channels.sleep(nanos);
            else if (nanos == SchedulerClock.NEVER) LockSupport.park(this);
            else LockSupport.parkNanos(this, nanos);
        } finally {
            sleeping = false;
            CoarseClock.catchUp();
        }
    }
}
