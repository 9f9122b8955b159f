package dev.weft.internal.recording;

import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.config.Settings;
import dev.weft.internal.hooks.Observer;
import dev.weft.internal.snapshot.Capture;
import dev.weft.internal.snapshot.Snapshots;
import dev.weft.internal.task.Lifecycle;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.TimeSource;
import dev.weft.internal.trace.EventBuffer;
import dev.weft.internal.trace.TraceData;
import dev.weft.internal.trace.TraceFile;
import dev.weft.internal.util.Log;
import dev.weft.internal.util.OwnThread;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One scheduler's trace, from the choice of its file to the writing of it. */
public final class Tracer implements Lifecycle.Listener {
    // The file is written once, by the first of: the scheduler's thread when it ends, whoever abandons its tasks, and
    // the JVM's exit. The others wait for that, so the file is whole by the time anyone learns of the end.
    /** Walking more stacks than this, only to say where each task waits, would hold up the stop for seconds. */
    private static final int MOST_STACKS = 10_000;

    private final TraceRecorder recorder;
    private final SchedulerCore scheduler;
    private final boolean virtualTime;
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final ReentrantLock writing = new ReentrantLock();
    private final Thread atExit = new OwnThread(OwnThread.WEFT, "weft-trace", 0, this::writeAtExit);
    private @Nullable TraceFile file; // under writing; null once written, and for a trace in memory
    private volatile @Nullable Stop atStop;

    /** How things stood just before the tasks were cancelled. */
    private record Stop(EventBuffer.Contents contents, long time, Snapshot snapshot) {
        /** Returns whether the tasks' unwinding has pushed out most of the events that led to the stop. */
        boolean isCrowdedOutOf(EventBuffer.Contents later) {
            return later.dropped() - contents.dropped() > contents.events().size() / 2;
        }
    }

    /**
     * Needs only the scheduler's settings, mode and clock.
     *
     * @param takesTurns whether its tasks run on one carrier
     */
    public Tracer(SchedulerCore scheduler, boolean takesTurns) {
        this.scheduler = scheduler;
        // A host's clock stands still during each pump, which is just when there is something to see.
        TimeSource clock = scheduler.mode == SchedulerCore.Mode.HOSTED ? TimeSource.REAL : scheduler.clock;
        this.virtualTime = clock != TimeSource.REAL;
        int capacity = scheduler.settings.chosenTraceEvents();
        this.recorder = takesTurns
                ? new CarrierRecorder(scheduler, clock, capacity)
                : new ThreadRecorder(scheduler, clock, capacity);
    }

    /** Returns what is to hear the scheduler's events. */
    public Observer observer() {
        return recorder;
    }

    /** Takes the file, or explains why it cannot. A simulation never starts, and keeps its trace in memory. */
    @Override
    public void starting() {
        Settings settings = scheduler.settings;
        file = settings.traceFile() instanceof Path given ? TraceFile.claim(given) : TraceFile.claimFromProperty();
        try {
            Runtime.getRuntime().addShutdownHook(atExit);
        } catch (IllegalStateException _) {
            // The JVM is exiting already, so only the scheduler's own end can write.
        }
    }

    @Override
    public void stopping() {
        if (stopped.getAndSet(true)) return;
        try {
            recorder.stopped();
            // A full heap has no room for more, and a stack overflow can leave locked a guard that a snapshot takes.
            if (scheduler.failures.first() instanceof VirtualMachineError) return;
            atStop = new Stop(recorder.contents(), recorder.now(), snapshot());
        } catch (RuntimeException | Error e) {
            // The stop must go on, above all if it is for lack of memory or stack.
            Log.error("The trace of " + scheduler + " will lack its wait-for graph", e);
        }
    }

    private Snapshot snapshot() {
        List<TaskState> tasks = scheduler.census.tasks();
        return tasks.size() > MOST_STACKS ? Capture.withoutStacks(scheduler, tasks) : Snapshots.take(scheduler);
    }

    @Override
    public void abandoning() {
        recorder.close();
    }

    /** Writes the file. If that fails, the run fails too, after any failure of its own. */
    @Override
    public void finished() {
        writing.lock();
        try {
            write(TraceData.Ending.of(scheduler.failures.first()));
        } catch (RuntimeException | Error e) {
            scheduler.failures.endRun(e);
        } finally {
            writing.unlock();
        }
        try {
            Runtime.getRuntime().removeShutdownHook(atExit);
        } catch (IllegalStateException _) {
            // The JVM is exiting, and the hook will find nothing to write.
        }
    }

    private void writeAtExit() {
        writing.lock();
        try {
            if (file != null) stopping();
            Throwable failure = scheduler.failures.first();
            write(failure == null ? TraceData.Ending.EXIT : TraceData.Ending.of(failure));
        } finally {
            writing.unlock();
        }
    }

    private void write(TraceData.Ending ending) {
        stopped.set(true);
        recorder.close();
        TraceFile unwritten = file;
        file = null;
        if (unwritten != null) unwritten.write(() -> data(ending));
    }

    /** Returns what has been recorded. */
    public TraceData data(TraceData.Ending ending) {
        Stop stop = atStop;
        long endTime = recorder.now();
        EventBuffer.Contents contents = recorder.contents();
        if (stop != null && stop.isCrowdedOutOf(contents)) {
            contents = stop.contents();
            endTime = stop.time();
        }
        String backend = scheduler.backend.name().toLowerCase(Locale.ROOT);
        Snapshot snapshot = stop == null ? null : stop.snapshot();
        return new TraceData(scheduler.name(), backend, virtualTime, contents, endTime, snapshot, ending);
    }
}
