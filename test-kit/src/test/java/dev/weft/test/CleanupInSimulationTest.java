package dev.weft.test;

import static dev.weft.Weft.abandonable;
import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.newExecutor;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Signal;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.testing.OnCarrierBackends;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.Future;

/** The forms of a blocking call, and executors, under virtual time and explored schedules. */
class CleanupInSimulationTest {
    private static void explore(Backend backend, Body<?> body) {
        Exploration search =
                Explorer.options().backend(backend).preemptive().exhaustive(2).explore(body);
        assertThat(search.exhausted()).isTrue();
    }

    private static Duration timeUntilADeadlineEnds(Body<RuntimeException> call) {
        long start = Weft.nanoTime();
        try (var request = Context.background().withTimeout(ofSeconds(1))) {
            assertThatThrownBy(() -> request.run(call)).isInstanceOf(ContextException.class);
        }
        return Duration.ofNanos(Weft.nanoTime() - start);
    }

    @OnCarrierBackends
    void onCancelEndsTheBodyAndTheCallerWaitsForIt(Backend backend) {
        explore(backend, () -> {
            var closed = new Signal();
            Body<RuntimeException> read = () -> uncancellable(() -> {
                closed.await();
                sleep(ofSeconds(2));
            });
            assertThat(timeUntilADeadlineEnds(() -> blocking(read, closed::fire)))
                    .isEqualTo(ofSeconds(3));
        });
    }

    @OnCarrierBackends
    void anAbandonedBodyRunsOnAfterItsCallerHasLeft(Backend backend) {
        explore(backend, () -> {
            var finished = new Signal();
            Body<RuntimeException> lookUp = () -> {
                uncancellable(() -> sleep(ofHours(1)));
                finished.fire();
            };
            assertThat(timeUntilADeadlineEnds(() -> abandonable(lookUp))).isEqualTo(ofSeconds(1));
            finished.await();
            assertThat(abandonable(() -> 7)).isEqualTo(7);
        });
    }

    @OnCarrierBackends
    void aCancelledLoopOfPlainCallsKeepsItsResultsAndCleansUp(Backend backend) {
        explore(backend, () -> {
            var written = new ArrayList<String>();
            var acknowledged = new ArrayList<Boolean>();
            Task writer = go(() -> {
                try {
                    for (int i = 0; i < 3; i++) acknowledged.add(blocking(() -> written.add("line")));
                } finally {
                    blocking(() -> written.add("end"));
                }
            });
            writer.cancel();
            writer.join();
            assertThat(written).endsWith("end").hasSize(acknowledged.size() + 1);
        });
    }

    @OnCarrierBackends
    void anExecutorsJobsRunInVirtualTime(Backend backend) {
        explore(backend, () -> {
            Future<Long> woke;
            try (var pool = newExecutor()) {
                woke = pool.submit(() -> {
                    sleep(ofHours(1));
                    return Weft.nanoTime();
                });
            }
            assertThat(woke.resultNow()).isEqualTo(ofHours(1).toNanos());
        });
    }

    @OnCarrierBackends
    void aJobsFailureThatNoFutureTakesFailsTheTest(Backend backend) {
        assertThatThrownBy(() -> explore(backend, () -> {
                    try (var pool = newExecutor()) {
                        pool.execute(() -> Integer.parseInt("one"));
                    }
                }))
                .hasRootCauseInstanceOf(NumberFormatException.class);
    }

    @OnCarrierBackends
    void aWaitForAStuckJobIsADeadlockThatNamesTheJob(Backend backend) {
        assertThatThrownBy(() -> explore(
                        backend,
                        () -> newExecutor().submit(() -> new Signal().await()).get()))
                .hasMessageContainingAll("deadlock", "Future", "computed by");
    }
}
