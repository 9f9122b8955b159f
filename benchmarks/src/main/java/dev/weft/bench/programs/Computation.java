package dev.weft.bench.programs;

import java.util.stream.IntStream;

/**
 * A job of the {@code pool} workload, which takes about 20 microseconds. Each step needs the result of the last, so no
 * compiler can shorten it, and Go's copy costs the same.
 */
final class Computation {
    static final int NO_MORE = -1;
    private static final int STEPS = 10_000;
    private static final long[] ANSWERS = IntStream.rangeClosed(0, Programs.TOKEN_MASK)
            .mapToLong(Computation::compute)
            .toArray();

    private Computation() {}

    static boolean comesOutRight(int job) {
        return compute(job) == ANSWERS[job];
    }

    private static long compute(int job) {
        long x = job + 1L;
        for (int step = 0; step < STEPS; step++) {
            x ^= x << 13;
            x ^= x >>> 7;
            x ^= x << 17;
        }
        return x;
    }
}
