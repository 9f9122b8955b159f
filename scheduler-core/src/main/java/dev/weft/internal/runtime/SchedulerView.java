package dev.weft.internal.runtime;

import dev.weft.diagnostics.SchedulerMXBean;
import java.util.Locale;

/** What JMX shows of a scheduler. Reading a counter holds up no task. */
record SchedulerView(SchedulerCore scheduler) implements SchedulerMXBean {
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
        return scheduler.dispatcher.counters().getLiveTasks();
    }

    @Override
    public long getEndedTasks() {
        return scheduler.dispatcher.counters().getEndedTasks();
    }

    @Override
    public int getRunQueueLength() {
        return scheduler.dispatcher.counters().getRunQueueLength();
    }

    @Override
    public long getSwitches() {
        return scheduler.dispatcher.counters().getSwitches();
    }

    @Override
    public long getStalls() {
        return scheduler.dispatcher.counters().getStalls();
    }

    @Override
    public long getSuspicions() {
        return scheduler.dispatcher.counters().getSuspicions();
    }

    @Override
    public long getFailures() {
        return scheduler.dispatcher.counters().getFailures();
    }

    @Override
    public int getPendingBlockingCalls() {
        return scheduler.dispatcher.counters().getPendingBlockingCalls();
    }

    @Override
    public String dump() {
        return scheduler.snapshot().toText();
    }

    @Override
    public String dumpJson() {
        return scheduler.snapshot().toJson();
    }

    @Override
    public String dumpDot() {
        return scheduler.snapshot().toDot();
    }
}
