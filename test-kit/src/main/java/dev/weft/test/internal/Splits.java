package dev.weft.test.internal;

import java.util.random.RandomGenerator;

/** Picks where a sampled run splits its reads. */
final class Splits {
    // Each run has a rate of its own, since one bug needs a single split among whole reads and another a trickle.
    private static final int[] ONE_READ_IN = {1, 2, 8, 64};

    private final RandomGenerator random;
    private final int oneReadIn;

    Splits(RandomGenerator random) {
        this.random = random;
        this.oneReadIn = ONE_READ_IN[random.nextInt(ONE_READ_IN.length)];
    }

    /** Returns 0 to leave a read whole, or how many bytes it gets. Headers and trailers lie near the two ends. */
    int pick(int bytes) {
        if (random.nextInt(oneReadIn) != 0) return 0;
        int nearAnEnd = Math.clamp((long) Math.pow(bytes, random.nextDouble()), 1, bytes - 1);
        return switch (random.nextInt(3)) {
            case 0 -> nearAnEnd;
            case 1 -> bytes - nearAnEnd;
            default -> random.nextInt(1, bytes);
        };
    }
}
