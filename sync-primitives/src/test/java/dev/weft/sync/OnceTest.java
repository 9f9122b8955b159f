package dev.weft.sync;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static dev.weft.sync.Actor.joinAll;
import static dev.weft.sync.Actor.parked;
import static dev.weft.sync.Actor.together;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.spi.CancelScope;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class OnceTest {
    private static Body<RuntimeException> getting(Supplier<?> value) {
        return () -> assertThat(value.get()).isNotNull();
    }

    @Everywhere
    void onlyTheFirstBodyRunsAndLaterCallersWaitForItsEnd(Stage stage) {
        stage.run(() -> {
            var once = new Once();
            var log = new Log();
            var gate = new Gate();
            var first = parked(() -> once.run(() -> {
                gate.pass();
                log.add("ran");
            }));
            var second = parked(() -> {
                once.run(() -> log.add("second body"));
                log.add("second returned");
            });
            gate.open();
            joinAll(first, second);
            once.run(() -> log.add("third body"));
            log.assertIs("ran", "second returned");
        });
    }

    @Everywhere
    void aFailureGoesToItsCallerAloneAndSpendsTheOnce(Stage stage) {
        for (Exception failure : List.of(new IOException("boom"), new CancellationException("nobody cancelled"))) {
            stage.run(() -> {
                var once = new Once();
                var log = new Log();
                var gate = new Gate();
                var first = parked(() -> once.run(() -> {
                    gate.pass();
                    throw failure;
                }));
                var second = parked(() -> once.run(() -> log.add("waiting")));
                gate.open();
                assertThat(first.thrown()).isSameAs(failure);
                second.join();
                once.run(() -> log.add("later"));
                log.assertIs();
            });
        }
    }

    @Everywhere
    void theNextCallerTakesOverFromACancelledOne(Stage stage) {
        stage.run(() -> {
            var once = new Once();
            var log = new Log();
            parked(() -> once.run(new Gate()::pass)).cancelAndJoin();
            var runner = parked(() -> once.run(new Gate()::pass));
            var quitter = parked(() -> once.run(() -> log.add("quitter")));
            var heir = parked(() -> once.run(() -> log.add("heir")));
            var last = parked(() -> once.run(() -> log.add("last")));
            quitter.cancelAndJoin();
            runner.cancelAndJoin();
            joinAll(heir, last);
            log.assertIs("heir");
        });
    }

    @Everywhere
    void aCancelledRegionOrAnInterruptedWaitLeavesItUndone(Stage stage) {
        stage.run(() -> {
            var once = new Once();
            try (var scope = CancelScope.open()) {
                assertThatThrownBy(() -> once.run(() -> {
                            scope.cancel();
                            new Gate().pass();
                        }))
                        .isInstanceOf(CancellationException.class);
            }
            var mutex = new Mutex();
            mutex.lock();
            var interrupted = parked(() -> once.run(mutex::lockInterruptibly));
            interrupted.cancel();
            assertThat(interrupted.thrown()).isInstanceOf(InterruptedException.class);
            var log = new Log();
            once.run(() -> log.add("ran"));
            log.assertIs("ran");
        });
    }

    @OnEveryBackend
    void failuresSuppressedOnACancellationAreEachReportedOnce(Backend backend) {
        var first = new IllegalStateException("first");
        var second = new IllegalStateException("second");
        var cancellation = new CancellationException();
        cancellation.addSuppressed(first);
        cancellation.addSuppressed(second);
        assertThatThrownBy(() -> run(
                        backend,
                        () -> go(() -> new Once().run(() -> {
                                    Task.current().cancel();
                                    throw cancellation;
                                }))
                                .join()))
                .isSameAs(first);
        assertThat(first.getSuppressed()).containsExactly(second);
    }

    @OnEveryBackend
    @SuppressWarnings("LockNotBeforeTry") // The body is meant to get stuck.
    void aBodyThatShutdownAbortsLeavesItForTheNextRun(Backend backend) {
        var attempts = new AtomicInteger();
        Supplier<Integer> value = Once.value(() -> {
            if (attempts.incrementAndGet() == 1) {
                var mutex = new Mutex();
                mutex.lock();
                mutex.lock();
            }
            return attempts.get();
        });
        Runs.assertAbortsWaits(() -> run(backend, () -> awaitParked(go(() -> Weft.uncancellable(getting(value))))));
        assertThat(value.get()).isEqualTo(2);
    }

    @Everywhere
    void valueIsComputedOnFirstUseAndSharedEvenIfNull(Stage stage) {
        for (Object result : Arrays.asList(new Object(), null)) {
            stage.run(() -> {
                var calls = new AtomicInteger();
                Supplier<Object> value = Once.value(() -> {
                    calls.incrementAndGet();
                    yieldNow();
                    return result;
                });
                assertThat(calls).hasValue(0);
                together(4, _ -> () -> assertThat(value.get()).isSameAs(result));
                assertThat(calls).hasValue(1);
            });
        }
    }

    @Everywhere
    void valueThrowsTheSameFailureForEver(Stage stage) {
        stage.run(() -> {
            var gate = new Gate();
            Supplier<Object> value = Once.value(() -> {
                gate.pass();
                throw new IllegalStateException("boom");
            });
            var first = parked(getting(value));
            var second = parked(getting(value));
            gate.open();
            assertThat(first.thrown()).hasMessage("boom").isSameAs(second.thrown());
            assertThatThrownBy(value::get).isSameAs(first.thrown());
        });
    }

    @Everywhere
    void valueDoesNotRememberACancellation(Stage stage) {
        stage.run(() -> {
            var gate = new Gate();
            Supplier<String> value = Once.value(() -> {
                gate.pass();
                return "computed";
            });
            parked(getting(value)).cancelAndJoin();
            gate.open();
            assertThat(value.get()).isEqualTo("computed");
        });
    }

    @Test
    void nullBodiesAreRefusedAndSpendNothing() {
        var once = new Once();
        assertThatThrownBy(() -> once.run(null)).hasMessageContaining("needs a body");
        assertThatThrownBy(() -> Once.value(null)).hasMessageContaining("needs a supplier");
        var log = new Log();
        once.run(() -> log.add("ran"));
        log.assertIs("ran");
    }
}
