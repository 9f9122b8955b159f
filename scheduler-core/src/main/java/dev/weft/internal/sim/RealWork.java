package dev.weft.internal.sim;

import dev.weft.internal.jdk.AllThreads;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.util.OwnThread;
import dev.weft.internal.util.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The real threads, pools and schedulers that an exploration has given work to: how long to wait for them, and whether
 * one has failed.
 */
final class RealWork {
    // The failure is for any thread. All else belongs to the carrier and its tasks.
    // Nothing tells for sure whether a real thread will yet act, so every wait here is a bounded guess. A wrong one
    // never passes in silence, since the work has been named as an escape.

    private static final long LOOK_EVERY_NANOS = 1_000_000;

    /** How long a whole exploration waits, after its runs, for work that might still fail. */
    private static final long AFTER_RUNS_NANOS = 1_000_000_000;

    /** A thread that has been woken looks asleep until it gets a processor. */
    private static final int LOOKS_AT_REST = 20;

    /** How long virtual time stands still after a hand-over, and how long while a real thread is seen at work. */
    private static final long ANSWER_NANOS = 200_000_000;

    private static final long BUSY_ANSWER_NANOS = 1_000_000_000;

    /** Whether real threads end the waits of tasks. */
    private enum Answers {
        UNKNOWN,
        /** They have been waited for in vain, and none has ever come. */
        NEVER,
        SOME
    }

    private final SimulationCarrier simulator;
    private volatile @Nullable Throwable failure;

    private final Set<Thread> threads = Collections.newSetFromMap(new IdentityHashMap<>(2));
    private final Set<ForkJoinPool> pools = Collections.newSetFromMap(new IdentityHashMap<>(2));
    private final List<SchedulerCore> schedulers = new ArrayList<>(0);
    private boolean hasUnknownPlatformThreads;
    private boolean hasUnknownVirtualThreads;
    private boolean grewInThisRun;
    private long afterRunsLeft = AFTER_RUNS_NANOS;

    private Answers answers = Answers.UNKNOWN;
    private boolean answerIsDue;
    private long idleSince;
    private long idleAtProgress = -1;

    RealWork(SimulationCarrier simulator) {
        this.simulator = simulator;
    }

    /** Returns whether the thread is new to it. */
    boolean add(Thread thread) {
        grew();
        return threads.add(thread);
    }

    void add(ForkJoinPool pool) {
        grew();
        pools.add(pool);
    }

    void add(SchedulerCore scheduler) {
        grew();
        schedulers.add(scheduler);
        RealThreads.add(scheduler, simulator.origin);
        scheduler.failures.alsoTellOfJobs(thrown -> failed("a job of " + scheduler, thrown));
    }

    /** A thread is being constructed, and so cannot be had. */
    void addUnknownThread(boolean virtual) {
        grew();
        if (virtual) hasUnknownVirtualThreads = true;
        else hasUnknownPlatformThreads = true;
    }

    private void grew() {
        grewInThisRun = true;
        answerIsDue = true;
    }

    /** Notes that a task may have handed work over unseen. */
    void expectAnswer() {
        answerIsDue = true;
    }

    void answered() {
        answers = Answers.SOME;
        answerIsDue = false;
    }

    void waitedInVain() {
        if (answers == Answers.UNKNOWN) answers = Answers.NEVER;
    }

    boolean hasAnswered() {
        return answers == Answers.SOME;
    }

    boolean isWorthWaitingFor() {
        return answers != Answers.NEVER;
    }

    /** With every task waiting: returns whether to give real threads more time, before virtual time passes. */
    boolean mayAnswer() {
        if (!isWorthWaitingFor() || (!answerIsDue && threads.isEmpty() && pools.isEmpty())) return false;
        if (idleAtProgress != simulator.progress) idleSince = System.nanoTime();
        idleAtProgress = simulator.progress;
        long waited = System.nanoTime() - idleSince;
        if ((answerIsDue && waited < ANSWER_NANOS) || (waited < BUSY_ANSWER_NANOS && isUnderWay())) return true;
        if (waited >= ANSWER_NANOS) waitedInVain();
        answerIsDue = false;
        return false;
    }

    /** Returns whether a known thread or pool is busy. */
    boolean isUnderWay() {
        return threads.stream().anyMatch(RealWork::isBusy) || pools.stream().anyMatch(pool -> !pool.isQuiescent());
    }

    /** A pool's idle worker parks on something, and a thread that sleeps does not. */
    private static boolean isBusy(Thread thread) {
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

    /** On the carrier, after a run that passed: lets the work come to rest, and returns its failure or null. */
    @Nullable
    Throwable failureAfterRun() {
        if (grewInThisRun) {
            grewInThisRun = false;
            awaitRest();
            threads.removeIf(thread -> !thread.isAlive());
            pools.removeIf(ForkJoinPool::isTerminated);
        }
        if (!schedulers.isEmpty()) schedulers.removeIf(this::hasEnded);
        return failure;
    }

    private void awaitRest() {
        for (int calm = 0; afterRunsLeft > 0 && failure == null && calm < LOOKS_AT_REST; ) {
            List<Thread> alive = liveThreads().toList();
            boolean busy = alive.stream().anyMatch(thread -> thread.getState() != Thread.State.WAITING)
                    || pools.stream().anyMatch(pool -> !pool.isQuiescent())
                    || schedulers.stream().anyMatch(RealWork::hasTasks);
            if (!busy && alive.isEmpty() && !hasUnknownVirtualThreads) return;
            calm = busy ? 0 : calm + 1;
            LockSupport.parkNanos(LOOK_EVERY_NANOS);
            afterRunsLeft -= LOOK_EVERY_NANOS;
        }
    }

    /** The threads of other tests may be among them, which only makes the wait longer. */
    private Stream<Thread> liveThreads() {
        long carrierId = simulator.carrier.threadId();
        Stream<Thread> unknown = Stream.concat(
                        hasUnknownPlatformThreads ? AllThreads.platform() : Stream.empty(),
                        hasUnknownVirtualThreads ? AllThreads.virtual() : Stream.empty())
                .filter(thread -> thread.threadId() > carrierId)
                .filter(thread -> !(thread instanceof OwnThread) && Carrier.taskOn(thread) == null);
        return Stream.concat(threads.stream().filter(Thread::isAlive), unknown);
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
        if (finished) RealThreads.forget(scheduler);
        return finished;
    }
}
