package dev.weft.stress.soak;

import dev.weft.chan.Chan;
import dev.weft.futex.ParkingSpot;
import dev.weft.scope.Context;
import java.lang.foreign.MemorySegment;

/**
 * Primitives that outlive the rounds, so that whatever a wait leaves behind in them piles up on the heap.
 *
 * @param idle a channel that is selected on and never used
 * @param root the parent of every worker's contexts, never cancelled
 * @param spot the futex table of {@code words}
 */
record Fixtures(Chan<Integer> idle, Context root, MemorySegment words, ParkingSpot spot) {
    static Fixtures create() {
        var words = MemorySegment.ofArray(new int[1 << 12]);
        return new Fixtures(
                Chan.<Integer>unbuffered().named("idle"),
                Context.background().withCancel(),
                words,
                ParkingSpot.over(words));
    }
}
