package dev.weft.internal.calls;

import dev.weft.Body;
import dev.weft.internal.config.DecoratedWork;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.DeadlineAction;
import dev.weft.spi.DelayedSpawn;
import dev.weft.spi.SchedulerClock;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A delayed spawn on one scheduler. */
public final class SpawnTimer extends DelayedSpawn {
    // Invariant: whoever takes an action out of pending decides its fate, so it either spawns or is forestalled.
    private final AtomicReference<@Nullable DeadlineAction> pending = new AtomicReference<>();
    private final SchedulerCore scheduler;
    private final Body<?> body;

    private SpawnTimer(SchedulerCore scheduler, Body<?> body) {
        this.scheduler = scheduler;
        this.body = body;
    }

    /** Returns one on the calling task's scheduler. */
    public static SpawnTimer forCaller(Body<?> body) {
        Objects.requireNonNull(body, "the action to spawn is null");
        SchedulerCore scheduler = TaskState.ofCaller("afterFunc").core();
        return new SpawnTimer(scheduler, scheduler.dispatcher.forDelayedSpawn(body));
    }

    @Override
    public boolean reset(Duration delay) {
        Body<?> decorated = DecoratedWork.ofTask(scheduler.settings.decorator(), body);
        DeadlineAction next = new DeadlineAction(scheduler.clock.deadlineAfter(delay)) {
            @Override
            protected void fire() {
                if (pending.compareAndSet(this, null)) scheduler.spawnUnlessStopping(decorated);
            }
        };
        return replaceWith(next);
    }

    @Override
    public boolean stop() {
        return replaceWith(null);
    }

    private boolean replaceWith(@Nullable DeadlineAction next) {
        DeadlineAction previous = pending.getAndSet(next);
        // Set the new action before clearing the old. If an outsider's reset left no deadline pending for a moment, the
        // judge could give a false verdict.
        if (next != null && next.deadline() != SchedulerClock.NEVER) {
            scheduler.dispatcher.deadlineKeeper().set(next);
        }
        if (previous != null) scheduler.dispatcher.deadlineKeeper().clear(previous);
        return previous != null;
    }
}
