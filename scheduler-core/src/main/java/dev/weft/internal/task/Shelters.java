package dev.weft.internal.task;

import dev.weft.internal.util.TinyLock;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** Keeps a shutdown from the tasks that were spawned under {@code uncancellable}, and their descendants, until it ends. */
final class Shelters {
    // Invariant: under the lock, a live task is in exactly the shelter that its shelteredBy names.
    // A block that ends clears shelteredBy and then reads the phase; a shutdown sets the phase and then reads
    // shelteredBy. So at least one of them cancels the task.

    /** The tasks that one task's outermost {@code uncancellable} block spares. */
    static final class Shelter {
        private final SequencedSet<TaskState> tasks = new LinkedHashSet<>();
        private ColdState owner;

        private Shelter(ColdState owner) {
            this.owner = owner;
        }
    }

    private final TinyLock lock = Waiter.newLock();
    private final Lifecycle lifecycle;

    Shelters(Lifecycle lifecycle) {
        this.lifecycle = lifecycle;
    }

    /** In the spawner, before a shutdown can see the new task. */
    void admit(TaskState task, ColdState spawner) {
        boolean shielded = spawner.cancellation.isShielded();
        if (!shielded && spawner.shelteredBy == null) return;
        if (shielded && spawner.ownShelter == null) spawner.ownShelter = new Shelter(spawner);
        lock.lock();
        try {
            move(task, shielded ? spawner.ownShelter : spawner.shelteredBy);
        } finally {
            lock.unlock();
        }
    }

    /**
     * In a task that has left its outermost block: moves the tasks that the block spared to the task's own shelter, if
     * it is in one. Otherwise a shutdown may cancel them from now on.
     */
    void close(ColdState owner) {
        if (owner.ownShelter == null) return;
        List<TaskState> released;
        lock.lock();
        try {
            Shelter ended = Objects.requireNonNull(owner.ownShelter);
            owner.ownShelter = null;
            if (owner.shelteredBy instanceof Shelter outer) {
                merge(ended, outer);
                return;
            }
            released = List.copyOf(ended.tasks);
            for (TaskState task : released) move(task, null);
        } finally {
            lock.unlock();
        }
        if (lifecycle.isStopping()) {
            lifecycle.finishCancelling();
            CancelBatch.run(() -> released.forEach(TaskState::cancelForShutdown));
        }
    }

    /** Under the lock. The smaller set moves, or the tasks of deeply nested blocks would move once for each block. */
    private static void merge(Shelter ended, Shelter outer) {
        if (ended.tasks.size() <= outer.tasks.size()) {
            for (TaskState task : List.copyOf(ended.tasks)) move(task, outer);
            return;
        }
        for (TaskState task : outer.tasks.reversed()) {
            ended.tasks.addFirst(task);
            task.cold().shelteredBy = ended;
        }
        ended.owner = outer.owner;
        outer.owner.ownShelter = ended;
    }

    /** In a task that is ending. */
    void forget(TaskState task) {
        lock.lock();
        try {
            move(task, null);
        } finally {
            lock.unlock();
        }
    }

    private static void move(TaskState task, @Nullable Shelter to) {
        if (task.cold().shelteredBy instanceof Shelter from) from.tasks.remove(task);
        if (to != null) to.tasks.add(task);
        task.cold().shelteredBy = to;
    }
}
