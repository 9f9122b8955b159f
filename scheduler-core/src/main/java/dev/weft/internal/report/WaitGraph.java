package dev.weft.internal.report;

import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.Snapshot.Step;
import dev.weft.diagnostics.TaskInfo;
import dev.weft.diagnostics.WaitInfo;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/**
 * Who waits for whom, among the tasks whose every wait is untimed and names someone in the way. Outsiders, which are
 * threads and other schedulers' tasks, count as tasks with negative ids.
 */
public final class WaitGraph {
    // Nodes are tasks, numbered first, and waits. Edges go from a task to its waits and from a wait to its blockers,
    // so that a thousand writers behind a thousand readers make two thousand edges and not a million.
    // Every search is linear and keeps its own stack: a chain can be as long as there are tasks.
    private static final int NONE = -1;

    private final List<TaskInfo> tasks;
    private final List<WaitInfo> waits = new ArrayList<>();
    private final List<int[]> edges = new ArrayList<>();

    /** Builds the graph of a snapshot's tasks and of the outsiders that they wait for. */
    public WaitGraph(List<TaskInfo> all) {
        tasks = all.stream().filter(WaitGraph::isBlocked).toList();
        Map<Long, Integer> taskNodes = new HashMap<>();
        Map<WaitInfo, Integer> waitNodes = new IdentityHashMap<>();
        for (TaskInfo task : tasks) {
            taskNodes.put(task.id(), edges.size());
            edges.add(task.waits().stream()
                    .mapToInt(wait -> waitNodes.computeIfAbsent(wait, this::addWait))
                    .toArray());
        }
        for (WaitInfo wait : waits) {
            edges.add(wait.blockers().stream()
                    .mapToInt(blocker -> taskNodes.getOrDefault(Records.BlockerRecord.idOf(blocker), NONE))
                    .filter(node -> node != NONE)
                    .toArray());
        }
    }

    /** Returns whether a task is part of the graph. */
    public static boolean isBlocked(TaskInfo task) {
        if (task.isTimed() || task.waits().isEmpty()) return false;
        for (WaitInfo wait : task.waits()) {
            if (wait.blockers().isEmpty()) return false;
        }
        return true;
    }

    private int addWait(WaitInfo wait) {
        waits.add(wait);
        return tasks.size() + waits.size() - 1;
    }

    /** Returns, for each set of tasks that wait for each other, a shortest cycle through one of its tasks. */
    public List<List<Step>> cycles() {
        int[] component = components();
        int[] cameFrom = new int[edges.size()];
        Arrays.fill(cameFrom, NONE);
        int[] queue = new int[edges.size()];
        var searched = new BitSet();
        List<List<Step>> cycles = new ArrayList<>();
        for (int task = 0; task < tasks.size(); task++) {
            if (Phrases.isOutsider(tasks.get(task)) || searched.get(component[task])) continue;
            searched.set(component[task]);
            if (searchBackTo(task, component, cameFrom, queue)) cycles.add(steps(task, cameFrom));
        }
        return List.copyOf(cycles);
    }

    private boolean searchBackTo(int start, int[] component, int[] cameFrom, int[] queue) {
        queue[0] = start;
        for (int head = 0, tail = 1; head < tail; head++) {
            for (int next : edges.get(queue[head])) {
                if (component[next] != component[start] || cameFrom[next] != NONE) continue;
                cameFrom[next] = queue[head];
                if (next == start) return true;
                queue[tail++] = next;
            }
        }
        return false;
    }

    private List<Step> steps(int start, int[] cameFrom) {
        List<Step> backwards = new ArrayList<>();
        List<Step> outside = new ArrayList<>();
        int node = start;
        do {
            WaitInfo wait = waits.get(cameFrom[node] - tasks.size());
            node = cameFrom[cameFrom[node]];
            TaskInfo task = tasks.get(node);
            if (Phrases.isOutsider(task)) {
                outside.add(new Records.StepRecord(task, wait, List.of()));
            } else {
                backwards.add(new Records.StepRecord(task, wait, List.copyOf(outside.reversed())));
                outside.clear();
            }
        } while (node != start);
        return List.copyOf(backwards.reversed());
    }

    /** Returns a cycle with the steps of the outsiders that it passes through put back in. */
    public static List<Step> whole(List<Step> cycle) {
        List<Step> steps = new ArrayList<>(cycle.size());
        for (Step step : cycle) {
            steps.add(step);
            steps.addAll(step.through());
        }
        return steps;
    }

    /** Returns each of a snapshot's cycles {@linkplain #whole whole}. */
    static List<List<Step>> wholeCycles(Snapshot snapshot) {
        return snapshot.cycles().stream().map(WaitGraph::whole).toList();
    }

    /** Returns a snapshot's tasks, and then the outsiders that its cycles pass through. */
    static List<TaskInfo> withOutsiders(Snapshot snapshot) {
        List<TaskInfo> all = new ArrayList<>(snapshot.tasks());
        for (List<Step> cycle : snapshot.cycles()) {
            for (Step step : cycle) step.through().forEach(outside -> all.add(outside.task()));
        }
        return all;
    }

    /** Tarjan's algorithm. Returns for each node the root of its strongly connected component. */
    private int[] components() {
        int size = edges.size();
        int[] component = new int[size];
        Arrays.fill(component, NONE);
        int[] order = new int[size];
        int[] lowest = new int[size];
        int[] edgesTaken = new int[size];
        int[] path = new int[size];
        int[] unassigned = new int[size];
        int visited = 0;
        int pending = 0;
        for (int root = 0; root < size; root++) {
            if (order[root] != 0) continue;
            path[0] = root;
            for (int depth = 0; depth >= 0; ) {
                int node = path[depth];
                if (order[node] == 0) {
                    order[node] = lowest[node] = ++visited;
                    unassigned[pending++] = node;
                }
                if (edgesTaken[node] < edges.get(node).length) {
                    int next = edges.get(node)[edgesTaken[node]++];
                    if (order[next] == 0) path[++depth] = next;
                    else if (component[next] == NONE) lowest[node] = Math.min(lowest[node], order[next]);
                    continue;
                }
                while (lowest[node] == order[node] && component[node] == NONE) component[unassigned[--pending]] = node;
                if (--depth >= 0) lowest[path[depth]] = Math.min(lowest[path[depth]], lowest[node]);
            }
        }
        return component;
    }

    /** Returns the tasks with these ids, and all that wait for them directly or in a chain. */
    public List<TaskInfo> reaching(LongPredicate ids) {
        List<List<Integer>> waitedForBy = new ArrayList<>();
        for (int node = 0; node < edges.size(); node++) waitedForBy.add(new ArrayList<>(1));
        for (int node = 0; node < edges.size(); node++) {
            for (int next : edges.get(node)) waitedForBy.get(next).add(node);
        }
        var reached = new BitSet();
        List<Integer> queue = new ArrayList<>();
        for (int task = 0; task < tasks.size(); task++) {
            if (ids.test(tasks.get(task).id())) queue.add(task);
        }
        for (int head = 0; head < queue.size(); head++) {
            int node = queue.get(head);
            if (!reached.get(node)) queue.addAll(waitedForBy.get(node));
            reached.set(node);
        }
        return reached.get(0, tasks.size()).stream().mapToObj(tasks::get).toList();
    }
}
