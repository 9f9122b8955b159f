package dev.weft.stress.classics;

import dev.weft.DeadlockException;
import java.util.Locale;

/** How a failure shows. */
enum Symptom {
    RACE,
    DEADLOCK,

    /** A thread's check fails, or something that it calls throws. */
    WRONG_RESULT,

    /** A limit, a leak, or an error of the kit's own. */
    OTHER;

    static Symptom of(Throwable failure) {
        if (String.valueOf(failure.getMessage()).startsWith("data race on ")) return RACE;
        if (failure instanceof DeadlockException) return DEADLOCK;
        return failure instanceof AssertionError ? WRONG_RESULT : OTHER;
    }

    /** A race may do its damage in a run before it is caught in the act. */
    boolean mayShowAs(Symptom seen) {
        return seen == this || (this == RACE && seen == WRONG_RESULT);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
