package dev.weft.internal.runtime;

import dev.weft.diagnostics.Counters;
import dev.weft.internal.report.Records;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The counts that a scheduler keeps besides its dispatcher's. Any thread may change or read them. */
final class Tally {
    final AtomicLong stalls = new AtomicLong();
    final AtomicLong suspicions = new AtomicLong();
    final AtomicLong failures = new AtomicLong();
    final AtomicInteger pendingBlockingCalls = new AtomicInteger();

    /** Returns these counts together with the dispatcher's. */
    Counters with(int liveTasks, long endedTasks, int runQueueLength, long switches) {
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
