package dev.weft.internal.engine;

import org.jspecify.annotations.Nullable;

/** A task, as far as an engine knows it. {@link #run} is its whole life, and throws nothing. */
public interface EngineTask extends Runnable {
    /** Returns the name for its thread, or null if any will do. */
    @Nullable
    String threadName();
}
