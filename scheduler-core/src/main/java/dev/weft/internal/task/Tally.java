package dev.weft.internal.task;

import dev.weft.diagnostics.Counters;
import dev.weft.internal.report.Records;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The counts that a scheduler keeps besides its dispatcher's. Any thread may change or read them. */
public final class Tally {
    public final AtomicLong stalls = new AtomicLong();
    public final AtomicLong suspicions = new AtomicLong();
    public final AtomicLong failures = new AtomicLong();
    public final AtomicInteger pendingBlockingCalls = new AtomicInteger();

    /** Returns these counts together with the dispatcher's. */
    public Counters with(int liveTasks, long endedTasks, int runQueueLength, long switches) {
        return new Records.CountersRecord(
                liveTasks,
                endedTasks,
                runQueueLength,
                switches,
                stalls.get(),
                suspicions.get(),
                failures.get(),
                pendingBlockingCalls.get());
    }
}
