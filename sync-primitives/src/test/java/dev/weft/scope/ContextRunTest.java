package dev.weft.scope;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Actor;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ContextRunTest {
    @Everywhere
    void cancellingTheContextEndsTheBodysWaitAndLeavesTheCallerUncancelled(Stage stage) {
        stage.run(() -> {
            var context = Context.background().withCancel();
            var runner = Actor.parked(() -> {
                Throwable thrown = catchThrowable(() -> context.run(new Signal()::await));
                assertThat(thrown).isNotNull().isSameAs(context.error());
                assertNotCancelled();
            });
            context.cancel();
            runner.join();
        });
    }

    @Everywhere
    void aDeadlineEndsTheBodysWait(Stage stage) {
        stage.run(() -> {
            var context = Context.background().withTimeout(ofMillis(5));
            Throwable thrown = catchThrowable(() -> context.run(() -> sleep(ofHours(1))));
            assertThat(thrown).isSameAs(context.error()).hasMessageContaining("deadline exceeded");
            assertNotCancelled();
        });
    }

    @ParameterizedTest
    @EnumSource(names = "CONTINUATION", mode = EnumSource.Mode.EXCLUDE)
    void aDeadlineEndsAWaitInTheJdk(Stage stage) {
        stage.run(() -> {
            assertThatThrownBy(
                            () -> Context.background().withTimeout(ofMillis(20)).run(new CountDownLatch(1)::await))
                    .isInstanceOf(ContextException.class);
            assertNotCancelled();
        });
    }

    @Test
    void aDeadlineEndsASocketReadOnTheVirtualBackend() throws Exception {
        Runs.run(Backend.VIRTUAL, () -> {
            try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                    var client = new Socket(server.getInetAddress(), server.getLocalPort())) {
                assertThatThrownBy(() ->
                                Context.background().withTimeout(ofMillis(20)).call(client.getInputStream()::read))
                        .isInstanceOf(ContextException.class);
                assertNotCancelled();
            }
        });
    }

    @Everywhere
    void aBodyThatReturnsKeepsItsResult(Stage stage) {
        stage.run(() -> {
            var context = Context.background().withCancel();
            assertThat(Context.background().call(() -> "plain")).isEqualTo("plain");
            assertThat(context.call(() -> {
                        context.cancel();
                        return "kept";
                    }))
                    .isEqualTo("kept");
            assertNotCancelled();
        });
    }

    @Everywhere
    void aBodyThatFailsKeepsItsFailure(Stage stage) {
        stage.run(() -> {
            var context = Context.background().withCancel();
            for (Exception failure : List.of(new IOException(), new CancellationException("not ours"))) {
                assertThatThrownBy(() -> context.run(() -> {
                            throw failure;
                        }))
                        .isSameAs(failure);
            }
            var failedToClose = new IOException();
            AutoCloseable resource = () -> {
                throw failedToClose;
            };
            assertThatThrownBy(() -> context.run(() -> {
                        try (resource) {
                            context.cancel();
                            sleep(ofHours(1));
                        }
                    }))
                    .isSameAs(failedToClose);
        });
    }

    @Everywhere
    void aContextThatHasEndedStartsNoBody(Stage stage) {
        stage.run(() -> {
            var cancelled = Context.background().withCancel();
            cancelled.cancel();
            var ran = new AtomicBoolean();
            for (Context ended : List.of(cancelled, Context.background().withTimeout(Duration.ZERO))) {
                assertThatThrownBy(() -> ended.run(() -> ran.set(true))).isSameAs(ended.error());
                assertNotCancelled();
            }
            assertThat(ran).isFalse();
        });
    }

    @Everywhere
    void anEndAfterTheBodyDoesNotReachTheCaller(Stage stage) {
        stage.run(() -> {
            var context = Context.background().withCancel();
            context.run(() -> {});
            context.cancel();
            assertNotCancelled();
        });
    }

    @Everywhere
    void nestedBodiesUnwindAsFarAsTheOutermostContextThatEnded(Stage stage) {
        stage.run(() -> {
            for (int ending : new int[] {0, 1, 2}) {
                var outer = Context.background().withCancel();
                var middle = outer.withCancel();
                var inner = Context.background().withCancel();
                var caughtAt = new ArrayList<Integer>();
                var runner = Actor.parked(() -> runNested(List.of(outer, middle, inner), 0, caughtAt));
                List.of(outer, middle, inner).get(ending).cancel();
                runner.join();
                assertThat(caughtAt).containsExactly(ending);
            }
        });
    }

    @Everywhere
    void nestedBodiesUnderOneDeadlineUnwindTogether(Stage stage) {
        stage.run(() -> {
            for (int round = 0; round < 10; round++) {
                var outer = Context.background().withTimeout(ofMillis(2));
                var caughtAt = new ArrayList<Integer>();
                runNested(List.of(outer, outer.withCancel(), outer.withTimeout(ofHours(1))), 0, caughtAt);
                assertThat(caughtAt).containsExactly(0);
            }
        });
    }

    @Everywhere
    void aBodyEnteredJustAsTheOuterContextEndsUnwindsWithIt(Stage stage) {
        stage.run(() -> {
            var rounds = Chan.<Context.Cancellable>buffered(1);
            var canceller = Actor.start(() -> rounds.forEach(Context.Cancellable::cancel));
            for (int round = 0; round < 200; round++) {
                var outer = Context.background().withCancel();
                var caughtInside = new AtomicBoolean();
                assertThatThrownBy(() -> outer.run(() -> {
                            rounds.send(outer);
                            try (var inner = outer.withCancel()) {
                                while (true) inner.run(Weft::yieldNow);
                            } catch (ContextException _) {
                                caughtInside.set(true);
                            }
                        }))
                        .isInstanceOf(ContextException.class);
                assertThat(caughtInside).isFalse();
            }
            rounds.close();
            canceller.join();
        });
    }

    @OnEveryBackend
    void cancellingTheTaskUnwindsThroughTheContextAsCancellation(Backend backend) {
        Runs.run(backend, () -> {
            var context = Context.background().withCancel();
            go(() -> {
                        assertThatThrownBy(() -> context.run(() -> {
                                    context.cancel();
                                    Task.current().cancel();
                                    sleep(ofHours(1));
                                }))
                                .isInstanceOf(CancellationException.class);
                        assertThatThrownBy(() -> context.run(() -> {})).isInstanceOf(CancellationException.class);
                    })
                    .join();
        });
    }

    private static void runNested(List<Context> contexts, int depth, List<Integer> caughtAt) {
        if (depth == contexts.size()) {
            new Signal().await();
            return;
        }
        try {
            contexts.get(depth).run(() -> runNested(contexts, depth + 1, caughtAt));
        } catch (ContextException _) {
            caughtAt.add(depth);
        }
    }

    static void assertNotCancelled() {
        assertThat(Thread.currentThread().isInterrupted()).isFalse();
        assertThat(new Signal().awaitWithin(ofNanos(1000))).isFalse();
    }
}
