package dev.weft.internal.watchdog;

import dev.weft.diagnostics.SchedulerMXBean;
import dev.weft.internal.snapshot.Snapshots;
import dev.weft.internal.task.SchedulerCore;
import java.util.Locale;

/** What JMX shows of a scheduler. Reading a counter holds up no task. */
record SchedulerBean(SchedulerCore scheduler) implements SchedulerMXBean {
    @Override
    public String getName() {
        return scheduler.name();
    }

    @Override
    public String getBackend() {
        return scheduler.backend.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public int getLiveTasks() {
        return scheduler.census.counters().getLiveTasks();
    }

    @Override
    public long getEndedTasks() {
        return scheduler.census.counters().getEndedTasks();
    }

    @Override
    public int getRunQueueLength() {
        return scheduler.census.counters().getRunQueueLength();
    }

    @Override
    public long getSwitches() {
        return scheduler.census.counters().getSwitches();
    }

    @Override
    public long getStalls() {
        return scheduler.census.counters().getStalls();
    }

    @Override
    public long getSuspicions() {
        return scheduler.census.counters().getSuspicions();
    }

    @Override
    public long getFailures() {
        return scheduler.census.counters().getFailures();
    }

    @Override
    public int getPendingBlockingCalls() {
        return scheduler.census.counters().getPendingBlockingCalls();
    }

    @Override
    public String dump() {
        return Snapshots.take(scheduler).toText();
    }

    @Override
    public String dumpJson() {
        return Snapshots.take(scheduler).toJson();
    }

    @Override
    public String dumpDot() {
        return Snapshots.take(scheduler).toDot();
    }
}
