package dev.weft.internal.sim;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.internal.task.CancelBatch;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.DeadlineAction;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Simulation;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the stand-ins of one run see of it. A run that has none never makes this. */
public final class SimulatedWorld extends Simulation {
    // All state belongs to the carrier. Invariant: a task is a key of familyOf exactly if that family lists it.
    private static final class Family {
        final Object key;
        final Set<Task> tasks = new LinkedHashSet<>();
        boolean cancelled;

        Family(Object key) {
            this.key = key;
        }
    }

    private final SimulatedRun run;
    private final Map<Class<?>, Object> standIns = new HashMap<>();
    private final IdentityHashMap<Object, Family> families = new IdentityHashMap<>();
    private final Map<Task, Family> familyOf = new HashMap<>();

    SimulatedWorld(SimulatedRun run) {
        this.run = run;
    }

    @Override
    public <T> T standIn(Class<T> type, Function<Simulation, T> maker) {
        if (!standIns.containsKey(type)) standIns.put(type, maker.apply(this));
        return type.cast(Objects.requireNonNull(standIns.get(type)));
    }

    @Override
    public SchedulerClock clock() {
        return run.clock;
    }

    @Override
    public Runnable at(long deadline, Runnable action) {
        if (deadline == SchedulerClock.NEVER || !run.loop.isCallerOnCarrier()) return () -> {};
        DeadlineAction timed = new DeadlineAction(deadline) {
            @Override
            protected void fire() {
                action.run();
            }
        };
        run.loop.set(timed);
        return () -> {
            if (run.loop.isCallerOnCarrier()) run.loop.clear(timed);
        };
    }

    @Override
    public int split(int bytes) {
        return bytes > 1 && run.loop.isCallerOnCarrier() ? run.loop.split(bytes) : bytes;
    }

    @Override
    public void tell(Supplier<String> phrase) {
        if (run.loop.isCallerOnCarrier()) run.chooser.told(phrase);
    }

    @Override
    public Task go(Object family, String name, Body<?> body) {
        Task task = TaskState.spawnFromCaller(name, body, null);
        join(task, families.computeIfAbsent(family, Family::new));
        return task;
    }

    @Override
    public @Nullable Object familyOfCaller() {
        return familyOf(Waiter.ofCaller()) instanceof Family family ? family.key : null;
    }

    @Override
    public List<Task> cancel(Object key) {
        Family family = families.computeIfAbsent(key, Family::new);
        family.cancelled = true;
        List<Task> tasks = List.copyOf(family.tasks);
        CancelBatch.run(() -> tasks.forEach(task -> TaskState.of(task).cancelUnlessDone()));
        return tasks;
    }

    private @Nullable Family familyOf(SchedulerWaiter waiter) {
        return waiter instanceof TaskState task ? familyOf.get(task.handle) : null;
    }

    private void join(Task task, Family family) {
        ended(task);
        familyOf.put(task, family);
        family.tasks.add(task);
    }

    void spawned(Task task, SchedulerWaiter spawner) {
        if (run.loop.isCallerOnCarrier() && familyOf(spawner) instanceof Family family) join(task, family);
    }

    void started(Task task) {
        if (familyOf.get(task) instanceof Family family && family.cancelled) {
            TaskState.of(task).cancelUnlessDone();
        }
    }

    void ended(Task task) {
        if (familyOf.remove(task) instanceof Family family) family.tasks.remove(task);
    }

    /** Returns a body that joins the caller's family when it starts, or does nothing if that has been cancelled. */
    Body<?> inFamilyOfCaller(Body<?> body) {
        if (!(familyOf(Waiter.ofCaller()) instanceof Family family)) return body;
        return () -> {
            if (family.cancelled) return;
            join(TaskState.ofCaller("a delayed task").handle, family);
            body.run();
        };
    }
}
