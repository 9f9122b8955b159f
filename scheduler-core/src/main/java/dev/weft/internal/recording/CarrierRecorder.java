package dev.weft.internal.recording;

import dev.weft.Task;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.loop.RunLoop;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.TimeSource;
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

/** Records the tasks of a single carrier. */
final class CarrierRecorder extends TraceRecorder {
    // Only the carrier uses the writer, with no lock. Other threads queue their spawns and wake-ups, and the carrier
    // takes them in before the task concerned runs, so the queue holds about one event per live task at most.
    // The clock is read whenever a task leaves the carrier, and whenever the carrier stops being idle. So the next turn
    // can use that reading as its start. Events within a turn may get a rough time.
    private final TraceWriter writer;
    private final Queue<Event> fromOutside = new ConcurrentLinkedQueue<>();

    CarrierRecorder(SchedulerCore scheduler, TimeSource clock, int capacity) {
        super(scheduler, clock, new EventBuffer(capacity, 1));
        this.writer = new TraceWriter(this, 0, clock == TimeSource.REAL && scheduler.mode != SchedulerCore.Mode.HOSTED);
    }

    /** Takes in what other threads have queued, and returns the time at which a task's turn begins. */
    private long beginTurn(boolean lastReadingIsRecent) {
        if (fromOutside.isEmpty() && writer.sparesClock && lastReadingIsRecent) return writer.lastReading();
        for (Event event; !isClosed() && (event = fromOutside.poll()) != null; ) writer.write(event, event.time());
        return writer.readClock();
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
        if (cause instanceof TaskState other && other.scheduler == scheduler && isCallerOnCarrier()) {
            writer.write(kind, writer.roughTime(), task, other, null, null, null);
        } else {
            recordRare(kind, task, cause);
        }
    }

    @Override
    public void operation(Task task, Operation operation, @Nullable Guard guard) {
        writer.write(Kind.OPERATED, writer.roughTime(), TaskState.of(task), null, operation, guard, null);
    }

    @Override
    public void parking(Task task, Operation operation, @Nullable Guard guard) {
        TaskState state = TaskState.of(task);
        writer.write(Kind.PARKED, writer.readClock(), state, null, operation, state.waitingOn(), null);
    }

    @Override
    public void unparked(Task task, Outcome outcome) {
        TaskState state = TaskState.of(task);
        long time = beginTurn(!comesByItself(outcome));
        writer.write(Kind.UNPARKED, time, state, null, state.operation(), targetToRepeat(state, outcome), outcome);
    }

    @Override
    public void switchedIn(Task task) {
        var state = (CarrierTask) TaskState.of(task);
        if (!state.isSuspended()) writer.write(Kind.RESUMED, beginTurn(true), state);
    }

    @Override
    public void switchedOut(Task task) {
        var state = (CarrierTask) TaskState.of(task);
        if (state.isSuspended()) return;
        Kind left = state.isYielding() || state.resumeAgain() ? Kind.YIELDED : Kind.ENTERED_JDK;
        writer.write(state.place() == CarrierTask.ENDED ? Kind.ENDED : left, writer.readClock(), state);
    }

    @Override
    public void jdkWaitEnded(Task task) {
        writer.write(Kind.LEFT_JDK, writer.readClock(), TaskState.of(task));
    }

    @Override
    public void ended(Task task, @Nullable Throwable failure) {
        if (failure != null) recordRare(Kind.ENDED, TaskState.of(task), failure);
    }

    @Override
    void add(Event event, @Nullable TaskState task) {
        if (isCallerOnCarrier()) writer.write(event, writer.noteReading(event.time()));
        else fromOutside.add(event);
    }

    private boolean isCallerOnCarrier() {
        return ((RunLoop) scheduler.dispatcher).isCallerOnCarrier();
    }

    @Override
    EventBuffer.Contents contents() {
        return buffer.contents(List.copyOf(fromOutside));
    }
}
