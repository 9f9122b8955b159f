package dev.weft.internal.sim;

import dev.weft.Body;
import dev.weft.internal.jdk.ChildThreads;
import dev.weft.internal.jdk.StandIns;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.task.WaitAborted;
import dev.weft.spi.Operation;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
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

    private final SimulatedLoop loop;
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
        if (Objects.requireNonNull(task.thread()).isAlive() || !(threads.remove(task) instanceof Adopted adopted)) {
            return false;
        }
        if (adopted.daemon) daemons--;
        task.end(adopted.uncaught);
        return true;
    }

    boolean includes(CarrierTask task) {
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
