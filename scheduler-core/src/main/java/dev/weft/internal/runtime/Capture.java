package dev.weft.internal.runtime;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.TaskInfo.State;
import dev.weft.diagnostics.WaitInfo;
import dev.weft.internal.report.Phrases;
import dev.weft.internal.report.Records;
import dev.weft.internal.report.SnapshotRecord;
import dev.weft.internal.report.UserFrames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Copies tasks into one snapshot. It tolerates tasks that run meanwhile; {@link Snapshots} says when they cannot. */
final class Capture {
    /** A stack that many tasks may have, with what is worked out from it once. */
    private static final class SharedStack {
        final List<StackTraceElement> frames;
        private @Nullable List<Class<?>> describers;
        private @Nullable StackTraceElement site;

        SharedStack(List<StackTraceElement> frames) {
            this.frames = frames;
        }

        @Nullable
        StackTraceElement site(List<Wait> waits) {
            List<Class<?>> present = new ArrayList<>(waits.size());
            for (Wait wait : waits) present.add(wait.guard().describer.getClass());
            if (!present.equals(describers)) {
                describers = present;
                int index = UserFrames.indexIn(
                        frames, present.stream().map(SharedStack::author).toList());
                site = index < 0 ? null : frames.get(index);
            }
            return site;
        }

        /** A primitive's describer is usually a lambda or a method reference written inside it. */
        private static String author(Class<?> describer) {
            int lambda = describer.getName().indexOf("$$Lambda");
            return lambda < 0 ? describer.getName() : describer.getName().substring(0, lambda);
        }
    }

    private final SchedulerCore scheduler;
    private final Function<TaskState, StackTraceElement[]> stackOf;
    private final Map<Wait, WaitInfo> waits;
    private final Map<GuardState, Integer> primitiveIds;
    private final Map<List<StackTraceElement>, SharedStack> stacks = new HashMap<>();
    private StackTraceElement[] lastFrames = Stacks.NO_FRAMES;
    private @Nullable SharedStack lastStack;

    private Capture(SchedulerCore scheduler, int tasks, Function<TaskState, StackTraceElement[]> stackOf) {
        this.waits = HashMap.newHashMap(tasks);
        this.primitiveIds = HashMap.newHashMap(tasks);
        this.scheduler = scheduler;
        this.stackOf = stackOf;
    }

    static Snapshot of(
            SchedulerCore scheduler, List<TaskState> tasks, Function<TaskState, StackTraceElement[]> stackOf) {
        var capture = new Capture(scheduler, tasks.size(), stackOf);
        var counters = scheduler.dispatcher.counters();
        List<TaskInfo> copies = new ArrayList<>(tasks.size());
        for (TaskState task : tasks) {
            if (!task.isDone()) copies.add(capture.copy(task));
        }
        return SnapshotRecord.of(scheduler.name(), scheduler.backend, scheduler.clock.now(), counters, copies);
    }

    /** From any thread, without holding up any task. */
    static Snapshot withoutStacks(SchedulerCore scheduler, List<TaskState> tasks) {
        return of(scheduler, tasks, _ -> Stacks.NO_FRAMES);
    }

    private TaskInfo copy(TaskState task) {
        State state = task.observedState();
        boolean timed = task.timed;
        int parkedAt = task.parkedAt;
        List<Wait> awaited = state == State.PARKED ? Wait.of(task) : List.of();
        if (state == State.PARKED && !task.isUnclaimed()) {
            state = task instanceof CarrierTask ? State.RUNNABLE : State.RUNNING;
            awaited = List.of();
        }
        SharedStack stack = share(stackOf.apply(task));
        if (state == State.RUNNING && task instanceof ThreadTask && isInSocketCall(stack.frames)) {
            state = State.IN_JDK_WAIT;
        }
        boolean aged = state == State.PARKED || (state == State.IN_JDK_WAIT && task instanceof CarrierTask);
        List<WaitInfo> described = new ArrayList<>(awaited.size());
        for (Wait wait : awaited) described.add(waits.computeIfAbsent(wait, this::describe));
        CallSites sites = task.callSites();
        return new Records.TaskRecord(
                task.id(),
                task.name(),
                state,
                task.isCancelled(),
                state == State.PARKED && timed,
                aged && !scheduler.isSimulated() ? WatchClock.since(parkedAt) : Duration.ZERO,
                List.copyOf(described),
                stack.frames,
                stack.site(awaited),
                sites == null ? null : sites.startedAt());
    }

    /** A task usually has the stack of the one before it, and comparing frames costs far less than hashing them. */
    private SharedStack share(StackTraceElement[] frames) {
        if (lastStack == null || !Arrays.equals(frames, lastFrames)) {
            lastFrames = frames;
            lastStack = stacks.computeIfAbsent(List.of(frames), SharedStack::new);
        }
        return lastStack;
    }

    /** A platform thread that waits for a socket still calls itself runnable. */
    static boolean isInSocketCall(List<StackTraceElement> stack) {
        if (stack.isEmpty() || !stack.getFirst().isNativeMethod()) return false;
        String type = stack.getFirst().getClassName();
        return type.startsWith("sun.nio.ch.") && !type.contains("File");
    }

    private WaitInfo describe(Wait wait) {
        var facts = new WaitFacts(wait);
        try {
            wait.guard().describer.describe(facts);
        } catch (RuntimeException e) {
            facts.detail("its describer threw " + e);
        }
        List<WaitInfo.Blocker> blockers = new ArrayList<>(facts.blockers.size());
        for (WaitFacts.Blocker blocker : facts.blockers) blockers.add(describe(blocker, wait.guard()));
        return new Records.WaitRecord(
                primitiveIds.computeIfAbsent(wait.guard(), _ -> primitiveIds.size() + 1),
                wait.guard().toString(),
                wait.operation().name(),
                List.copyOf(facts.details),
                List.copyOf(facts.hints),
                List.copyOf(blockers));
    }

    private WaitInfo.Blocker describe(WaitFacts.Blocker blocker, GuardState guard) {
        Waiter waiter = blocker.waiter();
        String label = waiter.toString();
        OptionalLong id = OptionalLong.empty();
        StackTraceElement since = null;
        boolean ended = waiter.thread != null && !waiter.thread.isAlive();
        if (waiter instanceof TaskState task) {
            ended = task.isDone();
            if (task.scheduler == scheduler) {
                label = Phrases.label(task.id(), task.name());
                id = OptionalLong.of(task.id());
            } else {
                label += " of " + task.core();
            }
            CallSites sites = task.callSites();
            if (sites != null && blocker.holds()) {
                since = sites.heldSince(guard, task.isUnclaimed() && task.waitingOn == guard);
            }
        }
        return new Records.BlockerRecord(label, id, ended, blocker.holds(), blocker.words(), since);
    }
}
