package dev.weft.stress.soak;

import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.stress.soak.Exercise.Role;
import dev.weft.stress.soak.Tally.Event;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Plays one role on a task or a thread. It outlives interrupts and cancelled contexts, but not its task's cancel. */
final class Worker {
    /** Which form of an operation to call. */
    enum Form {
        UNTIMED,
        TIMED,
        TRY
    }

    private static final int BATCH = 200;

    final SplittableRandom random;
    final Tally tally = new Tally();
    private final Round round;
    private final Role role;
    private final Context root;
    private final AtomicLong unspentInterrupts = new AtomicLong();
    private volatile @Nullable Task task;
    private volatile @Nullable Thread thread;
    private volatile Context.@Nullable Cancellable region;
    private volatile boolean done;
    private boolean more = true;

    Worker(Round round, Role role, Context root, SplittableRandom random) {
        this.round = round;
        this.role = role;
        this.root = root;
        this.random = random;
    }

    void runAsTask() {
        task = Task.current();
        run();
    }

    void runAsThread() {
        thread = Thread.currentThread();
        run();
    }

    private void run() {
        try {
            while (more) runBatch();
        } catch (RuntimeException | Error failure) {
            round.fail(failure);
        } finally {
            role.leave();
            done = true;
        }
    }

    private void runBatch() {
        try {
            if (round.isCalm() || random.nextBoolean()) {
                steps();
                return;
            }
            try (var context = random.nextInt(4) == 0 ? root.withTimeout(timeout()) : root.withCancel()) {
                region = context;
                context.run(this::steps);
            }
        } catch (ContextException _) {
            tally.add(Event.CANCELS, 1);
        } catch (CancellationException | InterruptedException e) {
            tally.add(Event.CANCELS, 1);
            Task own = task;
            if (own != null && own.isCancelled()) more = false;
            else if (unspentInterrupts.decrementAndGet() >= 0) Thread.interrupted();
            else throw new AssertionError("a cancellation that nobody asked for", e);
        }
    }

    private void steps() throws InterruptedException {
        for (int i = 0; i < BATCH && more; i++) more = role.step(this);
    }

    /** From any thread: ends the context that it runs under, if any. */
    void cancelRegion() {
        Context.Cancellable current = region;
        if (current != null) current.cancel();
    }

    /** From any thread: cancels its task, or interrupts its thread. */
    void cancel() {
        Task ownTask = task;
        Thread ownThread = thread;
        if (ownTask != null) {
            ownTask.cancel();
        } else if (ownThread != null) {
            unspentInterrupts.incrementAndGet();
            ownThread.interrupt();
        }
    }

    boolean isDone() {
        return done;
    }

    boolean isTask() {
        return task != null;
    }

    boolean hasTime() {
        return !round.isOver();
    }

    /** A calm round has no timeouts, since one would rescue a waiter whose wake-up was lost. */
    Form form() {
        int pick = random.nextInt(8);
        if (pick == 0) return Form.TRY;
        return pick < 3 && !round.isCalm() ? Form.TIMED : Form.UNTIMED;
    }

    /** Returns from a nanosecond to a quarter of a millisecond: about as long as a hand-off takes, so the two race. */
    Duration timeout() {
        return Duration.ofNanos(1 + random.nextLong(1L << random.nextInt(8, 19)));
    }

    /** Counts an operation that returned, and passes on whether it succeeded. */
    boolean count(Form form, boolean succeeded) {
        count();
        if (form == Form.TIMED && !succeeded) tally.add(Event.TIMEOUTS, 1);
        return succeeded;
    }

    void count() {
        tally.add(Event.OPERATIONS, 1);
    }

    /** Sometimes lets others run, so that tasks of one carrier find a lock held. */
    void dawdle() {
        if (random.nextInt(isTask() ? 16 : 256) == 0) Weft.yieldNow();
    }
}
