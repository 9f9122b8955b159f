package dev.weft.sync;

import dev.weft.spi.SchedulerWaiter;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Who holds a lock. Written by whoever has the lock, without an atomic instruction, and read by anyone. */
final class Holder {
    // The last holder stays after its release: storing a reference into an old object costs a fence in the collector's
    // write barrier, and the next holder is usually the same one.
    private @Nullable SchedulerWaiter last;
    private boolean present;

    /** Call after taking the lock. */
    void set(SchedulerWaiter holder) {
        if (last != holder) last = holder;
        VarHandle.releaseFence();
        present = true;
    }

    /** Call before releasing the lock. */
    void clear() {
        present = false;
    }

    /** Returns the holder, or null if there is none or it has only just taken the lock. Never an earlier holder. */
    @Nullable
    SchedulerWaiter get() {
        if (!present) return null;
        VarHandle.acquireFence();
        return last;
    }
}
