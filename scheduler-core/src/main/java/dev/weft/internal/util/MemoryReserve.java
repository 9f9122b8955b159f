package dev.weft.internal.util;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Memory that is held back so that a run which fills the heap can still begin to unwind. One for the whole JVM. */
public final class MemoryReserve {
    private static final int BYTES = 1 << 20;

    private static volatile byte @Nullable [] reserve;

    private MemoryReserve() {}

    public static void replenish() {
        if (reserve != null) return;
        reserve = new byte[BYTES];
        // The watchdog may be first to need this class, through the JDK's concurrent maps. If the heap were full then,
        // its initializer would fail, and every pool and virtual thread of the JVM with it.
        var _ = ThreadLocalRandom.current();
    }

    /** Call it before anything that allocates. */
    public static void releaseAfter(@Nullable Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) reserve = null;
    }
}
