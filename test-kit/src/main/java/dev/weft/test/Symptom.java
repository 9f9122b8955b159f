package dev.weft.test;

import dev.weft.internal.sim.Simulator.Ending;
import dev.weft.internal.sim.Simulator.Trouble;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What two runs share if they fail in the same way. Messages do not count, since they hold values that a schedule changes. */
final class Symptom {
    private static final List<String> ASSERTION_LIBRARIES = List.of(
            "org.junit.", "org.opentest4j.", "org.assertj.", "org.hamcrest.", "org.testng.", "com.google.common.");
    private static final int DEEPEST_CAUSE = 10;

    private final Ending ending;

    /** Takes a run that failed. */
    Symptom(Ending ending) {
        this.ending = ending;
    }

    boolean isShownBy(Ending other) {
        if (other.failure() == null || other.trouble() != ending.trouble()) return false;
        if (ending.trouble() != null) return other.bodyEnded() == ending.bodyEnded();
        Throwable mine = rootOf(Objects.requireNonNull(ending.failure()));
        Throwable theirs = rootOf(other.failure());
        if (mine.getClass() != theirs.getClass()) return false;
        // Compiled code leaves the stack out of an exception that the JVM throws often.
        if (mine.getStackTrace().length == 0 || theirs.getStackTrace().length == 0) return true;
        return siteOf(mine).equals(siteOf(theirs));
    }

    /** Returns whether a rerun of the same schedule failed an assertion in the same words, but for hash codes. */
    boolean isWordedAsIn(Ending rerun) {
        return !(ending.failure() instanceof AssertionError mine)
                || wordsOf(mine).equals(wordsOf(Objects.requireNonNull(rerun.failure())));
    }

    private static String wordsOf(Throwable failure) {
        return FailureReport.describe(failure).replaceAll("(@|#|0x|hashCode: )[0-9a-f]+", "");
    }

    /** Returns whether each run that shows it takes as long as a limit allows. */
    boolean isLimit() {
        return ending.trouble() == Trouble.STEP_LIMIT || ending.trouble() == Trouble.TIME_LIMIT;
    }

    /** Returns " at" and the user's line that threw or asserted, or nothing. */
    static String siteOf(Throwable failure) {
        return Words.at(Arrays.stream(failure.getStackTrace())
                .filter(frame -> ASSERTION_LIBRARIES.stream().noneMatch(frame.getClassName()::startsWith))
                .toArray(StackTraceElement[]::new));
    }

    private static Throwable rootOf(Throwable failure) {
        Throwable root = failure;
        for (int depth = 0; depth < DEEPEST_CAUSE; depth++) {
            @Nullable Throwable cause = root.getCause();
            if (cause == null) break;
            root = cause;
        }
        return root;
    }
}
