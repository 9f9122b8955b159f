package dev.weft.internal.time;

import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Something to do at a deadline. It may still fire just after it was cleared from another thread. */
public abstract class DeadlineAction {
    long deadline;

    /** On a carrier: its slot in the heap, or -1. */
    int slot = -1;

    /** On the shared timer: its entry there. */
    volatile @Nullable Future<?> scheduled;

    /** Set when it is cleared for good. Another thread may clear it before its keeper has taken it in. */
    volatile boolean cleared;

    protected DeadlineAction(long deadline) {
        this.deadline = deadline;
    }

    public final long deadline() {
        return deadline;
    }

    /** Gives it a new deadline, while it is not set. */
    public final void moveTo(long later) {
        deadline = later;
    }

    public final void markCleared() {
        cleared = true;
    }

    public final boolean isCleared() {
        return cleared;
    }

    /** Runs on the carrier or the timer thread, outside any task. */
    protected abstract void fire();
}
