package dev.weft.cleanup;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;

/** Where a test's code runs. */
enum Place {
    VIRTUAL,
    CONTINUATION,
    THREADS,
    PARALLEL,
    VIRTUAL_THREADS_FROM_A_FACTORY,
    ORDINARY_THREAD;

    void run(Body<?> body) throws Exception {
        Scheduler.Builder builder = Scheduler.builder();
        switch (this) {
            case VIRTUAL, CONTINUATION, THREADS, PARALLEL ->
                builder.backend(Backend.valueOf(name())).run(body);
            case VIRTUAL_THREADS_FROM_A_FACTORY ->
                builder.threadFactory(Thread.ofVirtual().factory()).run(body);
            case ORDINARY_THREAD -> body.run();
        }
    }
}
