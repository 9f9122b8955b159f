package dev.weft.internal.engine;

import dev.weft.internal.util.OwnThread;

/** The platform thread of one job, which finds itself here faster than through a thread-local. */
public final class JobThread extends OwnThread {
    /** What this thread runs. */
    public final Job job;

    JobThread(ThreadGroup group, long stackSize, Job job) {
        super(group, String.valueOf(job.threadName()), stackSize, job);
        this.job = job;
    }
}
