package dev.weft.test;

import java.util.List;

/** A search in which no schedule failed. */
public final class Exploration {
    private final int runs;
    private final boolean exhausted;
    private final List<String> escapes;

    Exploration(int runs, boolean exhausted, List<String> escapes) {
        this.runs = runs;
        this.exhausted = exhausted && escapes.isEmpty();
        this.escapes = escapes;
    }

    /** Returns how many times the body ran. */
    public int runs() {
        return runs;
    }

    /**
     * Returns whether an {@linkplain Explorer.Options#exhaustive exhaustive} search tried every one of its schedules.
     * It is false if something escaped the search, such as a real thread, which {@link #toString} then names.
     */
    public boolean exhausted() {
        return exhausted;
    }

    @Override
    public String toString() {
        return Words.count(runs, "schedule") + " passed" + (exhausted ? ", which are all that the bound allows" : "")
                + (escapes.isEmpty() ? "" : ", but" + tell(escapes));
    }

    /** Returns the end of a sentence, and a line for each escape. */
    static String tell(List<String> escapes) {
        return " this escaped the search:\n      " + String.join("\n      ", escapes);
    }
}
