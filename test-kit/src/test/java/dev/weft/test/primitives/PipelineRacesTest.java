package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.Weft.nanoTime;
import static dev.weft.Weft.sleep;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.test.primitives.Races.TICK;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.chan.Chan;
import dev.weft.chan.ChannelFailedException;
import dev.weft.chan.Pipeline;
import dev.weft.chan.ReceiveChan;
import dev.weft.test.Explorer;
import dev.weft.test.WeftTest;
import dev.weft.test.primitives.Attempt.Ending;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PipelineRacesTest {
    private static final List<String> VALUES = List.of("a", "b");

    enum Kind {
        MERGE,
        MAP,
        BATCHES;

        ReceiveChan<?> add(Pipeline pipeline, Chan<String> input) {
            return switch (this) {
                case MERGE -> pipeline.merge(input);
                case MAP -> pipeline.map(input, 2, value -> value);
                case BATCHES -> pipeline.batches(input, 2, TICK);
            };
        }
    }

    /** Consumes to the end, unless a receive times out. Returns false if one did. */
    private static boolean consume(ReceiveChan<?> output, List<Object> received) {
        var next = output.receiving();
        while (selectWithin(TICK, next) == 0) {
            if (!next.ok()) return true;
            if (next.value() instanceof List<?> batch) received.addAll(batch);
            else received.add(next.value());
        }
        return false;
    }

    /** Schedules are sampled, since a pipeline has too many steps to try them all. Returns what they returned. */
    private static <T> Set<T> sampledEndingsOf(Supplier<T> race) {
        var endings = new HashSet<T>();
        Explorer.options().preemptive().eagerTimers().seed(1).runs(1000).explore(() -> endings.add(race.get()));
        return endings;
    }

    @ParameterizedTest
    @EnumSource
    void eachValueIsReceivedOrHandedBackOrLeftInTheInput(Kind kind) {
        var endings = sampledEndingsOf(() -> {
            var input = Chan.<String>buffered(2);
            go("producer", () -> {
                VALUES.forEach(input::send);
                input.close();
            });
            var seen = new ArrayList<Object>();
            var consumer = new Attempt(() -> Pipeline.call(pipeline -> {
                pipeline.onUndelivered(value -> seen.add(value));
                boolean finished = consume(kind.add(pipeline, input), seen);
                if (finished) assertThat(seen).isEqualTo(VALUES);
                return finished;
            }));
            Ending ending = consumer.ending();
            input.forEach(seen::add);
            assertThat(seen).isEqualTo(VALUES);
            return ending;
        });
        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @ParameterizedTest
    @EnumSource
    void aFailedProducerNeverLooksFinished(Kind kind) {
        var endings = sampledEndingsOf(() -> {
            var cause = new IOException("disk full");
            var input = Chan.<String>buffered(2);
            go("producer", () -> {
                VALUES.forEach(input::send);
                input.close(cause);
            });
            var seen = new ArrayList<Object>();
            var consumer = new Attempt(() -> {
                try {
                    Pipeline.run(pipeline -> {
                        pipeline.onUndelivered(seen::add);
                        assertThat(consume(kind.add(pipeline, input), seen)).isFalse();
                    });
                    return false;
                } catch (ChannelFailedException e) {
                    assertThat(e).cause().isSameAs(cause);
                    assertThat(seen).isEqualTo(VALUES);
                    return true;
                }
            });
            return consumer.ending();
        });
        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aChainThatIsStoppedAnywhereNeitherFailsNorLosesALine() {
        var endings = sampledEndingsOf(() -> new Attempt(() -> {
                    var seen = new ArrayList<Object>();
                    boolean finished = Pipeline.call(pipeline -> {
                        pipeline.onUndelivered(seen::add);
                        var lines = pipeline.lines(new StringReader("a\nb"));
                        var mapped = pipeline.map(pipeline.merge(lines), 2, line -> line);
                        return consume(pipeline.batches(mapped, 2, TICK), seen);
                    });
                    assertThat(seen).isEqualTo(finished ? VALUES : VALUES.subList(0, seen.size()));
                    return finished;
                })
                .ending());
        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @WeftTest
    void aBatchLingersFromItsFirstValueAndGrowsUntilItIsReceived() {
        var input = Chan.<Integer>unbounded();
        long start = nanoTime();
        go(() -> {
            for (int n = 1; n <= 8; n++) {
                sleep(ofMillis(10));
                input.send(n);
            }
            input.close();
        });
        Pipeline.run(pipeline -> {
            var batches = pipeline.batches(input, 4, ofMillis(15));
            assertThat(batches.receive()).containsExactly(1, 2);
            assertThat(ofNanos(nanoTime() - start)).isEqualTo(ofMillis(25));
            sleep(ofHours(1));
            assertThat(batches.stream().toList()).containsExactly(List.of(3, 4, 5, 6), List.of(7, 8));
        });
    }
}
