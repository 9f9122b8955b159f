package dev.weft.internal.task;

import dev.weft.internal.util.Fields;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state that few waiters ever need, kept apart so that a parked task stays small. */
public final class ColdState {
    // The plain fields belong to the waiter itself.
    // Invariant: inside a no-switch section the budget is stored complemented. It is negative then, which sends
    // every switch point to the slow checkpoint at no cost to the fast one.
    private static final VarHandle WATCHED =
            Fields.handle(MethodHandles.lookup(), "watchedByInterrupter", boolean.class);
    private static final List<Guard> NONE = Collections.emptyList();

    public final Cancellation cancellation;

    /** Hears of the task's checkpoints while its PROBED bit is set. */
    volatile Waiter.@Nullable CheckpointProbe probe;

    /** The cancellations that this waiter is in the middle of making. */
    @Nullable
    CancelBatch cancelBatch;

    /** What keeps a shutdown from this task; written under the lock of {@link Shelters}. */
    volatile Shelters.@Nullable Shelter shelteredBy;

    /**
     * The shelter of the tasks that it spawns in its present {@code uncancellable} block. Another task may put a larger
     * one in its place, under the lock of {@link Shelters}.
     */
    Shelters.@Nullable Shelter ownShelter;

    /** Whether its scheduler's shutdown was the first to cancel this task. */
    volatile boolean cancelledByShutdown;

    volatile boolean watchedByInterrupter;

    private final Waiter waiter;

    // Each list is made at its first use, since a shutdown gives every task a cold state.
    private List<Guard> innerSections = NONE;
    private List<Guard> skippedReleases = NONE;

    private boolean inSection;

    // It stays after the section ends: entering the same one again then stores no reference, and pays no write barrier.
    private @Nullable Guard outermostSection;

    ColdState(Waiter waiter) {
        this.waiter = waiter;
        this.cancellation = new Cancellation(waiter);
    }

    /** Returns false if the {@link Interrupter} is watching this waiter already. */
    boolean beginWatch() {
        return WATCHED.compareAndSet(this, false, true);
    }

    void skipNextRelease(Guard lock) {
        if (skippedReleases == NONE) skippedReleases = new ArrayList<>();
        skippedReleases.add(lock);
    }

    boolean skipsRelease(Guard lock) {
        return !skippedReleases.isEmpty() && skippedReleases.remove(lock);
    }

    public boolean forbidsSwitching() {
        return inSection;
    }

    void forbidSwitching(Guard section) {
        if (inSection) {
            if (innerSections == NONE) innerSections = new ArrayList<>();
            innerSections.add(section);
            return;
        }
        if (outermostSection != section) outermostSection = section;
        inSection = true;
        waiter.budget = (short) ~waiter.budget;
    }

    void allowSwitching(Guard section) {
        if (inSection && outermostSection == section && innerSections.isEmpty()) {
            inSection = false;
            waiter.budget = (short) ~waiter.budget;
        } else {
            leaveOneOfSeveral(section);
        }
    }

    private void leaveOneOfSeveral(Guard section) {
        int index = innerSections.lastIndexOf(section);
        if (index >= 0) innerSections.remove(index);
        else if (inSection && outermostSection == section) outermostSection = innerSections.removeFirst();
        else throw new IllegalStateException(waiter + " is not inside " + section + ": leave it once per entry");
    }

    IllegalStateException switchRefused(Operation operation, @Nullable Guard guard) {
        Guard innermost = innerSections.isEmpty() ? outermostSection : innerSections.getLast();
        return new IllegalStateException(waiter + " called " + Waiter.describe(operation, guard) + " inside "
                + innermost + ", where nothing may switch tasks. Move the call out, or use a Mutex.");
    }
}
