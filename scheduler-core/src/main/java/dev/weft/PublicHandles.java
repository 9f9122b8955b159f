package dev.weft;

import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.runtime.Handles;
import dev.weft.internal.runtime.SchedulerCore;
import dev.weft.internal.runtime.TaskState;

/** The runtime's way to this package's constructors. */
final class PublicHandles extends Handles {
    @Override
    protected Task newTask(TaskState state) {
        return new Task(state);
    }

    @Override
    protected TaskState stateOf(Task task) {
        return task.state;
    }

    @Override
    protected Scheduler newScheduler(SchedulerCore core) {
        return new Scheduler(core);
    }

    @Override
    protected DeadlockException newDeadlock(String report, Snapshot snapshot) {
        return new DeadlockException(report, snapshot);
    }

    @Override
    protected TaskFailedException newTaskFailure(String taskName, String message, Throwable cause) {
        return new TaskFailedException(taskName, message, cause);
    }
}
