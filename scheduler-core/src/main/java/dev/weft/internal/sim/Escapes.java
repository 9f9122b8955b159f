package dev.weft.internal.sim;

import dev.weft.internal.jdk.JdkCalls;
import dev.weft.internal.jdk.JdkPools;
import dev.weft.internal.jdk.VirtualThreads;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.util.Text;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.function.Supplier;

/** Names what the runs of one exploration did in the real world, where no search reaches, each with its remedy. */
public final class Escapes {
    // The phrases are for any thread. The methods that hear of an escape are for the carrier and its tasks, unless they
    // say otherwise, and pass it on to the RealWork.

    private static final int MOST_PHRASES = 12;
    private static final String AGENT = "jdkThreads(), with the test kit's jar as a -javaagent,";

    private final SimulationCarrier simulator;
    private final Set<String> kinds = ConcurrentHashMap.newKeySet();
    private final List<String> phrases = new CopyOnWriteArrayList<>();
    private long commonPoolJobs = ForkJoinPool.commonPool().getStealCount();

    Escapes(SimulationCarrier simulator) {
        this.simulator = simulator;
    }

    /** Returns whether the caller is a real thread that descends from a simulation which is still under way. */
    public static boolean isCallerEscaped() {
        return RealThreads.isCallerOne();
    }

    List<String> phrases() {
        return List.copyOf(phrases);
    }

    boolean exist() {
        return !phrases.isEmpty();
    }

    /** From any thread: keeps the first phrase of each kind. */
    void note(String kind, Supplier<String> phrase) {
        if (phrases.size() < MOST_PHRASES && kinds.add(kind)) phrases.add(phrase.get());
    }

    private static String here() {
        return JdkWait.at(new Throwable().getStackTrace());
    }

    private boolean hasJdkThreads() {
        return simulator.present() instanceof SimulatedRun run && run.hasJdkThreads();
    }

    private boolean hasFullControl() {
        return hasJdkThreads() && JdkHooks.isPatched();
    }

    /** A task constructs a thread, whose start will not be seen. */
    void made(boolean virtual) {
        simulator.realWork.addUnknownThread(virtual);
        note(kindOf(virtual), () -> "a " + kindOf(virtual) + " made" + here() + ": " + remedyForThread(virtual));
    }

    /** A task starts a thread for real. */
    void started(Thread thread) {
        if (JdkCalls.isStartOfService(thread)) return;
        simulator.realWork.add(thread);
        if (!AdoptedThreads.hasOwnHandler(thread)) thread.setUncaughtExceptionHandler(simulator.origin);
        if (thread instanceof ForkJoinWorkerThread) return; // its pool has been named
        boolean virtual = thread.isVirtual();
        note(kindOf(virtual), () -> nameOf(thread) + ", started" + here() + ": " + remedyForThread(virtual));
    }

    private static String kindOf(boolean virtual) {
        return virtual ? "virtual thread" : "thread";
    }

    static String nameOf(Thread thread) {
        return thread.getName().isEmpty()
                ? "a " + kindOf(thread.isVirtual())
                : "thread " + Text.quote(thread.getName());
    }

    private String remedyForThread(boolean virtual) {
        if (hasJdkThreads()) return "a thread stays real if it is the JDK's own or a static initializer starts it";
        return (virtual ? "jdkThreads()" : AGENT) + " makes it a task";
    }

    /** A task wakes a real thread, which is how work reaches a pool that is older than the run. */
    void woke(Thread thread) {
        if (simulator.realWork.add(thread) && !(thread instanceof ForkJoinWorkerThread)) {
            note("woken", () -> nameOf(thread) + ", woken" + here() + ": " + remedyForOlderThread());
        }
    }

    /** A task gives a job to a pool whose workers are older than the run. */
    void usedRealPool() {
        simulator.realWork.expectAnswer();
        note("woken", () -> "a job for a pool with real workers" + here() + ": " + remedyForOlderThread());
    }

    private String remedyForOlderThread() {
        return "start the thread or its pool inside the body"
                + (hasFullControl() ? "" : ", where " + AGENT + " makes it a task");
    }

    /** A task gives a job to a ForkJoinPool. */
    void submittedTo(ForkJoinPool pool) {
        simulator.realWork.add(pool);
        note("pool", () -> "a job for a ForkJoinPool" + here() + ": " + remedyForPool());
    }

    private String remedyForPool() {
        return (hasFullControl() ? "" : AGENT + " makes tasks of CompletableFuture's async jobs; ")
                + "parallel streams and the pool itself stay real, so use a sequential stream or another executor";
    }

    /** After a run without the agent, when only a trace on the carrier shows that a task may have used the pool. */
    void lookAtCommonPool() {
        if (JdkHooks.isPatched() || !VirtualThreads.USABLE || !JdkPools.takeSignOfSubmission()) return;
        ForkJoinPool pool = ForkJoinPool.commonPool();
        boolean busy = !pool.isQuiescent();
        long before = commonPoolJobs;
        commonPoolJobs = pool.getStealCount();
        if (!busy && commonPoolJobs == before) return;
        simulator.realWork.add(pool);
        note("pool", () -> "a job for the common ForkJoinPool: " + remedyForPool());
    }

    /** A task starts a scheduler. */
    void started(SchedulerCore scheduler) {
        simulator.realWork.add(scheduler);
        note(
                "scheduler",
                () -> "a Scheduler started" + here() + ": no option simulates it, so pass Scheduler.current() to the"
                        + " code that needs one");
    }

    /** A task waits for the kernel. */
    void socket(JdkWait wait) {
        note("socket", () -> "a real socket, in " + wait.describe() + ": only Weft's own sockets are simulated");
    }

    /** Real time passes for a task's wait while the virtual clock stands. */
    void realTime(JdkWait wait) {
        if (hasJdkThreads()) return; // only for a socket, which has been named
        note("time", () -> "real time, in " + wait.describe() + ": " + AGENT + " makes it virtual");
    }

    /** From any thread: a real thread has completed a future that a task awaits. */
    void completedFuture() {
        note("future", () -> "a real thread that completed an awaited future: " + remedyForOlderThread());
    }

    /** A real thread, or the kernel, has ended a task's wait. */
    void answered(JdkWait wait) {
        simulator.realWork.answered();
        if (exist()) return;
        note("answer", () -> "a real thread that ended " + wait.describe() + ": " + remedyForOlderThread());
    }
}
