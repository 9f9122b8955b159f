package dev.weft.stress.soak;

import dev.weft.stress.soak.Tally.Event;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps its own count of what a lock or semaphore has let in. */
final class Occupancy {
    private final long room;
    private final AtomicLong inside = new AtomicLong();

    Occupancy(long room) {
        this.room = room;
    }

    /** Stays inside for a moment. May switch, and so throw for a cancellation. */
    void visit(Worker worker, long permits) {
        try {
            Exercise.check(inside.addAndGet(permits) <= room, "more holders were let in than there is room for");
            worker.tally.add(Event.PERMITS, permits);
            worker.dawdle();
        } finally {
            inside.addAndGet(-permits);
        }
    }
}
