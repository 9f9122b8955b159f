package dev.weft.internal.snapshot;

import dev.weft.internal.task.Lifecycle;
import dev.weft.internal.task.SchedulerCore;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Lists the live schedulers whose threads do not name their tasks: a user's factory's, or the JDK's plain virtual ones. */
public final class FactoryThreads implements Lifecycle.Listener {
    private static final Set<SchedulerCore> SCHEDULERS = ConcurrentHashMap.newKeySet();

    private final SchedulerCore scheduler;

    public FactoryThreads(SchedulerCore scheduler) {
        this.scheduler = scheduler;
    }

    static Stream<SchedulerCore> schedulers() {
        return SCHEDULERS.stream();
    }

    @Override
    public void starting() {
        SCHEDULERS.add(scheduler);
    }

    @Override
    public void finished() {
        SCHEDULERS.remove(scheduler);
    }
}
