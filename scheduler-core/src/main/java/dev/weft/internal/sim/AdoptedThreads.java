package dev.weft.internal.sim;

import dev.weft.Body;
import dev.weft.internal.jdk.ChildThreads;
import dev.weft.internal.jdk.JdkWaits;
import dev.weft.internal.jdk.StandIns;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.task.WaitAborted;
import dev.weft.spi.Operation;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/** The threads that one run has made tasks of. Everything belongs to the carrier. */
final class AdoptedThreads {
    // A virtual thread becomes a task as it is. A platform thread never really starts: a virtual stand-in calls its run
    // method, and the program keeps the object that it made, whatever its class.

    private static final Operation GO = Operation.immediate("go");
    private static final Body<RuntimeException> RUN_BY_THE_JDK = () -> {};

    private static final class Adopted implements Thread.UncaughtExceptionHandler {
        /** The thread that the program knows. */
        final Thread known;

        /** A virtual thread is always a daemon, and so says nothing about whether it may be left behind. */
        final boolean daemon;

        boolean begun;

        /** The pool that it works for, once it has asked that for a job. */
        @Nullable
        ThreadPoolExecutor pool;

        @Nullable
        Throwable uncaught;

        Adopted(Thread known) {
            this.known = known;
            this.daemon = !known.isVirtual() && known.isDaemon();
        }

        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            uncaught = thrown;
        }
    }

    /** Where a pool that the run has met comes from. */
    private enum Pool {
        /** The run made it, and is to close it. */
        OWN,
        /** It is older, and had no worker. The run's workers end with the run, and the next run starts its own. */
        BORROWED,
        /** It is older, and has real workers. */
        REAL
    }

    private final SimulatedLoop loop;
    private final Map<ThreadPoolExecutor, Pool> pools = new IdentityHashMap<>(1);
    private final Map<CarrierTask, Adopted> threads = new IdentityHashMap<>(4);
    private @Nullable Thread starting;
    private int daemons;

    AdoptedThreads(SimulatedLoop loop) {
        this.loop = loop;
    }

    /** In a task: starts a stand-in for a platform thread. */
    void startStandIn(CarrierTask starter, Thread platform) {
        starter.pass(GO, null);
        // A pool replaces each worker that ends abruptly.
        if (loop.scheduler.lifecycle.isStopping() && includes(starter)) {
            throw new WaitAborted(starter + " was aborted as it started a thread");
        }
        Thread standIn = Thread.ofVirtual()
                .name(platform.getName())
                .inheritInheritableThreadLocals(false)
                .unstarted(() -> runAs(platform));
        StandIns.link(platform, standIn);
        starting = platform;
        try {
            standIn.start();
        } finally {
            starting = null;
        }
    }

    private static void runAs(Thread platform) {
        try {
            ((Runnable) platform).run();
        } catch (Throwable thrown) {
            if (thrown instanceof WaitAborted || !hasOwnHandler(platform)) throw thrown;
            platform.getUncaughtExceptionHandler().uncaughtException(platform, thrown);
        } finally {
            StandIns.exit(platform);
        }
    }

    /** Returns whether the program deals with a thread's failure. The JVM's default handler does not count. */
    static boolean hasOwnHandler(Thread thread) {
        return thread.getUncaughtExceptionHandler() instanceof Thread.UncaughtExceptionHandler handler
                && handler.getClass() != ThreadGroup.class;
    }

    /** Returns whether the virtual thread that is being started is a stand-in. */
    boolean isStartingStandIn() {
        return starting != null;
    }

    /** In a task that is starting a virtual thread, and is pinned meanwhile: makes the thread a task. */
    void adopt(CarrierTask starter, Thread thread, Runnable step) {
        if (starting == null) starter.observer().operation(starter.handle, GO, null);
        var adopted = new Adopted(starting != null ? starting : thread);
        var task = (CarrierTask) Objects.requireNonNull(loop.spawn(starter, nameOf(thread), RUN_BY_THE_JDK, null));
        task.thread(thread);
        task.fiber(step);
        ChildThreads.move(thread, task);
        if (!hasOwnHandler(thread)) thread.setUncaughtExceptionHandler(adopted);
        threads.put(task, adopted);
        if (adopted.daemon) daemons++;
    }

    /** The JDK numbers its threads and pools across runs, and a report should read the same each time. */
    private static @Nullable String nameOf(Thread thread) {
        String name = thread.getName();
        boolean numbered = name.startsWith("Thread-") || name.startsWith("pool-") || name.startsWith("Timer-");
        return name.isEmpty() || (numbered && Character.isDigit(name.charAt(name.length() - 1))) ? null : name;
    }

    /** On the carrier, ahead of a task's turn: does for a thread what a task does before its body. */
    void beforeTurn(CarrierTask task) {
        if (threads.get(task) instanceof Adopted adopted && !adopted.begun) {
            adopted.begun = true;
            var _ = task.begin();
        }
    }

    /** On the carrier, at the end of a task's turn: ends the task if it is a thread that has ended. */
    boolean endIfDead(CarrierTask task) {
        if (!(threads.get(task) instanceof Adopted adopted) || adopted.known.isAlive()) return false;
        threads.remove(task);
        if (adopted.daemon) daemons--;
        task.end(adopted.uncaught);
        return true;
    }

    void own(ThreadPoolExecutor pool) {
        pools.put(pool, Pool.OWN);
    }

    /** In a task that is about to give the pool a job. */
    boolean hasRealWorkers(ThreadPoolExecutor pool) {
        if (!pools.containsKey(pool)) pools.put(pool, pool.getPoolSize() == 0 ? Pool.BORROWED : Pool.REAL);
        return pools.get(pool) == Pool.REAL;
    }

    void worksFor(CarrierTask task, ThreadPoolExecutor pool) {
        if (threads.get(task) instanceof Adopted adopted) adopted.pool = pool;
    }

    /** With every task waiting: returns whether each is a daemon, or idle in a pool that is not the run's to close. */
    boolean areOnlySparesLeft() {
        return !threads.isEmpty()
                && threads.size() == loop.live.size()
                && threads.values().stream().allMatch(adopted -> adopted.daemon || isIdleInOlderPool(adopted));
    }

    private boolean isIdleInOlderPool(Adopted adopted) {
        return adopted.pool instanceof ThreadPoolExecutor pool
                && pools.get(pool) != Pool.OWN
                && pool.getQueue().isEmpty()
                && JdkWaits.isForJob(adopted.known.getStackTrace());
    }

    private boolean includes(CarrierTask task) {
        return threads.containsKey(task);
    }

    boolean isEmpty() {
        return threads.isEmpty();
    }

    /** Returns whether the live tasks are daemon threads, which a JVM would not wait for. */
    boolean areOnlyDaemonsLeft() {
        return daemons > 0 && daemons == loop.live.size();
    }

    /** Returns the thread that the program knows a task by, or null if it is no thread of the program's. */
    @Nullable
    Thread knownAs(CarrierTask task) {
        return threads.get(task) instanceof Adopted adopted ? adopted.known : null;
    }
}
