package dev.weft.test;

/** A search in which no schedule failed. */
public final class Exploration {
    private final int runs;
    private final boolean exhausted;

    Exploration(int runs, boolean exhausted) {
        this.runs = runs;
        this.exhausted = exhausted;
    }

    /** Returns how many times the body ran. */
    public int runs() {
        return runs;
    }

    /** Returns whether an {@linkplain Explorer.Options#exhaustive exhaustive} search tried every one of its schedules. */
    public boolean exhausted() {
        return exhausted;
    }

    @Override
    public String toString() {
        return Words.count(runs, "schedule") + " passed" + (exhausted ? ", which are all that the bound allows" : "");
    }
}
