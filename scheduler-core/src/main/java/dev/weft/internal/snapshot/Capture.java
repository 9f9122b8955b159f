package dev.weft.internal.snapshot;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.Snapshot.Step;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.TaskInfo.State;
import dev.weft.diagnostics.WaitInfo;
import dev.weft.internal.calls.BlockingCall;
import dev.weft.internal.jdk.JdkCalls;
import dev.weft.internal.jdk.LockWait;
import dev.weft.internal.report.Phrases;
import dev.weft.internal.report.Records;
import dev.weft.internal.report.SnapshotRecord;
import dev.weft.internal.report.UserFrames;
import dev.weft.internal.report.WaitGraph;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.Census.StackReader;
import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.time.CoarseClock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Copies tasks into one snapshot. Tasks may run meanwhile, and are then seen at different moments. */
public final class Capture {
    /** A stack that many tasks may have, with what is worked out from it once. */
    private static final class SharedStack {
        final List<StackTraceElement> frames;
        private @Nullable List<Class<?>> describers;
        private @Nullable StackTraceElement site;

        SharedStack(List<StackTraceElement> frames) {
            this.frames = frames;
        }

        @Nullable
        StackTraceElement site(List<WaitTarget> waits) {
            List<Class<?>> present = new ArrayList<>(waits.size());
            for (WaitTarget wait : waits) present.add(wait.guard().describer.getClass());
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
    private final Look look;
    private final StackReader stackOf;
    private final boolean withStacks;
    private final Map<Object, WaitInfo> waits; // by WaitTarget or LockWait
    private final Map<Object, Integer> primitiveIds;
    private final Map<List<StackTraceElement>, SharedStack> stacks = new HashMap<>();
    private StackTraceElement[] lastFrames = StackReader.NO_FRAMES;
    private @Nullable SharedStack lastStack;

    // An outsider is a thread, or a task of another scheduler. The first that is met has the id -1, and so on down.
    private final Map<Party, Long> outsiderIds = new HashMap<>();
    private final Queue<Party> unvisited = new ArrayDeque<>();
    private final Map<Long, Sighting> blocked = new HashMap<>();
    private boolean open;

    /** Null if only the tasks that were asked for are visited. */
    private @Nullable Set<TaskState> metTasks;

    /**
     * A snapshot, and what the search for cycles needs beside it.
     *
     * @param graph who waits for whom, outsiders included
     * @param blocked the sighting of each party in that graph, by its id there
     * @param open whether some wait leads to an outsider, or to a JDK lock with no known owner
     */
    public record Survey(Snapshot snapshot, WaitGraph graph, Map<Long, Sighting> blocked, boolean open) {}

    private Capture(SchedulerCore scheduler, int tasks, @Nullable StackReader stackOf) {
        this.waits = HashMap.newHashMap(tasks);
        this.primitiveIds = HashMap.newHashMap(tasks);
        this.scheduler = scheduler;
        this.withStacks = stackOf != null;
        this.stackOf = stackOf != null ? stackOf : _ -> StackReader.NO_FRAMES;
        this.look = withStacks ? Look.thorough(scheduler) : Look.forCycles(scheduler);
    }

    static Snapshot of(SchedulerCore scheduler, List<TaskState> tasks, StackReader stackOf) {
        return new Capture(scheduler, tasks.size(), stackOf).survey(tasks).snapshot();
    }

    /** From any thread, without holding up any task. */
    public static Snapshot withoutStacks(SchedulerCore scheduler, List<TaskState> tasks) {
        return new Capture(scheduler, tasks.size(), null).survey(tasks).snapshot();
    }

    /** Like {@link #withoutStacks}, and its graph also has the scheduler's other tasks that these wait for. */
    public static Survey survey(SchedulerCore scheduler, List<TaskState> tasks) {
        var capture = new Capture(scheduler, tasks.size(), null);
        capture.metTasks = new HashSet<>(tasks);
        return capture.survey(tasks);
    }

    private Survey survey(List<TaskState> tasks) {
        var counters = scheduler.census.counters();
        List<TaskInfo> all = new ArrayList<>(tasks.size());
        for (TaskState task : tasks) {
            if (!task.isDone()) all.add(copy(look.sight(Party.of(task))));
        }
        List<TaskInfo> own = List.copyOf(all);
        for (Party party = unvisited.poll(); party != null; party = unvisited.poll()) {
            Sighting seen = look.sight(party);
            if (seen.lock() != null || !seen.waits().isEmpty()) all.add(copy(seen));
        }
        var graph = new WaitGraph(all);
        List<List<Step>> cycles =
                graph.cycles().stream().filter(this::stillStands).toList();
        var snapshot =
                new SnapshotRecord(scheduler.name(), scheduler.backend, scheduler.clock.now(), counters, own, cycles);
        return new Survey(snapshot, graph, blocked, open);
    }

    /** Parties that run are seen at different moments, so waits that never stood together can look like a cycle. */
    private boolean stillStands(List<Step> cycle) {
        List<Sighting> before = WaitGraph.whole(cycle).stream()
                .map(step -> Objects.requireNonNull(blocked.get(step.task().id())))
                .toList();
        Look again = Look.among(scheduler, before.stream().map(Sighting::party).toList());
        return before.stream().allMatch(seen -> again.sight(seen.party()).continues(seen));
    }

    private TaskInfo copy(Sighting seen) {
        TaskState task = seen.party().task();
        TaskState own = ownTask(seen.party());
        long id = own != null ? own.id() : idOf(seen.party());
        SharedStack stack = share(framesOf(seen.party()));
        State state = seen.state();
        if (state == State.RUNNING && task != null && !task.takesTurns() && JdkCalls.isSocketCall(stack.frames)) {
            state = State.IN_JDK_WAIT;
        }
        List<WaitInfo> described = new ArrayList<>(seen.waits().size());
        for (WaitTarget wait : seen.waits()) described.add(waits.computeIfAbsent(wait, _ -> describe(wait)));
        if (seen.lock() instanceof LockWait lock) described.add(waits.computeIfAbsent(lock, _ -> describe(lock)));
        boolean aged = seen.since().isPresent() && !scheduler.isSimulated();
        CallSites sites = task == null ? null : CallSites.of(task);
        var copy = new Records.TaskRecord(
                id,
                own != null ? own.name() : seen.party().toString(),
                state,
                task != null && task.isCancelled(),
                seen.timed(),
                aged ? CoarseClock.since(seen.since().getAsInt()) : Duration.ZERO,
                List.copyOf(described),
                stack.frames,
                stack.site(seen.waits()),
                sites == null ? null : sites.startedAt());
        if (WaitGraph.isBlocked(copy)) blocked.put(id, seen);
        return copy;
    }

    /**
     * Another scheduler's bare continuation gets no frames, since it could be resumed while its stack is being walked.
     */
    private StackTraceElement[] framesOf(Party party) {
        if (ownTask(party) instanceof TaskState task) return stackOf.framesOf(task);
        return withStacks && party.thread() instanceof Thread own ? own.getStackTrace() : StackReader.NO_FRAMES;
    }

    /** A task usually has the stack of the one before it, and comparing frames costs far less than hashing them. */
    private SharedStack share(StackTraceElement[] frames) {
        if (lastStack == null || !Arrays.equals(frames, lastFrames)) {
            lastFrames = frames;
            lastStack = stacks.computeIfAbsent(List.of(frames), SharedStack::new);
        }
        return lastStack;
    }

    private WaitInfo describe(WaitTarget wait) {
        var facts = new WaitFacts(wait);
        try {
            wait.describeTo(facts);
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

    private WaitInfo describe(LockWait wait) {
        Thread owner = wait.owner();
        open |= owner == null || isLiveOutsider(look.partyOn(owner));
        // Bare continuations hold a JDK lock in their carrier's name, so whichever holds it needs the carrier back.
        String role =
                owner instanceof Carrier carrier && carrier.running() != null ? "held on the carrier kept" : "held";
        return new Records.WaitRecord(
                primitiveIds.computeIfAbsent(Arrays.asList(wait.lock(), owner), _ -> primitiveIds.size() + 1),
                wait.lock(),
                "lock",
                wait.retaking() ? List.of("to return from a wait on it") : List.of(),
                List.of(),
                owner == null ? List.of() : List.of(describe(look.partyOn(owner), true, role, null)));
    }

    private WaitInfo.Blocker describe(WaitFacts.Blocker blocker, GuardState guard) {
        StackTraceElement since = null;
        if (blocker.holds()
                && blocker.waiter() instanceof TaskState task
                && CallSites.of(task) instanceof CallSites at) {
            since = at.heldSince(guard, task.isUnclaimed() && task.waitingOn() == guard);
        }
        Party party = Party.of(blocker.waiter());
        // A blocking call may read for hours, and must not keep the watchdog awake.
        open |= !guard.kind.equals(BlockingCall.KIND) && isLiveOutsider(party);
        return describe(party, blocker.holds(), blocker.words(), since);
    }

    private WaitInfo.Blocker describe(Party party, boolean holds, String role, @Nullable StackTraceElement since) {
        boolean ended = party.hasEnded();
        if (ownTask(party) instanceof TaskState task) {
            if (metTasks != null && metTasks.add(task)) unvisited.add(party);
            return new Records.BlockerRecord(
                    Phrases.label(task.id(), task.name()), task.id(), ended, holds, role, since);
        }
        return new Records.BlockerRecord(party.toString(), idOf(party), ended, holds, role, since);
    }

    private @Nullable TaskState ownTask(Party party) {
        return party.task() instanceof TaskState task && task.scheduler == scheduler ? task : null;
    }

    private boolean isLiveOutsider(Party party) {
        return ownTask(party) == null && !party.hasEnded();
    }

    private long idOf(Party outsider) {
        return outsiderIds.computeIfAbsent(outsider, _ -> {
            if (!outsider.hasEnded()) unvisited.add(outsider);
            return -1L - outsiderIds.size();
        });
    }
}
