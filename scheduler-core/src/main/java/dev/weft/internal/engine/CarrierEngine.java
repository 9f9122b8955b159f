package dev.weft.internal.engine;

import java.util.function.Function;

/**
 * Gives the jobs of one carrier their stacks, or fibers, and switches between them. Constructing an engine fails at once
 * if this JVM cannot support it.
 */
public abstract class CarrierEngine {
    CarrierEngine() {}

    /** On the carrier, before its first job. */
    public void prepare() {}

    /** Returns whether jobs share their carrier's Thread, so that a fiber whose job has ended may run another. */
    public abstract boolean sharesThread();

    /** On the carrier: gives a job the fiber on which it begins at its first resume. */
    public abstract void start(CarrierJob job);

    /**
     * On the carrier: runs a job until it suspends, waits in the JDK or ends. It may do nothing if that cannot run.
     *
     * @param suspended whether it is in {@link #suspend}
     */
    public abstract void resume(CarrierJob job, boolean suspended);

    /**
     * In a job: gives up the carrier. It may return without a cause, and will if the interrupt flag is set.
     *
     * @param blocker what thread dumps say that the job waits for, if it has a thread
     */
    public abstract void suspend(Object blocker);

    /** In a job: gives up the carrier until the next resume, or does nothing if a native frame pins it. */
    public abstract void stepAside();

    /**
     * Off the carrier: ends a job's {@link #suspend}, even one that pins the carrier.
     *
     * @return false if this engine cannot, and the job has to ask for a resume
     */
    public abstract boolean wakeFromOutside(CarrierJob job);

    /** Hands a started job that asked for a resume, and will not get it, to whoever else can run it. */
    public abstract void release(CarrierJob job);

    /**
     * Returns a reader of the frames of many jobs, innermost first. Each must have started. One that has no
     * thread must be off the carrier, and not be resumed meanwhile.
     */
    public abstract Function<CarrierJob, StackTraceElement[]> stackReader();
}
