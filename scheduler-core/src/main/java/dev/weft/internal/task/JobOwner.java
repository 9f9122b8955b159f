package dev.weft.internal.task;

import dev.weft.spi.TaskOwner;

/** The owner of a job: a task that was submitted for its future or given to an executor, and whose failure ends no other. */
public interface JobOwner extends TaskOwner {
    /** Hears, in place of {@link #ended} and on any thread, that the scheduler has abandoned the task. */
    void abandoned(Throwable why);
}
