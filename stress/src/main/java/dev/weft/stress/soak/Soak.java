package dev.weft.stress.soak;

import java.time.Duration;
import java.util.SplittableRandom;

/** Plays random rounds for a given time. The seed fixes each round's cast and choices, but not the threads' timing. */
public final class Soak {
    private static final int ROUNDS_PER_HEAP_SAMPLE = 16;
    private static final Duration REPORT_EVERY = Duration.ofSeconds(30);

    private Soak() {}

    /** Takes the seed, the length in seconds, and the seconds after which a round that does not end is a hang. */
    public static void main(String[] args) {
        try {
            run(Long.parseLong(args[0]), seconds(args[1]), seconds(args[2]));
        } catch (AssertionError failure) {
            failure.printStackTrace();
            // A hung round leaves threads behind.
            Runtime.getRuntime().halt(1);
        }
    }

    private static Duration seconds(String text) {
        return Duration.ofSeconds(Long.parseLong(text));
    }

    @SuppressWarnings("ReachabilityFenceUsage") // The fixtures count only in the heap samples of a soak that goes on.
    private static void run(long seed, Duration length, Duration patience) {
        LogEar.install();
        var seeds = new SplittableRandom(seed);
        var fixtures = Fixtures.create();
        var total = new Tally();
        var heap = new HeapWatch();
        long start = System.nanoTime();
        Duration elapsed = Duration.ZERO;
        Duration nextReport = REPORT_EVERY;
        for (long number = 1; elapsed.compareTo(length) < 0; number++) {
            total.addAll(play(new Round(seeds.nextLong(), patience), number, fixtures));
            elapsed = Duration.ofNanos(System.nanoTime() - start);
            if (number % ROUNDS_PER_HEAP_SAMPLE == 0) heap.sample();
            if (elapsed.compareTo(nextReport) >= 0 && elapsed.compareTo(length) < 0) {
                IO.println(elapsed.toSeconds() + " s: " + total);
                nextReport = nextReport.plus(REPORT_EVERY);
            }
        }
        IO.println(elapsed.toSeconds() + " s: " + total);
        IO.println("Every value, permit and cleanup is accounted for, and " + heap + ".");
    }

    private static Tally play(Round round, long number, Fixtures fixtures) {
        try {
            return round.play(fixtures);
        } catch (AssertionError | RuntimeException failure) {
            System.err.println("Round " + number + " failed: " + round);
            throw failure instanceof AssertionError wrong ? wrong : new AssertionError(failure);
        }
    }
}
