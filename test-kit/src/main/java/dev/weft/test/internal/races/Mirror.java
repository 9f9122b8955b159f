package dev.weft.test.internal.races;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where tasks wait for one of the user's monitors. In the real one a deadlock could never be unwound, and a static
 * monitor would stay held for the tests that follow.
 */
final class Mirror {
    // The real monitor is still taken, and it alone excludes. So the mirror may let too many through, but must never
    // hold back a task that the monitor would admit.
    // Everything here happens on the carrier. The guard is for reports, which read the holders from other threads.
    static final Operation LOCK = Operation.uncancellable("lock");

    final Object monitor;
    final Guard guard;
    private final WaitQueue waiters;
    private final List<RaceTask> holders = new ArrayList<>(2); // once for each hold

    Mirror(Object monitor) {
        this.monitor = monitor;
        String kind = monitor instanceof Class<?> type ? Site.label(type) + ".class" : Site.label(monitor.getClass());
        this.guard = Guard.of("monitor of " + kind, this::describe);
        this.waiters = new WaitQueue(guard);
    }

    private void describe(WaitDescription wait) {
        RaceTask holder;
        guard.lock();
        try {
            holder = holder();
        } finally {
            guard.unlock();
        }
        if (holder != null) wait.heldBy(holder.waiter, "held");
    }

    private @Nullable RaceTask holder() {
        for (int i = 0; i < holders.size(); i++) {
            if (!holders.get(i).inObjectWait) return holders.get(i);
        }
        return null;
    }

    /** Parks the caller while another task has the monitor. */
    void awaitFree(SchedulerWaiter caller) {
        // Code with no probes may have taken the monitor for the caller.
        while (holder() != null && !Thread.holdsLock(monitor)) {
            WaitNode node;
            guard.lock();
            try {
                node = caller.arm(LOCK);
                waiters.add(node);
            } finally {
                guard.unlock();
            }
            waiters.await(node, SchedulerClock.NEVER);
        }
    }

    void hold(RaceTask task) {
        guard.lock();
        try {
            holders.add(task);
        } finally {
            guard.unlock();
        }
    }

    void release(RaceTask task) {
        guard.lock();
        try {
            holders.remove(task);
        } finally {
            guard.unlock();
        }
        admitWaiters();
    }

    /** Wakes them all, since a monitor may go to any of them or to a newcomer. */
    void admitWaiters() {
        if (waiters.isEmpty() || holder() != null) return;
        WaitNode woken;
        guard.lock();
        try {
            woken = waiters.claimAll(Outcome.WOKEN);
        } finally {
            guard.unlock();
        }
        if (woken != null) woken.ready();
    }
}
