package dev.weft.internal.sim;

import dev.weft.Body;
import dev.weft.internal.jdk.JdkLocks;
import dev.weft.internal.jdk.StandIns;
import dev.weft.internal.jdk.VirtualThreads;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.WaitAborted;
import dev.weft.internal.time.DeadlineAction;
import dev.weft.internal.util.OwnThread;
import dev.weft.spi.SchedulerClock;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.StampedLock;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * What the JDK calls once the test kit's agent has patched it. Any thread may call, and one that is no simulated task
 * gets the JDK's usual behaviour.
 */
public final class JdkHooks {
    // The JDK calls from its own locks and class loading, so nothing here may load a class before the first simulation.

    private static volatile boolean patched;
    private static boolean simulating; // a simulation's own threads start after the write

    private JdkHooks() {}

    /** Called by the agent, once the JDK calls this class. */
    public static void notePatched() {
        patched = true;
    }

    static boolean isPatched() {
        return patched;
    }

    /** Ahead of a simulation. */
    static void prepare() {
        if (!patched || simulating) return;
        var _ = StandIns.of(Thread.currentThread());
        var _ = Carrier.taskOfCaller();
        simulating = true;
    }

    /** Returns the run that the caller is a task of, or null. */
    private static @Nullable SimulatedRun runOfCaller() {
        return simulating
                        && Carrier.taskOfCaller() instanceof CarrierTask task
                        && task.loop instanceof SimulatedLoop loop
                        // The carrier itself counts as its task while it puts the task's thread away.
                        && (task.thread() == null || task.thread() == Thread.currentThread())
                        && !task.isAbandoned()
                ? loop.run
                : null;
    }

    /** The same, if the run has asked for the JDK's threads and time. */
    private static @Nullable SimulatedRun controllingRun() {
        return runOfCaller() instanceof SimulatedRun run && run.hasJdkThreads() ? run : null;
    }

    private static CarrierTask caller() {
        return (CarrierTask) Objects.requireNonNull(Carrier.taskOfCaller());
    }

    /** Stands for {@link System#nanoTime}. */
    public static long nanoTime() {
        return controllingRun() instanceof SimulatedRun run ? run.jdkNanoTime() : System.nanoTime();
    }

    /** Stands for {@link System#currentTimeMillis}. */
    public static long currentTimeMillis() {
        return now() instanceof Instant now ? now.toEpochMilli() : System.currentTimeMillis();
    }

    /** Returns the virtual time, or null for the real one. */
    public static @Nullable Instant now() {
        return controllingRun() instanceof SimulatedRun run ? run.clock.now() : null;
    }

    /** Stands for {@link Thread#currentThread}: a stand-in answers with the thread that it runs for. */
    public static Thread currentThread() {
        return controllingRun() instanceof SimulatedRun run && run.loop.knownThreadOf(caller()) instanceof Thread known
                ? known
                : Thread.currentThread();
    }

    /** Returns whether a new thread is a daemon by birth. A task is virtual, which would make them all daemons. */
    public static boolean inheritsDaemon(Thread parent) {
        if (!(controllingRun() instanceof SimulatedRun run)) return parent.isDaemon();
        return run.loop.knownThreadOf(caller()) instanceof Thread known && !known.isVirtual() && known.isDaemon();
    }

    /** Called in place of starting a platform thread. Returns false if it is to start for real. */
    public static boolean start(Thread thread) {
        if (!simulating) return false;
        if (StandIns.of(thread) != null) throw new IllegalThreadStateException();
        if (thread instanceof OwnThread || !(runOfCaller() instanceof SimulatedRun run)) return false;
        // A thread that a class initializer starts outlives the run, and could not be waited for there.
        if (run.hasJdkThreads() && !isJdkService(thread) && run.loop.canSwitch()) {
            run.loop.threads().startStandIn(caller(), thread);
            return true;
        }
        run.simulator.escapes.started(thread);
        return false;
    }

    /** The JDK's own kinds of thread serve the whole JVM, or check what class the current thread has. */
    private static boolean isJdkService(Thread thread) {
        Class<?> type = thread.getClass();
        while (type.getClassLoader() != null && type.getClassLoader() != ClassLoader.getPlatformClassLoader()) {
            type = type.getSuperclass();
        }
        return type != Thread.class && !type.getName().equals("java.util.TimerThread");
    }

    /** Returns the thread that {@link LockSupport#unpark} is to wake in place of this one. */
    public static @Nullable Thread unpark(@Nullable Thread thread) {
        if (!simulating || thread == null) return thread;
        if (StandIns.of(thread) instanceof Thread standIn) return standIn;
        if (!(thread instanceof OwnThread)
                && runOfCaller() instanceof SimulatedRun run
                && !(Carrier.taskOn(thread) instanceof CarrierTask task && task.loop == run.loop)
                // To let go of a lock, such as a logger's, is to hand over no work.
                && LockSupport.getBlocker(thread) instanceof Object blocker
                && !JdkLocks.isLock(blocker)
                && !(blocker instanceof StampedLock)) {
            run.simulator.escapes.woke(thread);
        }
        return thread;
    }

