package dev.weft.chan;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.choose;
import static dev.weft.chan.Select.select;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ChanFailureTest {
    private final IOException cause = new IOException("disk full");

    /** Each returns the value that it got, if it waits at all. */
    private static final List<Function<Chan<String>, Object>> WAITING_WAYS = List.of(
            Chan::receive,
            Chan::receiveOrNull,
            chan -> chan.receiveWithin(ofHours(1)),
            chan -> chan.iterator().next(),
            chan -> chan.stream().findFirst().orElse("the end"),
            chan -> choose(chan.receiving().then(value -> value, () -> "the end")),
            chan -> {
                var next = chan.receiving();
                select(next, Chan.nil().receiving());
                return next.ok() ? next.value() : "the end";
            });

    @OnEveryBackend
    void everyWayOfReceivingGivesTheBufferedValueAndThenTheFailure(Backend backend) {
        var ways = new ArrayList<>(WAITING_WAYS);
        ways.add(Chan::tryReceive);
        ways.add(chan -> chan.asBlockingQueue().poll());
        ways.add(chan -> chan.asBlockingQueue().remove());
        ways.add(chan -> {
            var drained = new ArrayList<String>();
            chan.asBlockingQueue().drainTo(drained);
            return String.join("", drained);
        });
        Runs.run(backend, () -> {
            for (var way : ways) {
                var chan = Chan.<String>buffered(2);
                chan.send("a");
                chan.close(cause);
                assertThat(way.apply(chan)).isEqualTo("a");
                assertFails(() -> fail("received " + way.apply(chan)));
                assertFails(() -> fail("received " + way.apply(chan)));
            }
        });
    }

    @OnEveryBackend
    void parkedReceiversGetTheFailure(Backend backend) {
        Runs.run(backend, () -> {
            var chan = Chan.<String>unbuffered();
            var tasks = new ArrayList<Task>();
            for (var way : WAITING_WAYS) tasks.add(go(() -> assertFails(() -> fail("received " + way.apply(chan)))));
            tasks.add(go(() -> assertFails(() -> chan.asBlockingQueue().take())));
            tasks.add(go(() -> assertFails(() -> chan.asBlockingQueue().poll(1, TimeUnit.HOURS))));
            awaitParked(tasks.toArray(new Task[0]));
            chan.close(cause);
            tasks.forEach(Task::join);
        });
    }

    @Test
    void theFirstCloseCountsAndALaterFailureIsNotLost() {
        SendChan<String> finished = Chan.unbuffered();
        finished.close();
        assertThatThrownBy(() -> finished.close(cause))
                .isInstanceOf(ChannelClosedException.class)
                .cause()
                .isSameAs(cause);

        var failed = Chan.<String>unbuffered();
        failed.close(cause);
        assertThatThrownBy(failed::close).isInstanceOf(ChannelClosedException.class);
        assertThatThrownBy(() -> failed.send("a")).isInstanceOf(ChannelClosedException.class);
        assertFails(failed::receiveOrNull);
    }

    @Test
    void aNullCauseIsRefusedAndLeavesTheChannelOpen() {
        var chan = Chan.<String>buffered(1);
        assertThatThrownBy(() -> chan.close(null)).hasMessageContaining("call close()");
        assertThat(chan.trySend("a")).isTrue();
    }

    @OnEveryBackend
    void aStreamTakesNoMoreThanItUses(Backend backend) {
        Runs.run(backend, () -> {
            var chan = Chan.<Integer>unbounded();
            IntStream.range(0, 20).forEach(chan::send);
            Stream<Integer> unused = chan.stream();
            assertThat(chan.stream().limit(2).toList()).containsExactly(0, 1);
            assertThat(chan.stream().filter(n -> n > 2).findFirst()).contains(3);
            assertThat(chan.stream().gather(Gatherers.windowFixed(2)).limit(2).toList())
                    .containsExactly(List.of(4, 5), List.of(6, 7));
            assertThat(chan.stream().parallel().limit(2).toList()).containsExactly(8, 9);
            unused.close();
            chan.close();
            assertThat(chan.stream().count()).isEqualTo(10);
            assertThat(Ticker.every(ofMillis(1)).stream().limit(2).toList()).hasSize(2);
        });
    }

    private void assertFails(Body<?> receive) {
        assertThatThrownBy(receive::run)
                .isInstanceOf(ChannelFailedException.class)
                .hasMessageContaining("disk full")
                .cause()
                .isSameAs(cause);
    }
}
