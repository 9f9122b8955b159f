package dev.weft.internal.sim;

import dev.weft.internal.jdk.JdkCalls;
import dev.weft.internal.jdk.AllThreads;
import dev.weft.internal.jdk.JdkPools;
import dev.weft.internal.jdk.VirtualThreads;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.util.OwnThread;
import dev.weft.internal.util.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the runs of one exploration did in the real world, where no search reaches, and whether any of it failed. */
public final class Escapes {
    // The phrases and the failure are for any thread. All else belongs to the carrier and its tasks.

    private static final int MOST_PHRASES = 12;
    private static final long LOOK_EVERY_NANOS = 1_000_000;

    /** How long a whole exploration waits, after its runs, for real threads that might still fail. */
    private static final long AFTER_RUNS_NANOS = 1_000_000_000;

    /** A thread that has been woken looks asleep until it gets a processor. */
    private static final int LOOKS_AT_REST = 20;

    private static final long BUSY_ANSWER_NANOS = 1_000_000_000;
    private static final long ANSWER_NANOS = 200_000_000;
    private static final String AGENT = "jdkThreads(), with the test kit's jar as a -javaagent,";

    /** Whether real threads end the waits of tasks. */
    private enum Answers {
        UNKNOWN,
        /** They have been waited for in vain, and none has ever come. */
        NEVER,
        SOME
    }

    final RealThreads.Origin origin = new RealThreads.Origin(this);

    private final SimulationCarrier simulator;
    private final Set<String> kinds = ConcurrentHashMap.newKeySet();
    private final List<String> phrases = new CopyOnWriteArrayList<>();
    private volatile @Nullable Throwable failure;

    private final Set<Thread> threads = Collections.newSetFromMap(new IdentityHashMap<>(2));
    private final Set<ForkJoinPool> pools = Collections.newSetFromMap(new IdentityHashMap<>(2));
    private final List<SchedulerCore> schedulers = new ArrayList<>(0);
    private boolean madeUnknownThreads;
    private boolean activeInThisRun;
    private long afterRunsLeft = AFTER_RUNS_NANOS;
    private long commonPoolJobs = ForkJoinPool.commonPool().getStealCount();

    private Answers answers = Answers.UNKNOWN;
    private boolean answerIsDue;
    private long idleSince;
    private long idleAtProgress = -1;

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

