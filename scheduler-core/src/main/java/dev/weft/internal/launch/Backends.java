package dev.weft.internal.launch;

import dev.weft.Backend;
import dev.weft.internal.engine.CarrierEngine;
import dev.weft.internal.engine.ContinuationEngine;
import dev.weft.internal.engine.VirtualEngine;

/** Every choice that depends on the backend. The switches are exhaustive, so a new backend has to answer each. */
public final class Backends {
    private Backends() {}

    /** Returns whether its tasks take turns on one carrier. */
    public static boolean takesTurns(Backend backend) {
        return switch (backend) {
            case VIRTUAL, CONTINUATION -> true;
            case THREADS -> false;
        };
    }

    /** Returns whether its tasks share one Thread, and with it their thread-locals. */
    static boolean sharesThread(Backend backend) {
        return switch (backend) {
            case CONTINUATION -> true;
            case VIRTUAL, THREADS -> false;
        };
    }

    /** Returns an engine for a backend that takes turns. Fails if this JVM cannot support it. */
    public static CarrierEngine carrierEngine(Backend backend) {
        return switch (backend) {
            case VIRTUAL -> new VirtualEngine();
            case CONTINUATION -> new ContinuationEngine();
            case THREADS -> throw new IllegalArgumentException("The threads backend has no carrier engine");
        };
    }
}
