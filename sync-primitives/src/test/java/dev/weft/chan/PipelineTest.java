package dev.weft.chan;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PipelineTest {
    private final IOException cause = new IOException("disk full");

    private static Chan<Integer> holding(int count) {
        var chan = Chan.<Integer>unbounded();
        IntStream.range(0, count).forEach(chan::send);
        return chan;
    }

    private static Chan<Integer> closedAfter(int count) {
        var chan = holding(count);
        chan.close();
        return chan;
    }

    @OnEveryBackend
    void aChainDeliversEverythingInOrder(Backend backend) {
        List<List<Integer>> batches = Runs.call(
                backend,
                () -> Pipeline.call(pipeline -> {
                    var merged = pipeline.merge(closedAfter(5), closedAfter(0), pipeline.<Integer>merge(List.of()));
                    return pipeline.batches(pipeline.map(merged, 3, n -> n * n), 2, ofHours(1)).stream()
                            .toList();
                }));
        assertThat(batches).containsExactly(List.of(0, 1), List.of(4, 9), List.of(16));
    }

    @OnEveryBackend
    void aFailureFollowsTheValuesThroughAChainWithItsOwnCause(Backend backend) {
        var seen = new ArrayList<Integer>();
        Runs.run(
                backend,
                () -> Pipeline.run(pipeline -> {
                    var input = holding(5);
                    input.close(cause);
                    var merged = pipeline.merge(input, Chan.unbuffered());
                    var batches = pipeline.batches(pipeline.map(merged, 3, n -> n), 2, ofHours(1));
                    assertThatThrownBy(() -> batches.forEach(seen::addAll))
                            .isInstanceOf(ChannelFailedException.class)
                            .cause()
                            .isSameAs(cause);
                }));
        assertThat(seen).containsExactly(0, 1, 2, 3, 4);
    }

    @OnEveryBackend
    void aMapRunsItsLimitAtOnceAndKeepsTheOrder(Backend backend) {
        Runs.run(
                backend,
                () -> Pipeline.run(pipeline -> {
                    var input = closedAfter(5);
                    var thirdEnded = new Signal();
                    var results = pipeline.map(input, 3, n -> {
                        if (n == 2) thirdEnded.fire();
                        thirdEnded.await();
                        return n;
                    });
                    thirdEnded.await();
                    assertThat(input.size()).isEqualTo(2);
                    assertThat(results.stream().toList()).containsExactly(0, 1, 2, 3, 4);
                }));
    }

    @OnEveryBackend
    void aFailedCallComesAfterTheResultsBeforeItAndCancelsThoseAfter(Backend backend) {
        var seen = new ArrayList<Integer>();
        var undelivered = new ArrayList<Object>();
        Runs.run(
                backend,
                () -> assertThatThrownBy(() -> Pipeline.run(pipeline -> {
                            pipeline.onUndelivered(undelivered::add);
                            var lastBegan = new Signal();
                            pipeline.map(holding(3), 3, n -> {
                                        if (n == 2 && lastBegan.fire()) select();
                                        lastBegan.await();
                                        if (n == 1) throw cause;
                                        return n;
                                    })
                                    .forEach(seen::add);
                        }))
                        .hasNoSuppressedExceptions()
                        .cause()
                        .isSameAs(cause));
        assertThat(seen).containsExactly(0);
        assertThat(undelivered).containsExactly(1, 2);
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    void aTaskThatItsDecoratorNeverRunsFailsItsStage(Backend backend) {
        assertFailsWithout(backend, "merge input", pipeline -> pipeline.merge(closedAfter(1)));
        assertFailsWithout(backend, "map call", pipeline -> pipeline.map(closedAfter(1), 1, n -> n));
        assertFailsWithout(backend, "batches", pipeline -> pipeline.batches(closedAfter(1), 1, ofHours(1)));
    }

    private static void assertFailsWithout(Backend backend, String task, Function<Pipeline, ReceiveChan<?>> stage) {
        var broken = new IllegalArgumentException("no tracer");
        Scheduler.builder()
                .backend(backend)
                .onFailure((_, _) -> {})
                .decorate(work -> () -> {
                    if (Task.current().name().equals(task)) throw broken;
                    work.run();
                })
                .run(() -> Pipeline.run(pipeline -> {
                    pipeline.onUndelivered(_ -> {});
                    var output = stage.apply(pipeline);
                    assertThatThrownBy(() -> output.receiveWithin(ofSeconds(10)))
                            .isInstanceOf(ChannelFailedException.class)
                            .rootCause()
                            .isSameAs(broken);
                }));
    }

    @OnEveryBackend
    void aNullResultFailsTheMap(Backend backend) {
        Runs.run(
                backend,
                () -> assertThatThrownBy(() -> Pipeline.run(pipeline ->
                                pipeline.map(closedAfter(1), 1, _ -> null).receiveOrNull()))
                        .hasMessageContaining("returned null"));
    }

    @OnEveryBackend
    void leavingEarlyEndsEveryTaskAndSaysWhatWasDropped(Backend backend) {
        try (var log = new WeftLog()) {
            Runs.run(backend, () -> {
                var began = Chan.<Task>unbuffered();
                var calls = new ArrayList<Task>();
                ReceiveChan<Integer> escaped = Pipeline.call(pipeline -> {
                    var results = pipeline.map(holding(9), 2, _ -> {
                        began.send(Task.current());
                        return select();
                    });
                    began.stream().limit(2).forEach(calls::add);
                    return results;
                });
                assertThat(calls).hasSize(2).allMatch(Task::isDone);
                assertThatThrownBy(escaped::receiveOrNull).isInstanceOf(ChannelFailedException.class);
            });
            assertThat(log.containing("dropped 2 of the values")).hasSize(1);
        }
    }

    @OnEveryBackend
    void aFailureThatNobodyReceivedIsThrownByTheBlock(Backend backend) {
        Runs.run(
                backend,
                () -> assertThatThrownBy(() -> Pipeline.run(pipeline -> {
                            pipeline.onUndelivered(_ -> {});
                            var began = new Signal();
                            pipeline.map(holding(1), 1, _ -> {
                                began.fire();
                                throw cause;
                            });
                            began.await();
                        }))
                        .isInstanceOf(ChannelFailedException.class)
                        .cause()
                        .isSameAs(cause));
    }

    @OnEveryBackend
    void linesAreSplitAsABufferedReaderDoesWhereverAReadEnds(Backend backend) {
        Runs.run(
                backend,
                () -> Pipeline.run(pipeline -> {
                    for (String text : List.of("", "\n", "a\r\nb\r\rc\n\nd", "x".repeat(8191) + "\r\n\u00e9\n")) {
                        var source = new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
                        assertThat(pipeline.lines(source).stream().toList())
                                .isEqualTo(text.lines().toList());
                    }
                }));
    }

    @OnEveryBackend
    void aFailedReadFailsTheLinesAndGivesNoHalfLine(Backend backend) {
        Runs.run(
                backend,
                () -> Pipeline.run(pipeline -> {
                    var lines = pipeline.lines(endingWith("whole\nhal", () -> {
                        throw cause;
                    }));
                    assertThat(lines.receive()).isEqualTo("whole");
                    assertThatThrownBy(lines::receiveOrNull).cause().isSameAs(cause);
                }));
    }

    @OnEveryBackend
    void aSilentSourceHoldsUpNoShutdown(Backend backend) {
        var reading = new Signal().shared();
        var testEnded = new CompletableFuture<Void>();
        var seen = new ArrayList<String>();
        Runs.run(backend, () -> {
            Reader source = endingWith("one\n", () -> {
                reading.fire();
                testEnded.join();
            });
            go(() -> Pipeline.run(pipeline -> pipeline.lines(source).forEach(line -> seen.add(line))));
            reading.await();
        });
        testEnded.complete(null);
        assertThat(seen).containsExactly("one");
    }

    private static Reader endingWith(String text, Body<IOException> atTheEnd) {
        return new StringReader(text) {
            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                int count = super.read(buffer, offset, length);
                if (count < 0) atTheEnd.run();
                return count;
            }
        };
    }

    @OnCarrierBackends
    void aDeadlockReportShowsTheStageAndTheInputThatNobodyClosed(Backend backend) {
        String report = Runs.deadlockReport(
                backend,
                () -> Pipeline.run(
                        pipeline -> pipeline.batches(Chan.unbuffered().named("orders"), 2, ofHours(1))
                                .receive()));
        assertThat(report).contains("Chan \"batches\"", "Chan \"orders\"");
    }

    @OnEveryBackend
    void misuseIsRefused(Backend backend) {
        Runs.run(backend, () -> {
            Pipeline ended = Pipeline.call(pipeline -> {
                assertThatThrownBy(() -> pipeline.map(holding(0), 0, n -> n)).hasMessageContaining("at least 1");
                assertThatThrownBy(() -> pipeline.batches(holding(0), 0, ofHours(1)))
                        .hasMessageContaining("at least 1");
                assertThatThrownBy(() -> pipeline.merge(holding(0), null)).hasMessageContaining("input is null");
                go(() -> assertThatThrownBy(pipeline::merge).hasMessageContaining("only by task \"main\""))
                        .join();
                return pipeline;
            });
            assertThatThrownBy(ended::merge).hasMessageContaining("inside its block");
        });
    }
}
