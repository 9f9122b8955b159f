package dev.weft.internal.snapshot;

import dev.weft.diagnostics.TaskInfo.State;
import dev.weft.internal.engine.TaskThread;
import dev.weft.internal.jdk.AllThreads;
import dev.weft.internal.jdk.LockOwners;
import dev.weft.internal.jdk.LockWait;
import dev.weft.internal.jdk.VirtualThreads;
import dev.weft.internal.monitoring.ManagedLocks;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.OutsideWaiter;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One look at what tasks and threads wait for, in Weft or in the JDK. One thread uses it, while the others run on. */
final class Look {
    /** How many threads that are not stuck themselves are read to name a monitor's owner. */
    private static final int MOST_BYSTANDERS = 1000;

    private final SchedulerCore scheduler;
    private final Function<Thread, @Nullable LockWait> locks;
    private final Set<WaitTarget> withBlockers = new HashSet<>();
    private @Nullable Map<Thread, TaskState> onFactoryThreads;

    private Look(SchedulerCore scheduler, Function<Look, Stream<Thread>> suspects, Supplier<Stream<Thread>> others) {
        this.scheduler = scheduler;
        if (LockOwners.USABLE) {
            this.locks = new LockOwners(() -> suspects.apply(this), others)::awaitedBy;
        } else {
            var managed = new ManagedLocks();
            this.locks = thread -> LockOwners.isHeldUp(thread) ? managed.awaitedBy(thread) : null;
        }
    }

    /** Finds a monitor's owner only if that waits for someone too, as any member of a cycle does. */
    static Look forCycles(SchedulerCore scheduler) {
        return new Look(scheduler, Look::stuckThreads, Stream::empty);
    }

    /** Also finds an owner that is busy, sleeps or reads a socket, unless there are very many. */
    static Look thorough(SchedulerCore scheduler) {
        return new Look(
                scheduler,
                Look::stuckThreads,
                () -> Stream.concat(AllThreads.platform(), everyThread(scheduler))
                        .filter(Look::isReadable)
                        .limit(MOST_BYSTANDERS));
    }

    /** Finds a monitor's owner only among these. */
    static Look among(SchedulerCore scheduler, Collection<Party> parties) {
        return new Look(scheduler, _ -> parties.stream().map(Party::thread).filter(Objects::nonNull), Stream::empty);
    }

    Sighting sight(Party party) {
        State state = party.state();
        Waiter waiter = party.waiter();
        boolean timed = waiter != null && waiter.timed();
        // Only a task's wait has an age. An ordinary thread may have read the CoarseClock while the watchdog dozed.
        OptionalInt since =
                party.task() instanceof TaskState task ? OptionalInt.of(task.parkedAt()) : OptionalInt.empty();
        if (state == State.PARKED && waiter != null) {
            List<WaitTarget> waits = WaitTarget.of(waiter);
            if (waiter.isUnclaimed()) return new Sighting(party, state, timed, waits, null, since);
        }
        boolean takesTurns = party.task() instanceof TaskState task && task.takesTurns();
        if (state == State.PARKED) state = takesTurns ? State.RUNNABLE : State.RUNNING;
        if (state != State.IN_JDK_WAIT || !takesTurns) since = OptionalInt.empty();
        LockWait lock = state != State.RUNNABLE && party.thread() instanceof Thread own ? locks.apply(own) : null;
        return new Sighting(party, lock != null ? State.IN_JDK_WAIT : state, false, List.of(), lock, since);
    }

    /** Returns whoever runs on a thread. For a carrier that is the task that keeps it, if one does. */
    Party partyOn(Thread thread) {
        TaskState task = taskOn(thread);
        return new Party(task, task == null ? thread : null);
    }

    private @Nullable TaskState taskOn(Thread thread) {
        if (thread instanceof TaskThread own) return (TaskState) own.task;
        if (Carrier.taskOn(thread) instanceof TaskState task) return task;
        // A task that ended with a JDK lock held has let go of its thread, which still leads to it.
        if (VirtualThreads.USABLE && !thread.isAlive() && VirtualThreads.executorOf(thread) instanceof TaskState task)
            return task;
        if (onFactoryThreads == null) onFactoryThreads = tasksOnFactoryThreads();
        return onFactoryThreads.get(thread);
    }

    private Map<Thread, TaskState> tasksOnFactoryThreads() {
        Map<Thread, TaskState> tasks = new IdentityHashMap<>();
        Stream.concat(Stream.of(scheduler), FactoryThreads.schedulers())
                .distinct()
                .filter(each -> each.lifecycle.listener(FactoryThreads.class) != null)
                .flatMap(each -> each.census.tasks().stream())
                .forEach(task -> tasks.put(task.thread(), task));
        return tasks;
    }

    /** The scheduler's own come first, as the likeliest owners. Most of them come again later. */
    private static Stream<Thread> everyThread(SchedulerCore scheduler) {
        Stream<Thread> own =
                scheduler.census.tasks().stream().map(task -> task.thread()).filter(Objects::nonNull);
        return Stream.concat(Stream.concat(own, AllThreads.platform()), AllThreads.virtual());
    }

    /** A carrier's stack is safe to read only while a bare continuation waits on it. Otherwise it may be mid-switch. */
    private static boolean isReadable(Thread thread) {
        if (!(thread instanceof Carrier carrier)) return true;
        return carrier.running() instanceof TaskState task
                && task.thread() == null
                && carrier.getState() != Thread.State.RUNNABLE;
    }

    private Stream<Thread> stuckThreads() {
        return everyThread(scheduler)
                .filter(thread -> isReadable(thread) && (LockOwners.mayNeedLock(thread) || waitsForSomeone(thread)));
    }

    private boolean waitsForSomeone(Thread thread) {
        Waiter waiter = LockSupport.getBlocker(thread) instanceof OutsideWaiter own ? own : taskOn(thread);
        return waiter != null && WaitTarget.namesSomeone(waiter, withBlockers);
    }
}
