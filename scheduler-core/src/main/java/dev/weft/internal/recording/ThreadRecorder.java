package dev.weft.internal.recording;

import dev.weft.Task;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.threads.ThreadTask;
import dev.weft.internal.time.TimeSource;
import dev.weft.internal.trace.Event;
import dev.weft.internal.trace.Event.Kind;
import dev.weft.internal.trace.EventBuffer;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerWaiter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records tasks that have a thread each. */
final class ThreadRecorder extends TraceRecorder {
    // Tasks are spread over several writers by their ids, each under a lock, so that two tasks which trade values
    // seldom share a cache line here. A task writes all that it does, its wake-ups of others included, to its own.
    // Only their times order the events of two writers, and a coarse clock makes many times equal. So a task's spawn,
    // start, wake-ups and returns from waits each get a later time than the one before. That last time needs no lock,
    // since the wait protocol orders those events.
    // A failure frees a stripe by a plain assignment: after a stack overflow, a call of unlock could overflow too.
    private static final int WRITERS =
            Math.min(Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 4, 64);

    private final TraceStripe[] stripes = new TraceStripe[WRITERS];

    ThreadRecorder(SchedulerCore scheduler, TimeSource clock, int capacity) {
        super(scheduler, clock, new EventBuffer(capacity, WRITERS));
        Arrays.setAll(stripes, i -> new TraceStripe(this, i, clock == TimeSource.REAL));
    }

    private TraceStripe lockFor(@Nullable TaskState task) {
        TraceStripe stripe = stripes[task == null ? 0 : (int) task.id() & (WRITERS - 1)];
        stripe.lock();
        return stripe;
    }

    /** Returns the time of the next event in a task's chain, which is no earlier than the one given. */
    private static long nextInChain(ThreadTask task, long time, TraceWriter writer) {
        long next = writer.noteReading(task.nextTraceTime(time));
        task.noteTraced(next);
        return next;
    }

    @Override
    public void spawned(Task task, SchedulerWaiter spawner) {
        caused(Kind.SPAWNED, stateOf(task), spawner);
    }

    @Override
    public void woken(SchedulerWaiter task, SchedulerWaiter waker) {
        caused(Kind.WOKEN, (ThreadTask) task, waker);
    }

    private void caused(Kind kind, ThreadTask task, SchedulerWaiter cause) {
        if (!(cause instanceof ThreadTask other) || other.scheduler != scheduler) {
            recordRare(kind, task, cause);
            return;
        }
        TraceStripe own = lockFor(other);
        try {
            own.write(kind, nextInChain(task, now(), own), task, other, null, null, null);
            own.noteHandOff();
            own.unlock();
        } catch (Throwable e) {
            own.locked = 0;
            throw e;
        }
    }

    @Override
    public void started(Task task) {
        recordRare(Kind.RESUMED, stateOf(task), null);
    }

    @Override
    public void operation(Task task, Operation operation, @Nullable Guard guard) {
        ThreadTask state = caller();
        TraceStripe own = lockFor(state);
        try {
            own.writeOperation(state, operation, guard);
            own.unlock();
        } catch (Throwable e) {
            own.locked = 0;
            throw e;
        }
    }

    @Override
    public void parking(Task task, Operation operation, @Nullable Guard guard) {
        ThreadTask state = caller();
        TraceStripe own = lockFor(state);
        try {
            own.write(Kind.PARKED, own.readClock(), state, null, operation, state.waitingOn(), null);
            own.noteHandOff();
            own.unlock();
        } catch (Throwable e) {
            own.locked = 0;
            throw e;
        }
    }

    @Override
    public void unparked(Task task, Outcome outcome) {
        ThreadTask state = caller();
        // A thread that was still spinning has run on since its wake-up, and its wait began a moment ago.
        boolean brief = state.wokeSpinning();
        Object target = brief ? null : targetToRepeat(state, outcome);
        TraceStripe own = lockFor(state);
        try {
            long time = nextInChain(state, brief ? 0 : now(), own);
            own.write(Kind.UNPARKED, time, state, null, brief ? null : state.operation(), target, outcome);
            own.unlock();
        } catch (Throwable e) {
            own.locked = 0;
            throw e;
        }
    }

    @Override
    public void ended(Task task, @Nullable Throwable failure) {
        recordRare(Kind.ENDED, stateOf(task), failure);
    }

    @Override
    void add(Event event, @Nullable TaskState task) {
        TraceStripe stripe = lockFor(task);
        try {
            long time = task instanceof ThreadTask own ? nextInChain(own, event.time(), stripe) : stripe.readClock();
            stripe.write(event, time);
            stripe.unlock();
        } catch (Throwable e) {
            stripe.locked = 0;
            throw e;
        }
    }

    /** Returns the calling task. Reaching it through its handle could miss the cache, since its waker writes nearby. */
    private static ThreadTask caller() {
        return (ThreadTask) Waiter.ofCaller();
    }

    private static ThreadTask stateOf(Task task) {
        return (ThreadTask) TaskState.of(task);
    }

    @Override
    EventBuffer.Contents contents() {
        return buffer.contents(List.of());
    }
}
