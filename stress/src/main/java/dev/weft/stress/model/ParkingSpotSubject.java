package dev.weft.stress.model;

import dev.weft.futex.ParkingSpot;
import dev.weft.futex.WaitResult;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** A ParkingSpot over a few words, with bit masks. */
final class ParkingSpotSubject extends Subject<ParkingSpotSubject.Op> {
    private static final int WORDS = 4;

    sealed interface Op {}

    record Wait(int word, int expected, int mask) implements Op {}

    record Wake(int word, int count, int mask) implements Op {}

    record Store(int word, int value) implements Op {}

    private final MemorySegment memory = MemorySegment.ofArray(new int[WORDS]);
    private final ParkingSpot real = ParkingSpot.over(memory);

    private final int[] words = new int[WORDS];

    static Arbitrary<Op> operations() {
        Arbitrary<Integer> word = Arbitraries.integers().between(0, WORDS - 1);
        Arbitrary<Integer> value = Arbitraries.of(0, 0, 0, 1);
        Arbitrary<Integer> mask = Arbitraries.of(-1, 1, 2, 3);
        Arbitrary<Integer> count = Arbitraries.of(1, 2, 0, Integer.MAX_VALUE);
        return Programs.<Op>mix()
                .with(8, Combinators.combine(word, value, mask).as(Wait::new))
                .with(3, Combinators.combine(word, count, mask).as(Wake::new))
                .with(1, Combinators.combine(word, value).as(Store::new))
                .build();
    }

    @Override
    Object perform(Op operation, Patience patience) {
        return switch (operation) {
            case Store(int word, int value) -> done(() -> memory.setAtIndex(ValueLayout.JAVA_INT, word, value));
            case Wake(int word, int count, int mask) -> real.wake(address(word), count, mask);
            case Wait(int word, int expected, int mask) -> {
                WaitResult result = patience == Patience.FOREVER
                        ? real.wait32(address(word), expected, mask)
                        : real.wait32Within(address(word), expected, mask, patience.timeout());
                yield result == WaitResult.TIMED_OUT ? GAVE_UP : result;
            }
        };
    }

    private static long address(int word) {
        return (long) word * Integer.BYTES;
    }

    @Override
    void predict(Call<Op> call) {
        switch (call.operation) {
            case Store(int word, int value) -> {
                words[word] = value;
                end(call, DONE);
            }
            case Wake(int word, int count, int mask) -> {
                List<Call<Op>> matching =
                        parkedIn(op -> op instanceof Wait wait && wait.word() == word && (wait.mask() & mask) != 0);
                matching.stream().limit(count).forEach(waiter -> end(waiter, WaitResult.WOKEN));
                end(call, Math.min(count, matching.size()));
            }
            case Wait wait -> {
                if (words[wait.word()] == wait.expected()) block(call);
                else end(call, WaitResult.MISMATCH);
            }
        }
    }
}
