package dev.weft.internal.engine;

import dev.weft.internal.jdk.ThreadListing;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives the tasks of one carrier their stacks, or fibers, and switches between them. Constructing an engine fails at
 * once if this JVM cannot support it.
 */
public abstract class CarrierEngine {
    CarrierEngine() {}

    /** On the carrier, before its first task. */
    public void prepare() {}

    /** Returns whether tasks share their carrier's Thread, so that a fiber whose task has ended may run another. */
    public abstract boolean sharesThread();

    /**
     * On the carrier: gives a task the fiber on which it begins at its first resume.
     *
     * @param listing starts the task's thread, if it gets one. Null leaves that to the JDK
     */
    public abstract void start(FiberTask task, @Nullable ThreadListing listing);

    /**
     * On the carrier: runs a task until it suspends, waits in the JDK or ends. It may do nothing if that cannot run.
     *
     * @param suspended whether it is in {@link #suspend}
     */
    public abstract void resume(FiberTask task, boolean suspended);

    /**
     * In a task: gives up the carrier. It may return for no reason, and does so at once if the interrupt flag is set.
     *
     * @param blocker what thread dumps say that the task waits for, if it has a thread
     */
    public abstract void suspend(Object blocker);

    /** In a task: gives up the carrier until the next resume, or does nothing if a native frame pins it. */
    public abstract void stepAside();

    /**
     * Off the carrier: ends a task's {@link #suspend}, even one that pins the carrier.
     *
     * @return false if this engine cannot, and the task has to ask for a resume
     */
    public abstract boolean wakeFromOutside(FiberTask task);

    /** On the carrier, after a task's last turn: lets go of its stack. */
    public void forget(FiberTask task) {}

    /** Hands a started task that asked for a resume, and will not get it, to whoever else can run it. */
    public abstract void release(FiberTask task);

    /**
     * Returns a reader of the frames of many tasks, innermost first. Each must have started. One that has no
     * thread must be off the carrier, and not be resumed meanwhile.
     */
    public abstract Function<FiberTask, StackTraceElement[]> stackReader();
}
