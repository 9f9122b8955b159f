package dev.weft.internal.launch;

import dev.weft.Backend;
import dev.weft.internal.config.Settings;
import dev.weft.internal.engine.CarrierEngine;
import dev.weft.internal.engine.ContinuationEngine;
import dev.weft.internal.engine.ThreadEngine;
import dev.weft.internal.engine.VirtualEngine;

/** Every choice that depends on the backend. The switches are exhaustive, so a new backend has to answer each. */
public final class Backends {
    private Backends() {}

    /** Returns whether its tasks take turns on one carrier. */
    public static boolean takesTurns(Backend backend) {
        return switch (backend) {
            case VIRTUAL, CONTINUATION -> true;
            case THREADS, PARALLEL -> false;
        };
    }

    /** Returns whether its tasks share one Thread, and with it their thread-locals. */
    static boolean sharesThread(Backend backend) {
        return switch (backend) {
            case CONTINUATION -> true;
            case VIRTUAL, THREADS, PARALLEL -> false;
        };
    }

    /** Returns an engine for a backend that takes turns. Fails if this JVM cannot support it. */
    public static CarrierEngine carrierEngine(Backend backend) {
        return switch (backend) {
            case VIRTUAL -> new VirtualEngine();
            case CONTINUATION -> new ContinuationEngine();
            case THREADS, PARALLEL -> throw new IllegalArgumentException(backend + " has no carrier engine");
        };
    }

    /** Returns an engine for a backend whose tasks run by themselves. */
    static ThreadEngine threadEngine(Backend backend, Settings settings, ThreadGroup group) {
        return switch (backend) {
            case THREADS -> ThreadEngine.threads(group, settings.threadFactory(), settings.stackSize());
            case PARALLEL -> ThreadEngine.parallel(group);
            case VIRTUAL, CONTINUATION -> throw new IllegalArgumentException(backend + " has no thread engine");
        };
    }
}
