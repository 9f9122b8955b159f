package dev.weft.internal.engine;

import org.jspecify.annotations.Nullable;

/** A task, as far as an engine knows it. {@link #run} is its whole life, and throws nothing. */
public interface Job extends Runnable {
    /** Returns the name for its thread, or null if any will do. */
    @Nullable
    String threadName();

    /**
     * Asks, from any thread, that its fiber be resumed. It must not block or allocate, and asking in vain is harmless.
     *
     * @return false if nobody will resume it any more
     */
    boolean requestResume();

    /** Says that a virtual thread was started from inside this job. */
    void sawVirtualThread();
}
