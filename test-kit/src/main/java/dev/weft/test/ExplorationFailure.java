package dev.weft.test;

/**
 * A schedule under which the body failed. The message tells the schedule and how to replay it, and {@link #getCause} is
 * the failure itself.
 */
public final class ExplorationFailure extends AssertionError {
    private static final long serialVersionUID = 1;

    private final long seed;
    private final int run;
    private final String replayToken;

    ExplorationFailure(String message, Throwable cause, long seed, int run, String replayToken) {
        super(message, cause);
        this.seed = seed;
        this.run = run;
        this.replayToken = replayToken;
    }

    /** Returns the seed of the search that found it. */
    public long seed() {
        return seed;
    }

    /** Returns which run of that search failed, counting from 1. */
    public int run() {
        return run;
    }

    /** Returns what {@link Explorer.Options#replay} and {@code -Dweft.replay} take to repeat the failure. */
    public String replayToken() {
        return replayToken;
    }
}
