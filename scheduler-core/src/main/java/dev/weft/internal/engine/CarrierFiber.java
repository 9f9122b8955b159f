package dev.weft.internal.engine;

/** A fiber that runs only while a carrier resumes it. */
public abstract class CarrierFiber extends Fiber {
    CarrierFiber() {}

    /**
     * On the carrier: runs the fiber until it suspends, waits in the JDK or ends. It may do nothing if it cannot run.
     *
     * @param suspended whether it is in {@link #suspend}
     */
    public abstract void resume(boolean suspended);

    /** In the fiber: gives up the carrier. It may return without a cause, and will if the interrupt flag is set. */
    public abstract void suspend();

    /** In the fiber: gives up the carrier until the next resume, or does nothing if a native frame pins it. */
    public abstract void stepAside();

    /**
     * Off the carrier: ends a {@link #suspend}, even one that pins the carrier.
     *
     * @return false if this fiber cannot, and its job has to ask for a resume
     */
    public abstract boolean wakeFromOutside();

    /** Hands a fiber that asked for a resume, and will not get it, to whoever else can run it. */
    public abstract void release();
}
