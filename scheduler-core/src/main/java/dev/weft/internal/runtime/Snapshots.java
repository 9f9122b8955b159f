package dev.weft.internal.runtime;

import dev.weft.Backend;
import dev.weft.diagnostics.Snapshot;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One request for a snapshot. The carrier answers it between two tasks; if a task keeps it, the asker does the work. */
final class Snapshots {
    // Whoever sets taken captures. Invariant: no bare continuation is resumed while its stack is being walked.
    // So an asker takes over only when the carrier is bound to come to this request before its next resume, and a
    // carrier that finds it taken waits until it is done. Virtual threads need no such care: the JDK suspends them.
    private static final long PATIENCE_NANOS = 20_000_000;
    private static final long NAP_NANOS = 100_000;

    private final RunLoop loop;
    private final Supplier<List<TaskState>> tasks;
    private final AtomicBoolean taken = new AtomicBoolean();
    private volatile boolean done;
    private @Nullable Snapshot snapshot; // published by done, like thrown
    private @Nullable Throwable thrown;

    private Snapshots(RunLoop loop, Supplier<List<TaskState>> tasks) {
        this.loop = loop;
        this.tasks = tasks;
    }

    /** From any thread: all of a scheduler's tasks. */
    static Snapshot take(SchedulerCore scheduler) {
        return take(scheduler, scheduler.dispatcher::tasksAndArrivals);
    }

    /** From any thread: some of them. */
    static Snapshot take(SchedulerCore scheduler, Supplier<List<TaskState>> tasks) {
        WatchClock.catchUp();
        if (scheduler.dispatcher instanceof RunLoop loop && loop.isLive() && !loop.isCallerOnCarrier()) {
            return new Snapshots(loop, tasks).ask();
        }
        return Capture.of(scheduler, tasks.get(), Stacks.readerFor(scheduler));
    }

    /** From any thread: the stack of whatever has the carrier. */
    static StackTraceElement[] stackOfRunning(RunLoop loop) {
        Thread own = loop.carrier.running instanceof CarrierTask task ? task.thread : null;
        return (own != null ? own : loop.carrier).getStackTrace();
    }

    private Snapshot ask() {
        loop.inbox.post(this::answer);
        while (!done) {
            long turn = loop.switches;
            CarrierTask running = loop.carrier.running;
            loop.pollSoon();
            long giveUp = TimeSource.REAL.deadlineAfter(PATIENCE_NANOS);
            while (!done && loop.isLive() && TimeSource.REAL.nanoTime() < giveUp) nap();
            if (taken.get()) nap();
            else if (!loop.isLive()) capture(null);
            else if (running != null) takeOverFrom(running, turn);
        }
        if (thrown != null) throw Waits.<RuntimeException>rethrow(thrown);
        Snapshot answer = Waits.<Snapshot>present(snapshot);
        snapshot = null; // a stuck carrier keeps the request
        return answer;
    }

    private void takeOverFrom(CarrierTask hog, long turn) {
        // Reading a running thread's stack stops it in a handshake, which is the fence that its fast path leaves out:
        // afterwards we see all that it wrote, and it sees that it has to poll.
        StackTraceElement[] stack = stackOfRunning(loop);
        if (loop.switches == turn && hog.place == CarrierTask.RUNNING && loop.pollsAfter(hog)) {
            Function<TaskState, StackTraceElement[]> others = Stacks.readerFor(loop.scheduler);
            capture(task -> task == hog ? stack : others.apply(task));
        }
    }

    /** Nothing may fail before the wait, so this allocates nothing. */
    private void answer() {
        capture(null);
        while (!done && loop.scheduler.backend == Backend.CONTINUATION) LockSupport.parkNanos(NAP_NANOS);
    }

    private void capture(@Nullable Function<TaskState, StackTraceElement[]> ownReader) {
        if (!taken.compareAndSet(false, true)) return;
        try {
            snapshot = Capture.of(
                    loop.scheduler, tasks.get(), ownReader != null ? ownReader : Stacks.readerFor(loop.scheduler));
        } catch (RuntimeException | Error e) {
            thrown = e;
        } finally {
            done = true;
        }
    }

    /** A task of another scheduler must not switch. */
    private static void nap() {
        if (Carrier.taskOfCaller() != null) Carrier.yieldProcessor();
        else LockSupport.parkNanos(NAP_NANOS);
    }
}
