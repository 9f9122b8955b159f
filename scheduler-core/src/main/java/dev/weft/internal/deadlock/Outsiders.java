package dev.weft.internal.deadlock;

import dev.weft.internal.calls.BlockingPool;
import dev.weft.internal.engine.TaskThread;
import dev.weft.internal.jdk.Bystanders;
import dev.weft.internal.jdk.JdkPools;
import dev.weft.internal.jdk.JvmCensus;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.ColdState;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.OwnThread;
import dev.weft.internal.util.Text;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds what could wake a scheduler's tasks from outside. Every thread, shutdown hook, signal handler and native
 * callback in the JVM might, unless it is known not to. An idle thread counts too, since it may have a job pending.
 */
public final class Outsiders {
    // A look is not atomic. While it lasts, a waker that it has yet to see can pass its work to a thread that it has
    // already seen, and end. A second look finds that thread, unless it passes the work on too. But work can reach a
    // place that looked empty only as a new thread or as a job of the JDK's pools, which also run virtual threads. So a
    // proof takes two empty looks, during which no thread was made and those pools took no job.
    private final SchedulerCore scheduler;

    /** The threads that do nothing until the scheduler has ended, such as the caller of {@code run}. */
    private final Map<Thread, Waiter> awaitingEnd = new ConcurrentHashMap<>();

    public Outsiders(SchedulerCore scheduler) {
        this.scheduler = scheduler;
    }

    /** Runs the calling thread's wait for the scheduler's end, during which it is no waker. */
    void awaitEnd(Runnable wait) {
        awaitingEnd.put(Thread.currentThread(), Waiter.ofCaller());
        try {
            wait.run();
        } finally {
            awaitingEnd.remove(Thread.currentThread());
        }
    }

    /**
     * Returns whether nothing but these tasks, which are all of the scheduler's, can run the program's code any more.
     * An outsider may have woken one before it ended, so the caller must look at the tasks afterwards.
     */
    boolean areAbsent(List<TaskState> tasks) {
        if (JvmCensus.whyUnavailable() != null) return false;
        Predicate<Thread> mightWake = mightWake(tasks);
        // Most JVMs fail this, and it is cheap.
        if (JvmCensus.platformThreads().stream().anyMatch(mightWake)) return false;
        long jobsTaken = JdkPools.jobsTaken();
        long threadId = nextThreadId();
        for (int looks = 0; looks < 2; looks++) {
            if (!look(mightWake, 1).isEmpty()) return false;
        }
        return nextThreadId() == threadId + 1 && JdkPools.jobsTaken() == jobsTaken;
    }

    /** Returns the names of the first few possible wakers. Needs the {@link JvmCensus}. */
    public List<String> name(List<TaskState> tasks, int most) {
        return look(mightWake(tasks), most);
    }

    /** For a simulation, which forbids outsiders: returns whether it seems to have started one. */
    public boolean isAnyNewerThanCarrier(List<TaskState> tasks) {
        if (JvmCensus.whyUnavailable() != null) return false;
        long carrierId = scheduler.dispatcher.carrier.threadId();
        Predicate<Thread> newer = thread -> thread.threadId() > carrierId || JdkPools.isWorker(thread);
        return !workAndThreads(newer.and(mightWake(tasks))).limit(1).toList().isEmpty();
    }

    private static long nextThreadId() {
        return new Thread(null, null, "weft-unstarted", 0, false).threadId();
    }

    private static List<String> look(Predicate<Thread> mightWake, int most) {
        return lazily(() -> workAndThreads(mightWake), Outsiders::callbacks)
                .limit(most)
                .toList();
    }

