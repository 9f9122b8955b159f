package dev.weft.races;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.test.ExplorationFailure;
import dev.weft.test.Explorer;
import java.util.ArrayList;

/** What the tests of {@code races()} share. */
final class Racing {
    private Racing() {}

    static Explorer.Options options() {
        return Explorer.options().races();
    }

    /** Runs the bodies as the tasks "a", "b" and so on, and waits for them. */
    static void together(Body<?>... bodies) {
        var tasks = new ArrayList<Task>();
        for (Body<?> body : bodies) tasks.add(Weft.go(Character.toString('a' + tasks.size()), body));
        for (Task task : tasks) task.join();
    }

    static void twice(Body<?> body) {
        together(body, body);
    }

    static ExplorationFailure failure(Body<?> body) {
        return failure(options(), body);
    }

    static ExplorationFailure failure(Explorer.Options options, Body<?> body) {
        return assertThrows(ExplorationFailure.class, () -> options.explore(body));
    }

    static void passes(Body<?> body) {
        passes(options(), body);
    }

    /** Also checks that nothing escaped the search. */
    static void passes(Explorer.Options options, Body<?> body) {
        assertThat(options.runs(200).explore(body)).hasToString("200 schedules passed");
    }

    /** Returns the number of the caller's line. */
    static int line() {
        return new Throwable().getStackTrace()[1].getLineNumber();
    }
}
