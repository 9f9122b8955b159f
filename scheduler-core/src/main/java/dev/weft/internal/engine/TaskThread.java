package dev.weft.internal.engine;

import dev.weft.internal.util.OwnThread;

/** The platform thread of one task, which finds itself here faster than through a thread-local. */
public final class TaskThread extends OwnThread {
    /** What this thread runs. */
    public final EngineTask task;

    TaskThread(ThreadGroup group, long stackSize, EngineTask task) {
        super(group, String.valueOf(task.threadName()), stackSize, task);
        this.task = task;
    }
}
