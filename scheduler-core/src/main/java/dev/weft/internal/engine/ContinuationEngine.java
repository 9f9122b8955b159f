package dev.weft.internal.engine;

import dev.weft.internal.jdk.Continuations;
import java.util.Objects;
import java.util.function.Function;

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
    public void start(CarrierJob job) {
        job.fiber(Continuations.create(job));
    }

    @Override
    public void resume(CarrierJob job, boolean suspended) {
        Continuations.run(Objects.requireNonNull(job.fiber()));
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
    public boolean wakeFromOutside(CarrierJob job) {
        return false;
    }

    @Override
    public void release(CarrierJob job) {}

    @Override
    public Function<CarrierJob, StackTraceElement[]> stackReader() {
        return job -> job.fiber() instanceof Object fiber ? Continuations.stackOf(fiber) : new StackTraceElement[0];
    }
}
