package dev.weft.internal.engine;

import dev.weft.internal.jdk.Continuations;
import org.jspecify.annotations.Nullable;

/** Runs each task as a bare continuation on the carrier: the cheapest switch, and one Thread for all tasks. */
public final class ContinuationEngine implements Engine<CarrierFiber> {
    /** Fails if the JVM lacks the flag or the expected internals. */
    public ContinuationEngine() {
        Continuations.require();
    }

    @Override
    public CarrierFiber newFiber(Job job) {
        return new ContinuationFiber(job);
    }

    @Override
    public boolean sharesThread() {
        return true;
    }

    private static final class ContinuationFiber extends CarrierFiber {
        private final Object continuation;
        private boolean interrupted; // the carrier's interrupt flag, while this fiber is away from it

        ContinuationFiber(Job job) {
            continuation = Continuations.create(job);
        }

        @Override
        public @Nullable Thread thread() {
            return null;
        }

        @Override
        public void start() {}

        @Override
        public void resume(boolean suspended) {
            if (interrupted) Thread.currentThread().interrupt();
            Continuations.run(continuation);
            interrupted = Thread.interrupted();
        }

        @Override
        public void suspend() {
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
        public boolean wakeFromOutside() {
            return false;
        }

        @Override
        public void release() {}

        @Override
        public StackTraceElement[] stack() {
            return Continuations.stackOf(continuation);
        }
    }
}
