package dev.weft.contract;

import static dev.weft.testing.Handshakes.awaitJudged;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** What the tests of the deadlock verdict share. */
final class Verdicts {
    private Verdicts() {}

    static void assertDeadlocks(Backend backend, Body<?> program) {
        // If another test has leaked a thread, this fails with that thread's name, where it would otherwise hang.
        var scheduler = Scheduler.builder().backend(backend).failOnSuspicion().suspicionThreshold(ofSeconds(10));
        assertThatThrownBy(() -> scheduler.run(program))
                .isInstanceOf(DeadlockException.class)
                .hasMessageStartingWith("all tasks are asleep - deadlock!")
                .hasNoSuppressedExceptions();
    }

    /** Returns a job for an outsider that sends 1 to the calling task, after any wrong verdict would have come. */
    static Runnable lateSend(Chan<Integer> chan) {
        return once(Task.current(), () -> chan.send(1));
    }

    static Runnable once(Task parked, Runnable action) {
        return () -> {
            awaitJudged(parked);
            action.run();
        };
    }

    /** A pool's thread that is older than the runs it is used in. While it lives, they get no verdict. */
    static final class OlderThread implements AutoCloseable {
        private final ExecutorService pool = Executors.newSingleThreadExecutor();

        OlderThread() {
            pool.execute(() -> {});
        }

        void run(Runnable job) {
            pool.execute(job);
        }

        @Override
        public void close() {
            pool.shutdownNow();
            pool.close();
        }
    }
}
