package dev.weft.internal.engine;

import dev.weft.internal.jdk.Continuations;
import dev.weft.internal.jdk.ThreadListing;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs each task as a bare continuation on the carrier: the cheapest switch, and one Thread for all tasks. */
public final class ContinuationEngine extends CarrierEngine {
    /** Fails if the JVM lacks the flag or the expected internals. */
    public ContinuationEngine() {
        Continuations.require();
    }

    @Override
    public boolean sharesThread() {
        return true;
    }

    @Override
    public void start(FiberTask task, @Nullable ThreadListing listing) {
        task.fiber(Continuations.create(task));
    }

    @Override
    public void resume(FiberTask task, boolean suspended) {
        Continuations.run(Objects.requireNonNull(task.fiber()));
    }

    @Override
    public void suspend(Object blocker) {
        try {
            Continuations.suspend();
        } catch (IllegalStateException pinned) {
            throw new IllegalStateException(
                    "A task cannot wait inside a class initializer or a call from native code on the continuation"
                            + " backend. Move the wait out of it.",
                    pinned);
        }
    }

    @Override
    public void stepAside() {
        try {
            Continuations.suspend();
        } catch (IllegalStateException _) {
            // Pinned: the others get their turn at a later switch point.
        }
    }

    @Override
    public boolean wakeFromOutside(FiberTask task) {
        return false;
    }

    @Override
    public void release(FiberTask task) {}

    @Override
    public Function<FiberTask, StackTraceElement[]> stackReader() {
        return task -> task.fiber() instanceof Object fiber ? Continuations.stackOf(fiber) : new StackTraceElement[0];
    }
}
