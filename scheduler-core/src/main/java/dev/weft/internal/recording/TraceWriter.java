package dev.weft.internal.recording;

import dev.weft.internal.task.TaskState;
import dev.weft.internal.trace.Event;
import dev.weft.internal.trace.Event.Kind;
import dev.weft.internal.trace.EventBuffer;
import dev.weft.internal.util.Padded;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import org.jspecify.annotations.Nullable;

/** Labels a recorder's events, adds them to its buffer, and knows when the clock can be spared. One thread at a time. */
sealed class TraceWriter extends Padded permits TraceStripe {
    private static final long DENSE_NANOS = 1_000;
    private static final int MOST_UNTIMED = 7;

    /** Whether events may get rough times: not between the pumps of a host, nor where reading the clock is free. */
    final boolean sparesClock;

    private final TraceRecorder recorder;
    private final EventBuffer.Writer buffer;
    private final TraceLabels labels;
    private long lastReading;
    private int untimedAllowed;

    /** One bit for each operation's label, set if its last call waited or woke a task. */
    private long handingOff;

    /** The bit of the latest operation's label. */
    private long lastOperation;

    TraceWriter(TraceRecorder recorder, int index, boolean sparesClock) {
        this.recorder = recorder;
        this.buffer = recorder.buffer.writer(index);
        this.labels = new TraceLabels(buffer);
        this.sparesClock = sparesClock;
    }

    long lastReading() {
        return lastReading;
    }

    long readClock() {
        return noteReading(recorder.now());
    }

    /** Returns the time, or that of the last reading if that is later. */
    long noteReading(long time) {
        if (sparesClock) untimedAllowed = time - lastReading < DENSE_NANOS ? MOST_UNTIMED : 0;
        lastReading = Math.max(time, lastReading);
        return lastReading;
    }

    /** While events come thick and fast, this skips the clock, and the event gets the next reading instead. */
    long roughTime() {
        return untimedAllowed > 0 && --untimedAllowed >= 0 ? Event.UNTIMED : readClock();
    }

    /** The subject is the cause if there is one, or else the operation on its target. */
    void write(
            Kind kind,
            long time,
            TaskState task,
            @Nullable TaskState cause,
            @Nullable Operation operation,
            @Nullable Object target,
            @Nullable Outcome outcome) {
        if (recorder.isClosed()) return;
        try {
            beginEvent();
            int subject = cause != null
                    ? labels.of(cause)
                    : operation != null ? labels.of(operation, target) : EventBuffer.NONE;
            buffer.add(kind, time, labels.of(task), subject, outcome);
        } catch (VirtualMachineError e) {
            recorder.lose(e);
        }
    }

    /**
     * Records an operation of a task that has its own thread. A rough time is that of the next reading, which here may
     * be far off. So the operation gets one only if its last call on this primitive {@linkplain #noteHandOff handed
     * off}, since a hand-off reads the clock.
     */
    void writeOperation(TaskState task, Operation operation, @Nullable Guard guard) {
        if (recorder.isClosed()) return;
        try {
            beginEvent();
            int subject = labels.of(operation, guard);
            lastOperation = 1L << (subject % Long.SIZE);
            long time = (handingOff & lastOperation) != 0 ? roughTime() : readClock();
            handingOff &= ~lastOperation;
            buffer.add(Kind.OPERATED, time, labels.of(task), subject, null);
        } catch (VirtualMachineError e) {
            recorder.lose(e);
        }
    }

    /** Hears that the latest operation has waited or woken a task. */
    void noteHandOff() {
        handingOff |= lastOperation;
    }

    /** Makes room for one event. A new chunk has new labels. */
    private void beginEvent() {
        if (!buffer.isChunkFull()) return;
        labels.forget();
        handingOff = 0;
        lastOperation = 0;
        buffer.beginChunk();
    }

    void write(Kind kind, long time, TaskState task) {
        write(kind, time, task, null, null, null, null);
    }

    void write(Event event, long time) {
        try {
            beginEvent();
            buffer.add(
                    event.kind(),
                    time,
                    buffer.addLabel(event.task()),
                    buffer.addLabel(event.subject()),
                    event.outcome());
        } catch (VirtualMachineError e) {
            recorder.lose(e);
        }
    }
}
