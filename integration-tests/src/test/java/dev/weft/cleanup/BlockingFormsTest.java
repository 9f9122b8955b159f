package dev.weft.cleanup;

import static dev.weft.Weft.abandonable;
import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Weft;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.spi.CancelScope;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What each form of a blocking call does when its caller is cancelled. */
class BlockingFormsTest {
    @ParameterizedTest
    @EnumSource
    void whereverACancelLandsALoopKeepsEveryResultEndsAndCleansUp(Place place) throws Exception {
        for (int landing = 0; landing < 8; landing++) {
            int cancelAt = landing;
            var steps = new AtomicInteger();
            var made = new AtomicInteger();
            var kept = new ArrayList<Integer>();
            var cleaned = new AtomicInteger();
            place.run(() -> {
                try (var scope = CancelScope.open()) {
                    Runnable step = () -> {
                        if (steps.getAndIncrement() == cancelAt) scope.cancel();
                    };
                    assertThatThrownBy(() -> {
                                try {
                                    while (true) {
                                        step.run();
                                        kept.add(blocking(() -> {
                                            step.run();
                                            return made.incrementAndGet();
                                        }));
                                    }
                                } finally {
                                    for (int i = 0; i < 3; i++) blocking(cleaned::incrementAndGet);
                                }
                            })
                            .isInstanceOf(CancellationException.class);
                }
            });
            assertThat(kept).hasSize(made.get()).isNotEmpty();
            assertThat(cleaned).hasValue(3);
        }
    }

    @ParameterizedTest
    @EnumSource
    void weftWaitsInAPlainBodySeeTheCancellationAndItsJdkWaitsDoNot(Place place) throws Exception {
        place.run(() -> {
            try (var scope = CancelScope.open()) {
                assertThatThrownBy(() -> blocking(() -> {
                            scope.cancel();
                            Thread.sleep(10);
                            yieldNow();
                        }))
                        .isInstanceOf(CancellationException.class);
                var cleaned = new AtomicInteger();
                for (int i = 0; i < 3; i++) blocking(cleaned::incrementAndGet);
                assertThat(cleaned).hasValue(3);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void withNoCancellationTheNewFormsGiveTheResultOrTheFailure(Place place) throws Exception {
        var boom = new IOException("boom");
        var stopped = new AtomicBoolean();
        place.run(() -> {
            assertThat(blocking(() -> 7, () -> stopped.set(true))).isEqualTo(7);
            assertThat(abandonable(() -> 8)).isEqualTo(8);
            assertThatThrownBy(() -> blocking(() -> fail(boom), () -> stopped.set(true)))
                    .isSameAs(boom);
            assertThatThrownBy(() -> abandonable(() -> fail(boom))).isSameAs(boom);
        });
        assertThat(stopped).isFalse();
    }

    private static void fail(Exception failure) throws Exception {
        throw failure;
    }

    @ParameterizedTest
    @EnumSource
    void theNewFormsRunNothingInACancelledCaller(Place place) throws Exception {
        var ran = new AtomicInteger();
        place.run(() -> {
            try (var scope = CancelScope.open()) {
                scope.cancel();
                assertThatThrownBy(() -> blocking(ran::incrementAndGet, ran::incrementAndGet))
                        .isInstanceOf(CancellationException.class);
                assertThatThrownBy(() -> abandonable(ran::incrementAndGet)).isInstanceOf(CancellationException.class);
            }
        });
        assertThat(ran).hasValue(0);
    }

    @ParameterizedTest
    @EnumSource
    void onCancelEndsTheBodyAndTheCallThrowsWithWhatTheBodyThrewAsItsCause(Place place) throws Exception {
        try (var sockets = Sockets.plain()) {
            place.run(() -> {
                try (var scope = CancelScope.open()) {
                    InputStream in = sockets.near().getInputStream();
                    assertThatThrownBy(() -> blocking(
                                    () -> {
                                        scope.cancel();
                                        return in.read();
                                    },
                                    sockets.near()::close))
                            .isInstanceOf(CancellationException.class)
                            .hasCauseInstanceOf(SocketException.class)
                            .satisfies(e -> assertThat(CancelScope.failureIn(e)).isNull());
                }
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void onCancelRunsInTheCallerWhoAwaitsTheBodyAndDropsItsResult(Place place) throws Exception {
        var stop = new CountDownLatch(1);
        List<Object> seen = new ArrayList<>();
        place.run(() -> {
            Thread caller = Thread.currentThread();
            try (var scope = CancelScope.open()) {
                assertThatThrownBy(() -> blocking(
                                () -> {
                                    scope.cancel();
                                    stop.await();
                                    return seen.add("end of input");
                                },
                                () -> {
                                    yieldNow();
                                    seen.add(Thread.currentThread() == caller);
                                    stop.countDown();
                                }))
                        .isInstanceOf(CancellationException.class);
                assertThat(seen).containsExactly(true, "end of input");
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aClientThatReportsOnCancelAsAnInterruptionEndsCleanly(Place place) throws Exception {
        var stop = new CountDownLatch(1);
        place.run(() -> {
            try (var request = Context.background().withCancel()) {
                Body<Exception> call = () -> {
                    request.cancel();
                    stop.await();
                    throw new InterruptedIOException("call cancelled");
                };
                assertThatThrownBy(() -> request.run(() -> blocking(call, stop::countDown)))
                        .isInstanceOf(ContextException.class);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void aFailureOfOnCancelIsThrown(Place place) throws Exception {
        var stop = new CountDownLatch(1);
        var unclosable = new IOException("close failed");
        place.run(() -> {
            try (var scope = CancelScope.open()) {
                assertThatThrownBy(() -> blocking(
                                () -> {
                                    scope.cancel();
                                    stop.await();
                                },
                                () -> {
                                    stop.countDown();
                                    throw unclosable;
                                }))
                        .isSameAs(unclosable);
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void anAbandonedBodyRunsOnUninterruptedAndItsFailureIsLogged(Place place) throws Exception {
        var left = new CountDownLatch(1);
        var ranOn = new AtomicBoolean();
        try (var log = new WeftLog()) {
            place.run(() -> {
                try (var scope = CancelScope.open()) {
                    assertThatThrownBy(() -> abandonable(() -> {
                                scope.cancel();
                                left.await();
                                ranOn.set(true);
                                fail(new IOException("late"));
                            }))
                            .isInstanceOf(CancellationException.class);
                }
            });
            left.countDown();
            log.await("had abandoned failed");
        }
        assertThat(ranOn).isTrue();
    }

    @OnEveryBackend
    void anAbandonedReadOfTheInputHoldsUpNoShutdown(Backend backend) throws Exception {
        var read = new CompletableFuture<Integer>();
        try (var keyboard = new PipedOutputStream();
                var in = new PipedInputStream(keyboard)) {
            Runs.run(backend, () -> {
                var reading = new CompletableFuture<Boolean>();
                go(() -> abandonable(() -> reading.complete(true) && read.complete(in.read())));
                Weft.await(reading);
            });
            assertThat(read).isNotDone();
            keyboard.write(7);
            keyboard.flush();
            assertThat(read.get()).isEqualTo(7);
        }
    }
}
