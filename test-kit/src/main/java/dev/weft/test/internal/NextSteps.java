package dev.weft.test.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The step that each task of one run is about to take. A task that waits keeps the step in which it waits. */
final class NextSteps {
    private final IntTable visitsBySite = new IntTable();
    private @Nullable Access[] accesses = new Access[8]; // by task id
    private int[] visits = new int[8];
    private int[] codes = new int[8];

    void spawned(long task, int code) {
        int id = makeRoomFor(task);
        codes[id] = code;
    }

    private int makeRoomFor(long task) {
        int id = Math.toIntExact(task);
        if (id >= accesses.length) {
            accesses = Arrays.copyOf(accesses, 2 * id);
            visits = Arrays.copyOf(visits, 2 * id);
            codes = Arrays.copyOf(codes, 2 * id);
        }
        return id;
    }

    void approaching(long task, Access next) {
        int id = makeRoomFor(task);
        accesses[id] = next;
        visits[id] = Math.clamp(visitsBySite.get(id, next.site()) + 1L, 1, Integer.MAX_VALUE);
        visitsBySite.put(id, next.site(), visits[id]);
    }

    /** Returns null for the clock, and for a task that has yet to reach its first step. */
    @Nullable
    Access of(long task) {
        return task < accesses.length ? accesses[(int) task] : null;
    }

    /** Returns a number that the task shares with those that have the same body and stand at the same site. */
    int place(long task) {
        int id = makeRoomFor(task);
        return 31 * codes[id] + (of(task) instanceof Access next ? next.site() : 0);
    }

    /** Returns how often the task has come to the site of its next step, this time included. */
    int visits(long task) {
        return task < visits.length ? visits[(int) task] : 0;
    }
}
