package dev.weft.examples.goker;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.test.ExplorationFailure;
import dev.weft.test.Explorer;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Explores kernels, every one under the same options.
 *
 * @param timelines where the failures' timelines go, or null for the test kit's usual place
 */
record Search(Backend backend, @Nullable Path timelines) {
    /** Returns the first failure that the default number of runs turns up. */
    Optional<ExplorationFailure> failureOf(Body<?> program, long seed) {
        try {
            options().seed(seed).explore(program);
            return Optional.empty();
        } catch (ExplorationFailure failure) {
            return Optional.of(failure);
        }
    }

    Explorer.Options options() {
        var options = Explorer.options().preemptive().eagerTimers().backend(backend);
        return timelines == null ? options : options.timelines(timelines);
    }
}
