package dev.weft.internal.runtime;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.internal.hooks.Observer;
import dev.weft.internal.trace.Event;
import dev.weft.internal.trace.Event.Kind;
import dev.weft.internal.trace.EventBuffer;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** Turns what a scheduler's tasks do into events, as cheaply as it can. */
final class TraceRecorder implements Observer {
    // On a single carrier only the carrier writes the buffer and the plain fields, with no lock. Other threads queue
    // their spawns and wake-ups, and the carrier takes them in before the task concerned runs, so the queue holds about
    // one event per live task at most. In threads mode everyone writes the buffer under the lock.
    //
    // Reading the clock is the dearest step. Whatever takes a task off the carrier reads it, and so does whatever ends
    // the carrier's idleness; the next turn can then begin at the last reading. What a task does within its turn skips
    // it while events come thick and fast, and gets the next reading instead.
    private static final long DENSE_NANOS = 1_000;
    private static final int MOST_UNTIMED = 7;
    private static final int LONGEST_FAILURE = 500;

    private final SchedulerCore scheduler;
    private final EventBuffer buffer;
    private final TraceLabels labels;
    private final @Nullable GuardState lock;
    private final Queue<Event> fromOutside = new ConcurrentLinkedQueue<>();
    private final TimeSource clock;
    private final long origin;

    /** False where time can pass between two turns with no event, or where reading it is free. */
    private final boolean sparesClock;

    private long lastReading;
    private int untimedAllowed;
    private volatile boolean closed;

    TraceRecorder(SchedulerCore scheduler, TimeSource clock, int capacity) {
        this.scheduler = scheduler;
        this.buffer = new EventBuffer(capacity);
        this.labels = new TraceLabels(buffer);
        this.lock = scheduler.backend == Backend.THREADS ? GuardState.spinLock() : null;
        this.clock = clock;
        this.origin = clock.nanoTime();
        this.sparesClock = lock == null && clock == TimeSource.REAL && scheduler.mode != SchedulerCore.Mode.HOSTED;
    }

    /** From any thread. */
    long now() {
        return clock.nanoTime() - origin;
    }

    private long readClock() {
        long now = now();
        if (sparesClock) {
            untimedAllowed = now - lastReading < DENSE_NANOS ? MOST_UNTIMED : 0;
            lastReading = now;
        }
        return now;
    }

    private long timeWithinTurn() {
        return untimedAllowed > 0 && --untimedAllowed >= 0 ? Event.UNTIMED : readClock();
    }

    /** Takes in what other threads have queued, and returns the time at which a task's turn begins. */
    private long beginTurn(boolean lastReadingIsRecent) {
        if (fromOutside.isEmpty()) return sparesClock && lastReadingIsRecent ? lastReading : readClock();
        for (Event event; !closed && (event = fromOutside.poll()) != null; ) record(event);
        return readClock();
    }

    @Override
    public void spawned(Task task, SchedulerWaiter spawner) {
        caused(Kind.SPAWNED, TaskState.of(task), spawner);
    }

    @Override
    public void readied(Task task, SchedulerWaiter waker) {
        caused(Kind.WOKEN, TaskState.of(task), waker);
    }

    private void caused(Kind kind, TaskState task, SchedulerWaiter cause) {
        if (cause instanceof TaskState other && other.scheduler == scheduler && mayWrite()) {
            record(kind, timeWithinTurn(), task, other, null, null, null);
        } else {
            recordFromAnywhere(kind, task, cause);
        }
    }

    /** Takes a waker, a failure or null. */
    private @Nullable Object labelOf(@Nullable Object subject) {
        if (subject instanceof Throwable failure) {
            String text = Text.describe(failure);
            return text.length() > LONGEST_FAILURE ? text.substring(0, LONGEST_FAILURE) + "..." : text;
        }
        if (!(subject instanceof Waiter cause)) return null;
        if (cause.scheduler == null) return Thread.currentThread() == scheduler.dispatcher.carrier ? null : "" + cause;
        return cause.scheduler == scheduler
                ? TraceLabels.newLabel((TaskState) cause)
                : cause + " of " + cause.scheduler;
    }

    @Override
    public void started(Task task) {
        if (lock != null) record(Kind.RESUMED, now(), TaskState.of(task));
    }