    /** Keeps the first phrase of each kind. */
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
        return simulator.present() instanceof SimulatedRun run && run.hasVirtualJdkTime();
    }

    /** In a task that constructs a platform thread, which is all that shows of it without the agent. */
    void madeThread() {
        madeUnknownThreads = true;
        handedOver();
        note("thread", () -> "a thread made" + here() + ": " + AGENT + " makes it a task");
    }

    /** In a task that starts a thread for real. */
    void started(Thread thread) {
        if (JdkCalls.isStartOfService(thread)) return;
        threads.add(thread);
        handedOver();
        if (!AdoptedThreads.hasOwnHandler(thread)) thread.setUncaughtExceptionHandler(RealThreads.handlerFor(this));
        note(thread.isVirtual() ? "virtual thread" : "thread", () -> {
            String remedy = hasJdkThreads()
                    ? "a thread stays real if it is the JDK's own or a static initializer starts it"
                    : (thread.isVirtual() ? "jdkThreads()" : AGENT) + " makes it a task";
            return nameOf(thread) + ", started" + here() + ": " + remedy;
        });
    }

    private static String nameOf(Thread thread) {
        if (thread.getName().isEmpty()) return thread.isVirtual() ? "a virtual thread" : "a thread";
        return "thread " + Text.quote(thread.getName());
    }

    /** In a task that wakes a real thread, which is how work reaches a pool that is older than the run. */
    void woke(Thread thread) {
        boolean known = !threads.add(thread);
        handedOver();
        if (!known) note("woken", () -> nameOf(thread) + ", woken" + here() + ": " + remedyForOlderThreads());
    }

    private String remedyForOlderThreads() {
        return "start the thread or its pool inside the body" + (hasFullControl() ? "" : ", where " + AGENT + " makes it a task");
    }

    /** In a task that gives a job to a ForkJoinPool. */
    void submittedTo(ForkJoinPool pool) {
        pools.add(pool);
        handedOver();
        note("pool", () -> forkJoinPhrase(here()));
    }

    private String forkJoinPhrase(String at) {
        return "a job for a ForkJoinPool" + at + ": "
                + (hasFullControl() ? "" : AGENT + " makes tasks of CompletableFuture's async jobs; ")
                + "parallel streams and the pool itself stay real, so use a sequential stream or another executor";
    }

    /** In a task that starts a scheduler. */
    void started(SchedulerCore scheduler) {
        schedulers.add(scheduler);
        handedOver();
        scheduler.failures.alsoTellOfJobs(thrown -> failed("a job of " + scheduler, thrown));
        note(
                "scheduler",
                () -> "a Scheduler started" + here() + ": no option simulates it, so pass Scheduler.current() to the"
                        + " code that needs one");
    }

    void socket(JdkWait wait) {
        note("socket", () -> "a real socket, in " + wait.describe() + ": Weft's own sockets are simulated");
    }

    void realTime(JdkWait wait) {
        if (wait.target == null && hasJdkThreads()) return; // only a socket, which has been named
        note("time", () -> "real time, in " + wait.describe() + ": " + AGENT + " makes it virtual");
    }

    /** From any thread: a real thread has completed a future that a task awaits. */
    void completedFuture() {
        note("future", () -> "a real thread that completed an awaited future: " + remedyForOlderThreads());
    }

    /** A real thread, or the kernel, has ended a task's wait. */
    void answered(JdkWait wait) {
        answers = Answers.SOME;
        answerIsDue = false;
        if (!exist()) note("answer", () -> "a real thread that ended " + wait.describe() + ": " + remedyForOlderThreads());
    }

    private void handedOver() {
        activeInThisRun = true;
        answerIsDue = true;
    }

    /** A task begins a wait that has no owner. Only the agent can tell whether it has handed work to a real thread. */
    void waitsForSignal() {
        if (!JdkHooks.isPatched() && hasJdkThreads()) answerIsDue = true;
    }

    boolean haveAnswered() {
        return answers == Answers.SOME;
    }

    /** With every task waiting: returns whether to give real threads more time, before virtual time passes. */
    boolean mayAnswer() {
        if (answers == Answers.NEVER || (!answerIsDue && threads.isEmpty() && pools.isEmpty())) return false;
        if (idleAtProgress != simulator.progress) idleSince = System.nanoTime();
        idleAtProgress = simulator.progress;
        long waited = System.nanoTime() - idleSince;
        if ((answerIsDue && waited < ANSWER_NANOS) || (waited < BUSY_ANSWER_NANOS && isAnyAtWork())) return true;
        if (answers == Answers.UNKNOWN && waited >= ANSWER_NANOS) answers = Answers.NEVER;
        answerIsDue = false;
        return false;
    }

    private boolean isAnyAtWork() {
        return threads.stream().anyMatch(Escapes::isAtWork) || pools.stream().anyMatch(pool -> !pool.isQuiescent());
    }

    /** A pool's idle worker parks on something, and a thread that sleeps does not. */
    private static boolean isAtWork(Thread thread) {
        return switch (thread.getState()) {
            case RUNNABLE, BLOCKED -> true;
            case TIMED_WAITING -> LockSupport.getBlocker(thread) == null;
            default -> false;
        };
    }

    /** From any thread: fails the exploration, since something that it started for real has failed. */
    void failed(String what, Throwable thrown) {
        var outside = new IllegalStateException(
                what + ", which the body started, failed outside the simulation: " + Text.describe(thrown), thrown);
        if (failure == null) failure = outside;
        simulator.fail(outside);
    }

    /** On the carrier, after a run that passed: returns the failure of anything that has escaped, or null. */
    @Nullable
    Throwable failureAfterRun() {
        noticeCommonPool();
        if (activeInThisRun) {
            activeInThisRun = false;
            awaitRest();
            threads.removeIf(thread -> !thread.isAlive());
            pools.removeIf(ForkJoinPool::isTerminated);
        }
        if (!schedulers.isEmpty()) schedulers.removeIf(this::hasEnded);
        return failure;
    }

    /** Without the agent, only a trace on the carrier shows that a task may have used the pool. */
    private void noticeCommonPool() {
        if (JdkHooks.isPatched() || !VirtualThreads.USABLE || !JdkPools.takeSignOfSubmission()) return;
        ForkJoinPool pool = ForkJoinPool.commonPool();
        boolean busy = !pool.isQuiescent();
        long before = commonPoolJobs;
        commonPoolJobs = pool.getStealCount();
        if (!busy && commonPoolJobs == before) return;
        pools.add(pool);
        activeInThisRun = true;
        note("pool", () -> forkJoinPhrase(""));
    }

    private void awaitRest() {
        for (int calm = 0; afterRunsLeft > 0 && failure == null && calm < LOOKS_AT_REST; ) {
            List<Thread> alive = liveThreads().toList();
            boolean busy = alive.stream().anyMatch(thread -> thread.getState() != Thread.State.WAITING)
                    || pools.stream().anyMatch(pool -> !pool.isQuiescent())
                    || schedulers.stream().anyMatch(Escapes::hasTasks);
            if (!busy && alive.isEmpty()) return;
            calm = busy ? 0 : calm + 1;
            LockSupport.parkNanos(LOOK_EVERY_NANOS);
            afterRunsLeft -= LOOK_EVERY_NANOS;
        }
    }

    /** The threads of other tests may be among them, which only makes the wait longer. */
    private Stream<Thread> liveThreads() {
        Stream<Thread> known = threads.stream().filter(Thread::isAlive);
        if (!madeUnknownThreads) return known;
        long carrierId = simulator.carrier.threadId();
        return Stream.concat(
                known,
                AllThreads.platform().filter(thread -> thread.threadId() > carrierId && !(thread instanceof OwnThread)));
    }

    private static boolean hasTasks(SchedulerCore scheduler) {
        return !scheduler.lifecycle.isFinished() && scheduler.census.counters().getLiveTasks() > 0;
    }

    /** A failure that closing the scheduler has thrown to the body is the body's to deal with, and cannot be taken. */
    private boolean hasEnded(SchedulerCore scheduler) {
        boolean finished = scheduler.lifecycle.isFinished();
        if (scheduler.failures.first() != null && scheduler.failures.take() instanceof Throwable thrown) {
            failed(scheduler.toString(), thrown);
        }
        return finished;
    }
}
