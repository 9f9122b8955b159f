package dev.weft.internal.engine;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A task that runs only while a carrier resumes it. It stores its engine's state, and is the executor of its own
 * virtual thread: a separate object for either would cost bytes, and a load on every switch.
 */
public interface FiberTask extends EngineTask, Executor {
    /** Returns its own thread, or null if it has none. */
    @Nullable
    Thread thread();

    /** Gives it its thread, before that starts, or null once that has ended. */
    void thread(@Nullable Thread own);

    /** Returns the engine's handle on its stack, or null if it has not started. */
    @Nullable
    Object fiber();

    /** Stores that handle. */
    void fiber(Object fiber);

    /** Returns the engine that runs it. */
    CarrierEngine engine();

    /**
     * Asks, from any thread, that it be resumed. It must not block or allocate, and asking in vain is harmless.
     *
     * @return false if nobody will resume it any more
     */
    boolean requestResume();

    /** Returns whether a simulation has made a task of the virtual thread, constructed in this task, that is starting. */
    default boolean adoptsChild(Runnable step) {
        return false;
    }

    @Override
    default void execute(Runnable runnable) {
        ((VirtualEngine) engine()).schedule(this, runnable);
    }
}
