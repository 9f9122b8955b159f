package dev.weft.internal.threads;

import dev.weft.Body;
import dev.weft.internal.jdk.ChildThreads;
import dev.weft.internal.jdk.VirtualThreads;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.ThreadParking;
import dev.weft.internal.util.Fields;
import dev.weft.internal.util.SpinLock;
import dev.weft.spi.TaskOwner;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A task of the parallel backend in a JVM that has the flag. It is the executor of its own virtual thread, and so decides
 * how each of its turns enters the JDK's pool.
 */
final class PoolTask extends ThreadTask implements Executor, SpinLock.Parallel {
    // Waking a second worker takes microseconds, and is wasted if the waker is about to park and free its own. So a
    // task learns whether it usually parks soon after it has woken another. While it does, the woken task waits for it.
    // Only the task itself writes what it has learnt.
    private static final int SOON_NANOS = 5_000;
    private static final byte PROOFS_NEEDED = 3;
    private static final byte WAKE_UPS_PER_SAMPLE = 13;
    private static final int LONGEST_TURN_NANOS = 1_000_000;

    private static final VarHandle FIRST_TURN_TAKEN =
            Fields.handle(MethodHandles.lookup(), "firstTurnTaken", boolean.class);

    @SuppressWarnings("UnusedVariable") // used through its handle
    private volatile boolean firstTurnTaken;

    /** What the JDK hands over whenever the thread can run. It is set before the thread first runs. */
    private @Nullable Runnable step;

    /** How many samples in a row showed a park soon after a wake-up. */
    private byte proofs;

    private byte wakeUpsUntilSample;
    private boolean sampling;
    private long sampleBegan;

    /** When this turn was first found to keep the last worker, or zero. */
    private long busySince;

    PoolTask(ThreadDispatcher dispatcher, long id, @Nullable String name, Body<?> body, @Nullable TaskOwner owner) {
        super(dispatcher, id, name, body, owner);
    }

    /** A queued task has no thread yet. That keeps it small, and spreads the making of threads over the workers. */
    @Override
    void start() {
        try {
            Workers.submit(this, false);
        } catch (RuntimeException | OutOfMemoryError e) {
            // The pool can throw after it has queued the turn, if the system refuses it a new worker.
            if (takeFirstTurn()) throw e;
        }
    }

    /** Returns true once: to the worker that starts the task, or to a spawner that takes it back. */
    private boolean takeFirstTurn() {
        return FIRST_TURN_TAKEN.compareAndSet(this, false, true);
    }

    /** On a worker: runs the task until it next leaves its carrier. */
    void takeTurn() {
        busySince = 0;
        if (step == null && takeFirstTurn()) startThread();
        if (step != null) step.run();
    }

    private void startThread() {
        try {
            Thread own = VirtualThreads.create(this, threadName(), this);
            own.setContextClassLoader(dispatcher.engine.loader);
            bindThread(own);
            own.start();
        } catch (OutOfMemoryError e) {
            try {
                end(e);
            } finally {
                dispatcher.retire(this);
            }
        }
    }

    /** Never drops a runnable, and throws only what the JDK's own pool would. */
    @Override
    public void execute(Runnable runnable) {
        if (step == null) step = runnable;
        else if (runnable != step) ChildThreads.handOver(runnable);
        else if (Carrier.taskOfCaller() instanceof PoolTask waker) waker.wake(this);
        else Workers.submit(this, false);
    }

    /** An idle worker takes whatever waits. Without one, a long turn ends here. */
    @Override
    boolean giveWayIfOverdue() {
        if (Workers.isAnyIdle()) return false;
        long now = System.nanoTime();
        Workers.lookAroundIfDue(now);
        if (busySince == 0) busySince = now;
        if (now - busySince < LONGEST_TURN_NANOS) return false;
        busySince = 0;
        ThreadParking.yieldThread();
        return true;
    }

    private void wake(PoolTask woken) {
        if (sampling) endSample();
        boolean parksSoon = proofs == PROOFS_NEEDED;
        Workers.submit(woken, parksSoon);
        if (!parksSoon || --wakeUpsUntilSample <= 0) {
            wakeUpsUntilSample = WAKE_UPS_PER_SAMPLE;
            sampling = true;
            sampleBegan = System.nanoTime();
        }
    }

    @Override
    protected void awaitReady(long deadline) {
        if (sampling && endSample() && proofs < PROOFS_NEEDED) proofs++;
        super.awaitReady(deadline);
    }

    /** Returns whether the sampled wake-up was only a moment ago. */
    private boolean endSample() {
        sampling = false;
        boolean soon = System.nanoTime() - sampleBegan < SOON_NANOS;
        if (!soon) proofs = 0;
        return soon;
    }
}
