package dev.weft.sync;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.testing.Runs;

/** Where a test's {@linkplain Actor actors} run: as tasks on a backend, or as ordinary threads with no scheduler. */
public enum Stage {
    VIRTUAL,
    CONTINUATION,
    THREADS,
    PARALLEL,
    NO_SCHEDULER;

    public void run(Body<? extends Exception> body) {
        try {
            if (this == NO_SCHEDULER) body.run();
            else Runs.run(Backend.valueOf(name()), body);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
