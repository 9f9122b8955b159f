package dev.weft.internal.task;

import dev.weft.Task;

/** The public face of a task, and the way back from it. */
public final class TaskHandle extends Task {
    final TaskState state;

    TaskHandle(TaskState state) {
        this.state = state;
    }
}
