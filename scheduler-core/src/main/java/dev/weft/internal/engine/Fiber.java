package dev.weft.internal.engine;

import org.jspecify.annotations.Nullable;

/** The stack of one task. */
public abstract class Fiber {
    Fiber() {}

    /** Returns the task's own thread, or null if it has none. */
    public abstract @Nullable Thread thread();

    /** Lets it begin: by itself on a thread, or at its first resume on a carrier. */
    public abstract void start();

    /** Returns its frames, innermost first. A fiber without a thread must be suspended, and stay so meanwhile. */
    public abstract StackTraceElement[] stack();
}
