package dev.weft.internal.util;

import org.jspecify.annotations.Nullable;

/** Memory that is held back so that a run which fills the heap can still begin to unwind. One for the whole JVM. */
public final class MemoryReserve {
    private static final int BYTES = 1 << 20;

    private static volatile byte @Nullable [] reserve;

    private MemoryReserve() {}

    public static void replenish() {
        if (reserve == null) reserve = new byte[BYTES];
    }

    /** Call it before anything that allocates. */
    public static void releaseAfter(@Nullable Throwable thrown) {
        if (thrown instanceof OutOfMemoryError) reserve = null;
    }
}
