package dev.weft.internal.runtime;

import dev.weft.DeadlockException;
import java.util.List;

/** Describes a scheduler's tasks for people. */
final class Reports {
    private static final int MOST_TASKS = 20;

    private Reports() {}

    static DeadlockException deadlock(SchedulerCore scheduler, List<TaskState> tasks) {
        return Handles.get().newDeadlock("all tasks are asleep - deadlock! in " + scheduler + list(tasks));
    }

    static String list(List<TaskState> tasks) {
        var text = new StringBuilder();
        for (TaskState task : tasks.subList(0, Math.min(tasks.size(), MOST_TASKS))) {
            text.append("\n  ").append(task);
            for (Wait wait : Wait.of(task)) {
                text.append(", in ").append(Waiter.describe(wait.operation(), wait.guard()));
            }
        }
        if (tasks.size() > MOST_TASKS)
            text.append("\n  and ").append(tasks.size() - MOST_TASKS).append(" more");
        return text.toString();
    }
}