    @Override
    public void operation(Task task, Operation operation, @Nullable Guard guard) {
        record(Kind.OPERATED, timeWithinTurn(), TaskState.of(task), null, operation, guard, null);
    }

    @Override
    public void parking(Task task, Operation operation, @Nullable Guard guard) {
        TaskState state = TaskState.of(task);
        record(Kind.PARKED, readClock(), state, null, operation, state.waitingOn, null);
    }

    @Override
    public void unparked(Task task, Outcome outcome) {
        TaskState state = TaskState.of(task);
        // Only a timeout and a cancellation can come without a waker. They also repeat what the wait was for, since
        // they end the longest waits, whose beginnings the buffer may have dropped.
        boolean byItself = outcome == Outcome.TIMED_OUT || outcome == Outcome.CANCELLED;
        Object target = byItself || state.waitingOn instanceof Guard ? state.waitingOn : null;
        record(Kind.UNPARKED, beginTurn(!byItself), state, null, state.operation, target, outcome);
    }

    @Override
    public void switchedIn(Task task) {
        var state = (CarrierTask) TaskState.of(task);
        if (!state.suspended) record(Kind.RESUMED, beginTurn(true), state);
    }

    @Override
    public void switchedOut(Task task) {
        var state = (CarrierTask) TaskState.of(task);
        if (state.suspended) return;
        if (state.place == CarrierTask.ENDED) record(Kind.ENDED, readClock(), state);
        else record(state.yielding || state.resumeAgain ? Kind.YIELDED : Kind.ENTERED_JDK, readClock(), state);
    }

    @Override
    public void jdkWaitEnded(Task task) {
        record(Kind.LEFT_JDK, readClock(), TaskState.of(task));
    }

    @Override
    public void ended(Task task, @Nullable Throwable failure) {
        if (failure != null) {
            recordFromAnywhere(Kind.ENDED, TaskState.of(task), failure);
        } else if (lock != null) {
            record(Kind.ENDED, now(), TaskState.of(task));
        }
    }

    /** From any thread: notes that the tasks are about to be cancelled. */
    void stopped() {
        recordFromAnywhere(Kind.STOPPED, null, null);
    }

    private boolean mayWrite() {
        return lock != null || ((RunLoop) scheduler.dispatcher).isCallerOnCarrier();
    }

    private void record(Kind kind, long time, TaskState task) {
        record(kind, time, task, null, null, null, null);
    }

    private void record(
            Kind kind,
            long time,
            TaskState task,
            @Nullable TaskState cause,
            @Nullable Operation operation,
            @Nullable Object target,
            @Nullable Outcome outcome) {
        if (closed) return;
        if (lock != null) lock.lock();
        try {
            labels.beginEvent();
            int subject = cause != null
                    ? labels.of(cause)
                    : operation != null ? labels.of(operation, target) : EventBuffer.NONE;
            buffer.add(kind, time, labels.of(task), subject, outcome);
        } catch (VirtualMachineError e) {
            lose(e);
        } finally {
            if (lock != null) lock.unlock();
        }
    }

    private void record(Event event) {
        if (lock != null) lock.lock();
        try {
            labels.beginEvent();
            buffer.add(event);
        } catch (VirtualMachineError e) {
            lose(e);
        } finally {
            if (lock != null) lock.unlock();
        }
    }

    private void recordFromAnywhere(Kind kind, @Nullable TaskState task, @Nullable Object subject) {
        if (closed) return;
        try {
            boolean writes = mayWrite();
            long time = writes ? readClock() : now();
            var event = new Event(kind, time, task == null ? null : TraceLabels.newLabel(task), labelOf(subject), null);
            if (writes) record(event);
            else fromOutside.add(event);
        } catch (VirtualMachineError e) {
            lose(e);
        }
    }

    /** An event is not worth a half-made switch. With the heap full, each further try would cost a collection. */
    private void lose(VirtualMachineError cause) {
        if (cause instanceof OutOfMemoryError) closed = true;
    }

    /** From any thread: records nothing more, so that abandoned tasks cannot write the buffer from several threads. */
    void close() {
        closed = true;
    }

    /** From any thread. */
    EventBuffer.Contents contents() {
        return buffer.contents(List.copyOf(fromOutside));
    }
}
