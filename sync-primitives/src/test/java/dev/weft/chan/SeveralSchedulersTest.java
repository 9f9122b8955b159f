package dev.weft.chan;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static dev.weft.testing.Runs.awaitParked;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.scope.Context;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Channels between schedulers, which is how a program uses more cores. */
class SeveralSchedulersTest {
    private static final List<Integer> NUMBERS = IntStream.range(0, 500).boxed().toList();

    private static Scheduler start(Backend backend) {
        return Scheduler.builder().backend(backend).start();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8})
    void aPipelineThroughOneSchedulerOfEachBackendKeepsEveryValueInOrder(int capacity) throws Exception {
        Chan<Integer> first = Chan.buffered(capacity);
        Chan<Integer> second = Chan.buffered(capacity);
        try (var source = start(Backend.VIRTUAL);
                var relay = start(Backend.CONTINUATION);
                var sink = start(Backend.THREADS)) {
            source.go(() -> {
                NUMBERS.forEach(first::send);
                first.close();
            });
            relay.go(() -> {
                for (int number : first) select(SelectTest.idle(), second.sending(number));
                second.close();
            });
            assertThat(sink.submit(() -> ChanTest.drain(second)).get()).isEqualTo(NUMBERS);
        }
    }

    @OnEveryBackend
    void aRunThatWaitsForTheSchedulerItStartedIsNoDeadlock(Backend backend) {
        var echoed = new ArrayList<Integer>();
        Runs.run(backend, () -> {
            Chan<Integer> out = Chan.unbuffered();
            Chan<Integer> back = Chan.unbuffered();
            try (var other = start(backend)) {
                other.go(() -> out.forEach(back::send));
                go(() -> NUMBERS.forEach(out::send));
                while (echoed.size() < NUMBERS.size()) echoed.add(back.receive());
            }
        });
        assertThat(echoed).isEqualTo(NUMBERS);
    }

    @OnEveryBackend
    void closingOneSchedulerLeavesTheChannelToTheOther(Backend backend) throws Exception {
        Chan<String> jobs = Chan.unbuffered();
        var taken = new CompletableFuture<String>();
        try (var staying = start(backend)) {
            try (var leaving = start(backend)) {
                awaitParked(leaving.go(jobs::receive));
                awaitParked(staying.go(() -> taken.complete(jobs.receive())));
            }
            assertThat(jobs.trySend("job")).isTrue();
            assertThat(taken.get()).isEqualTo("job");
        }
    }

    @OnEveryBackend
    void oneContextEndsWaitsOnEveryScheduler(Backend backend) {
        var context = Context.background().withCancel();
        try (var left = start(backend);
                var right = start(backend)) {
            Task waiting = left.go(context::await);
            awaitParked(waiting);
            right.go(context::cancel);
            waiting.join();
            assertThat(waiting.isCancelled()).isFalse();
        }
    }
}
