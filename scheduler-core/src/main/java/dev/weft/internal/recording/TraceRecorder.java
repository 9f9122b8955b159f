package dev.weft.internal.recording;

import dev.weft.internal.hooks.Observer;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.TimeSource;
import dev.weft.internal.trace.Event;
import dev.weft.internal.trace.Event.Kind;
import dev.weft.internal.trace.EventBuffer;
import dev.weft.internal.util.Text;
import dev.weft.spi.Guard;
import dev.weft.spi.Outcome;
import org.jspecify.annotations.Nullable;

/** Turns what a scheduler's tasks do into events, as cheaply as it can. Reading the clock is the dearest step. */
abstract sealed class TraceRecorder implements Observer permits CarrierRecorder, ThreadRecorder {
    private static final int LONGEST_FAILURE = 500;

    final SchedulerCore scheduler;
    final EventBuffer buffer;
    private final TimeSource clock;
    private final long origin;
    private volatile boolean closed;

    TraceRecorder(SchedulerCore scheduler, TimeSource clock, EventBuffer buffer) {
        this.scheduler = scheduler;
        this.buffer = buffer;
        this.clock = clock;
        this.origin = clock.nanoTime();
    }

    /** From any thread. */
    final long now() {
        return clock.nanoTime() - origin;
    }

    /** From any thread: notes that the tasks are about to be cancelled. */
    final void stopped() {
        recordRare(Kind.STOPPED, null, null);
    }

    /** From any thread: records an event whose subject is a waker, a failure or null. */
    final void recordRare(Kind kind, @Nullable TaskState task, @Nullable Object subject) {
        if (closed) return;
        try {
            add(new Event(kind, now(), task == null ? null : TraceLabels.newLabel(task), labelOf(subject), null), task);
        } catch (VirtualMachineError e) {
            lose(e);
        }
    }

    /** From any thread: takes an event that brings its own labels. */
    abstract void add(Event event, @Nullable TaskState task);

    private @Nullable Object labelOf(@Nullable Object subject) {
        if (subject instanceof Throwable failure) {
            String text = Text.describe(failure);
            if (text.codePointCount(0, text.length()) <= LONGEST_FAILURE) return text;
            return text.substring(0, text.offsetByCodePoints(0, LONGEST_FAILURE)) + "...";
        }
        if (!(subject instanceof Waiter cause)) return null;
        if (cause.scheduler == null) return Thread.currentThread() == scheduler.dispatcher.carrier ? null : "" + cause;
        return cause.scheduler == scheduler
                ? TraceLabels.newLabel((TaskState) cause)
                : cause + " of " + cause.scheduler;
    }

    /** Only a timeout and a cancellation can come without a waker. */
    static boolean comesByItself(Outcome outcome) {
        return outcome == Outcome.TIMED_OUT || outcome == Outcome.CANCELLED;
    }

    /**
     * Returns the target to record again at the end of a wait, in case the buffer has dropped its beginning. A select's
     * cases are costly to record, so they are repeated only after a timeout or a cancellation, which end the longest
     * waits.
     */
    static @Nullable Object targetToRepeat(TaskState task, Outcome outcome) {
        return comesByItself(outcome) || task.waitingOn() instanceof Guard ? task.waitingOn() : null;
    }

    /**
     * Drops an event, since throwing would leave a switch half made. A full heap ends the recording, or each further
     * event would cost a collection.
     */
    final void lose(VirtualMachineError cause) {
        if (cause instanceof OutOfMemoryError) closed = true;
    }

    /** From any thread: records nothing more, so that abandoned tasks cannot write the buffer from several threads. */
    final void close() {
        closed = true;
    }

    final boolean isClosed() {
        return closed;
    }

    /** From any thread. */
    abstract EventBuffer.Contents contents();
}
