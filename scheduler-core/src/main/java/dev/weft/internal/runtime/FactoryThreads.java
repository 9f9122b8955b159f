package dev.weft.internal.runtime;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Lists the live schedulers whose tasks run on threads from a user's factory, since such a thread does not name its task. */
final class FactoryThreads implements Shutdown.Listener {
    private static final Set<SchedulerCore> SCHEDULERS = ConcurrentHashMap.newKeySet();

    private final SchedulerCore scheduler;

    FactoryThreads(SchedulerCore scheduler) {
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
