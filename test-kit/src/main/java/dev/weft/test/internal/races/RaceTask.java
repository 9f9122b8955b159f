package dev.weft.test.internal.races;

import dev.weft.Task;
import dev.weft.spi.SchedulerWaiter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a run knows of one task. */
final class RaceTask {
    private static final int REMEMBERED_LOADS = 8;

    final Task handle;
    final SchedulerWaiter waiter = SchedulerWaiter.current();
    final int id;

    /** The monitors that it has entered in rewritten code, the innermost last. */
    final List<Mirror> held = new ArrayList<>(0);

    /** How many stretches it is inside in which it must not switch. */
    int muted;

    /** From an {@code Object.wait} to its next probe. It is not known which monitor it gave up, so none counts. */
    boolean inObjectWait;

    /** The monitor before which it was last offered a switch, until it has entered it. */
    @Nullable
    Mirror approached;

    /** Whether it has entered a synchronized method with no switch before, because a proxy or a library called it. */
    boolean owesSwitch;

    /** The access before which it is paused. */
    @Nullable
    Touch pending;

    private final @Nullable Object[] loaded = new Object[REMEMBERED_LOADS];
    private final @Nullable Variable[] loadedFrom = new Variable[REMEMBERED_LOADS];
    private int loads;
    private @Nullable Site lastOnStampedLock;

    /** In the task. */
    RaceTask(Task handle) {
        this.handle = handle;
        this.id = Math.toIntExact(handle.id());
    }

    void calledStampedLock(Site site) {
        lastOnStampedLock = site;
    }

    /** Returns whether a read here may see a writer at work, because the task will validate its stamp afterwards. */
    boolean readsOptimistically(Site site) {
        if (!(lastOnStampedLock instanceof Site last)) return false;
        // A method may validate, read on, and validate again.
        String call = last.member.name();
        return call.endsWith("OptimisticRead") || (call.equals("validate") && site.isInMethodOf(last));
    }

    /** Remembers which field an array or a collection came from, so that a race inside it can have a name. */
    void loaded(Object value, Variable from) {
        if (sourceOf(value) != null) return;
        loaded[loads] = value;
        loadedFrom[loads] = from;
        loads = (loads + 1) % REMEMBERED_LOADS;
    }

    @Nullable
    Variable sourceOf(Object value) {
        for (int i = 0; i < REMEMBERED_LOADS; i++) {
            if (loaded[i] == value) return loadedFrom[i];
        }
        return null;
    }
}