    /** Called ahead of a virtual thread's park or yield. It unwinds a task that a run has no other way to end. */
    public static void beforeSwitch() {
        if (runOfCaller() instanceof SimulatedRun run) run.loop.throwIfAborted(caller());
    }

    /** Called around the park inside a sleep, which would otherwise take a costly look at the stack to recognize. */
    public static void sleeping(boolean begins) {
        if (controllingRun() instanceof SimulatedRun run) run.loop.waiting().runningTaskSleeps(begins);
    }

    /** Called ahead of a park that keeps the carrier, and so takes real time, which the virtual clock must show. */
    public static void beforePinnedPark(boolean timed, long nanos) {
        if (timed && controllingRun() instanceof SimulatedRun run) run.clock.advanceTo(run.clock.deadlineAfter(nanos));
    }

    /** Returns how much of a timeout the JDK may spin through. Virtual time would stand still meanwhile. */
    public static long spinLimit(long usual) {
        return controllingRun() == null ? usual : 0;
    }

    /** Returns a number from the run's own source, which a token replays, in place of one that the JDK has drawn. */
    public static long randomLong(long usual) {
        return random() instanceof RandomGenerator own ? own.nextLong() : usual;
    }

    /** Like {@link #randomLong}. */
    public static double randomDouble(double usual) {
        return random() instanceof RandomGenerator own ? own.nextDouble() : usual;
    }

    /** A static initializer runs in one run alone, and must not shift that run's numbers. */
    private static @Nullable RandomGenerator random() {
        return controllingRun() instanceof SimulatedRun run && run.loop.canSwitch() ? run.loop.random() : null;
    }

    /** Called as a pool is constructed. One that a static initializer makes is meant to outlive the run. */
    public static void poolMade(ThreadPoolExecutor pool) {
        if (controllingRun() instanceof SimulatedRun run && run.loop.canSwitch())
            run.loop.threads().own(pool);
    }

    /** Called as a job enters a pool. One that is busy wakes no worker, so that would not show the escape. */
    public static void poolUsed(ThreadPoolExecutor pool) {
        if (runOfCaller() instanceof SimulatedRun run && run.loop.threads().hasRealWorkers(pool)) {
            run.simulator.escapes.usedRealPool();
        }
    }

    /** Called ahead of a pool worker's wait for a job. A worker that ends here leaves its pool fit for another run. */
    public static void beforeIdle(ThreadPoolExecutor pool) {
        if (!(controllingRun() instanceof SimulatedRun run)) return;
        run.loop.threads().worksFor(caller(), pool);
        if (run.isStopping() && (pool.getQueue().isEmpty() || pool instanceof ScheduledThreadPoolExecutor)) {
            throw new WaitAborted(caller() + " was aborted in its idle pool");
        }
    }

    /** Called as a job enters a ForkJoinPool. */
    public static void submit(@Nullable ForkJoinPool pool) {
        if (pool != null && runOfCaller() instanceof SimulatedRun run && pool != VirtualThreads.defaultScheduler()) {
            run.simulator.escapes.submittedTo(pool);
        }
    }

    /** Returns the executor for CompletableFuture to use in place of its usual one. */
    public static Executor asyncExecutor(Executor usual) {
        if (controllingRun() == null) return usual;
        return job -> {
            if (controllingRun() instanceof SimulatedRun run && run.loop.canSwitch()) {
                run.loop.scheduler.spawn(caller(), null, job::run, null);
            } else {
                usual.execute(job);
            }
        };
    }

    /** Called as a future gets a timeout. Returns false if the JDK is to keep it. */
    public static boolean timeOut(CompletableFuture<?> future, long nanos, Runnable onTimeout) {
        if (!(controllingRun() instanceof SimulatedRun run)) return false;
        DeadlineAction action = spawnAfter(run, nanos, onTimeout::run);
        var _ = future.whenComplete((_, _) -> run.loop.clear(action));
        return true;
    }

    /** Called as a delayed executor gets a job. Returns false if the JDK is to keep it. */
    public static boolean delay(long nanos, Executor executor, Runnable job) {
        if (!(controllingRun() instanceof SimulatedRun run)) return false;
        var _ = spawnAfter(run, nanos, executor == ForkJoinPool.commonPool() ? job::run : () -> executor.execute(job));
        return true;
    }

    private static DeadlineAction spawnAfter(SimulatedRun run, long nanos, Body<RuntimeException> body) {
        Body<?> delayed = run.loop.forDelayedSpawn(body);
        long deadline = Math.min(run.clock.deadlineAfter(Math.max(nanos, 0)), SchedulerClock.NEVER - 1);
        var action = new DeadlineAction(deadline) {
            @Override
            protected void fire() {
                run.loop.scheduler.spawnUnlessStopping(delayed);
            }
        };
        run.loop.set(action);
        return action;
    }
}
