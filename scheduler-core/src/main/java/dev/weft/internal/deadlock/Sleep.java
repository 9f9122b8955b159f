package dev.weft.internal.deadlock;

import dev.weft.internal.calls.TaskCalls;
import dev.weft.internal.snapshot.WaitFacts;
import dev.weft.internal.snapshot.WaitTarget;
import dev.weft.internal.task.CancelRegion;
import dev.weft.internal.task.TaskState;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;

/** Whether all of a scheduler's tasks are asleep, and what could end that. It is a guess if tasks run meanwhile. */
public enum Sleep {
    /** Some task is not parked in a Weft wait. */
    AWAKE,
    /** Some wait has a time limit, or the program has said that an outsider will end it. Or there is no task. */
    WILL_END,
    /**
     * Like {@link #UNTIMED}, but a task awaits a future. That is the ordinary way to wait for an outsider, so it is a
     * deadlock only if there is none.
     */
    ON_FUTURE,

    /** Like {@link #UNTIMED}, but an outsider holds something that a task waits for. */
    BEHIND_OUTSIDER,
    /** Every task waits with no time limit, and nothing says that anyone will wake it. */
    UNTIMED;

    public static Sleep of(List<TaskState> tasks) {
        if (tasks.isEmpty()) return WILL_END;
        Sleep sleep = UNTIMED;
        Set<WaitTarget> examined = new HashSet<>();
        for (TaskState task : tasks) {
            if (!task.isParked()) return AWAKE;
            if (task.timed() || CancelRegion.hasSharedCanceller(task)) return WILL_END;
            for (WaitTarget wait : WaitTarget.of(task)) {
                if (!examined.add(wait)) continue;
                WaitFacts facts = wait.describe();
                if (facts.isShared()) return WILL_END;
                if (wait.operation() == TaskCalls.AWAIT) sleep = ON_FUTURE;
                else if (sleep == UNTIMED && facts.isHeldOutside(task.core())) sleep = BEHIND_OUTSIDER;
            }
        }
        return sleep;
    }

    /** Returns whether this is a deadlock, unless an outsider steps in. */
    public boolean isEndless() {
        return this == ON_FUTURE || isSuspect();
    }

    /** Returns whether this is worth a report even though an outsider may step in. */
    public boolean isSuspect() {
        return this == UNTIMED || this == BEHIND_OUTSIDER;
    }

    /**
     * Returns, in their order, the tasks of an {@link #UNTIMED} sleep that are in or behind a cycle of holders, or behind
     * a holder that has ended. The rest wait for something that anyone may provide, such as a channel's value, or wait
     * for a task that does.
     */
    static List<TaskState> stuckOnEachOther(List<TaskState> tasks) {
        // Edges lead from a holder to the waits that it blocks, and from a wait to its tasks, which keeps this linear.
        Map<Object, List<Object>> behind = new HashMap<>();
        Queue<Object> hopeful = new ArrayDeque<>();
        for (TaskState task : tasks) {
            for (WaitTarget wait : WaitTarget.of(task)) {
                if (!behind.containsKey(wait)) {
                    WaitFacts facts = wait.describe();
                    boolean openToAnyone = facts.blockers.isEmpty() && !facts.canNeverComplete();
                    // An outsider may have taken hold since the sleep was found to be UNTIMED.
                    if (openToAnyone || facts.isHeldOutside(task.core())) hopeful.add(wait);
                    for (WaitFacts.Blocker blocker : facts.blockers) link(behind, blocker.waiter(), wait);
                }
                link(behind, wait, task);
            }
        }
        Set<Object> reached = new HashSet<>();
        for (Object next = hopeful.poll(); next != null; next = hopeful.poll()) {
            if (reached.add(next)) hopeful.addAll(behind.getOrDefault(next, List.of()));
        }
        return tasks.stream().filter(task -> !reached.contains(task)).toList();
    }

    private static void link(Map<Object, List<Object>> behind, Object ahead, Object waiting) {
        behind.computeIfAbsent(ahead, _ -> new ArrayList<>(1)).add(waiting);
    }
}