    /** Looks in the order in which work moves: a call, a process's exit or a delay, a pool's queue, and a thread. */
    private static Stream<String> workAndThreads(Predicate<Thread> mightWake) {
        return lazily(
                () -> nameIf(BlockingPool.isBusy(), "the body of a blocking or abandonable call"),
                () -> JvmCensus.awaitedProcesses().stream().map(pid -> "the exit of process " + pid),
                () -> nameIf(JdkPools.hasDelayedJobs(), "a delayed job of the common pool, such as an orTimeout"),
                () -> nameIf(JdkPools.hasQueuedJobs(), "a job that is queued in a pool of the JDK"),
                () -> JvmCensus.platformThreads().stream().filter(mightWake).map(Outsiders::nameOf),
                () -> JvmCensus.virtualThreads().filter(mightWake).map(Outsiders::nameOf));
    }

    private static Stream<String> callbacks() {
        List<Thread> hooks = JvmCensus.shutdownHooks();
        if (hooks == null) return Stream.of("the shutdown hooks, which are running");
        return lazily(
                () -> hooks.stream()
                        .filter(hook -> !(hook instanceof OwnThread) && !Bystanders.includes(hook))
                        .map(Outsiders::nameOfHook),
                () -> JvmCensus.handledSignals().stream().map(signal -> "the handler of " + signal),
                () -> nameIf(JvmCensus.hasNativeAccess(), "a callback from native code"));
    }

    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    private static Stream<String> lazily(Supplier<Stream<String>>... parts) {
        return Stream.of(parts).flatMap(Supplier::get);
    }

    private static Stream<String> nameIf(boolean exists, String name) {
        return exists ? Stream.of(name) : Stream.empty();
    }

    private Predicate<Thread> mightWake(List<TaskState> tasks) {
        Set<Thread> own = Collections.newSetFromMap(new IdentityHashMap<>());
        own.add(scheduler.dispatcher.carrier);
        for (TaskState task : tasks) {
            if (task.thread() != null) own.add(task.thread());
        }
        return thread -> !own.contains(thread)
                && !isAwaitingEnd(thread)
                && !isService(thread)
                && !isAbandonedTask(thread)
                && !JdkPools.isIdleHelper(thread)
                && !Bystanders.includes(thread);
    }

    /**
     * Returns whether the thread only waits for the scheduler's end. An interrupt would make it cancel tasks. It clears
     * the flag only once it runs, and waits again only after cancelling, so reading the flag before the state cannot
     * miss one.
     */
    private boolean isAwaitingEnd(Thread thread) {
        if (!(awaitingEnd.get(thread) instanceof Waiter waiter)) return false;
        if (waiter.coldIfAny() instanceof ColdState coldState && coldState.cancellation.expectsInterrupt())
            return false;
        if (thread.isInterrupted()) return false;
        Thread.State state = thread.getState();
        return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
    }

    /**
     * Weft's timer and interrupter act only for a live scheduler or thread, which counts as a possible waker itself.
     * The threads of the blocking pool count through {@link BlockingPool#isBusy}.
     */
    private static boolean isService(Thread thread) {
        return thread instanceof OwnThread && !(thread instanceof Carrier || thread instanceof TaskThread);
    }

    /** An abandoned task never leaves a Weft wait, although its thread lives on. */
    private static boolean isAbandonedTask(Thread thread) {
        if (LockSupport.getBlocker(thread) instanceof Waiter waiter) return waiter.isAbandoned();
        return thread.isVirtual()
                && Carrier.taskOn(thread) instanceof TaskState task
                && task.isAbandoned()
                && task.isSuspended();
    }

    private static String nameOf(Thread thread) {
        String name = thread.getName().isEmpty() ? "#" + thread.threadId() : Text.quote(thread.getName());
        if (thread instanceof Carrier) return "Scheduler " + name;
        return (thread.isVirtual() ? "virtual thread " : "thread ") + name;
    }

    /** Hooks are rarely given a name, so the class that made one says more. */
    private static String nameOfHook(Thread hook) {
        String maker = JvmCensus.codeOf(hook).getNestHost().getName();
        return "shutdown hook " + Text.quote(hook.getName()) + " (" + Text.oneLine(maker) + ")";
    }
}
