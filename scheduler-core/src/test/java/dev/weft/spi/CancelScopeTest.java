package dev.weft.spi;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Nested cancel scopes, in tasks of every backend and on an ordinary thread. */
class CancelScopeTest {
    private static void inTaskAndThread(Backend backend, Runnable test) {
        Runs.run(backend, test::run);
        test.run();
    }

    private static boolean waitsAreCancelled() {
        return catchThrowable(Weft::yieldNow) instanceof CancellationException;
    }

    @OnEveryBackend
    void closingAScopeClearsItsCancellationAndItsInterrupt(Backend backend) {
        inTaskAndThread(backend, () -> {
            try (var scope = CancelScope.open()) {
                scope.cancel();
                assertThat(waitsAreCancelled()).isTrue();
                assertThat(scope.isCancelledFromOutside()).isFalse();
            }
            assertThat(waitsAreCancelled()).isFalse();
        });
    }

    @OnEveryBackend
    void closingAnInnerScopeLeavesTheOuterCancellation(Backend backend) {
        inTaskAndThread(backend, () -> {
            try (var outer = CancelScope.open()) {
                try (var inner = CancelScope.open()) {
                    inner.cancel();
                    outer.cancel();
                    assertThat(inner.isCancelledFromOutside()).isTrue();
                }
                assertThat(waitsAreCancelled()).isTrue();
            }
            assertThat(waitsAreCancelled()).isFalse();
        });
    }

    @OnEveryBackend
    void aDeadlineCancelsTheWaitUnderIt(Backend backend) {
        inTaskAndThread(backend, () -> {
            try (var scope =
                    CancelScope.open(SchedulerWaiter.current().clock().deadlineAfter(ofMillis(2)), Guard.of("Limit"))) {
                assertThatThrownBy(() -> sleep(ofDays(1))).isInstanceOf(CancellationException.class);
                assertThat(scope.isCancelled()).isTrue();
            }
            assertThat(waitsAreCancelled()).isFalse();
        });
    }

    @OnEveryBackend
    void aScopeInsideUncancellableCleanupCancelsOnlyItself(Backend backend) {
        inTaskAndThread(backend, () -> {
            try (var outer = CancelScope.open()) {
                outer.cancel();
                uncancellable(() -> {
                    try (var inner = CancelScope.open()) {
                        assertThat(waitsAreCancelled()).isFalse();
                        inner.cancel();
                        assertThat(waitsAreCancelled()).isTrue();
                    }
                    assertThat(waitsAreCancelled()).isFalse();
                });
                assertThat(waitsAreCancelled()).isTrue();
            }
            assertThat(waitsAreCancelled()).isFalse();
        });
    }

    @Test
    void someoneElsesInterruptSurvivesACancelledScope() {
        try (var scope = CancelScope.open()) {
            Thread.currentThread().interrupt();
            scope.cancel();
        }
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void someoneElsesInterruptThatArrivesDuringCleanupSurvivesToo() {
        try (var scope = CancelScope.open()) {
            scope.cancel();
            assertThat(waitsAreCancelled()).isTrue();
            Thread.currentThread().interrupt();
            assertThat(waitsAreCancelled()).isTrue();
        }
        assertThat(Thread.interrupted()).isTrue();
    }

    @OnEveryBackend
    void aCancelThatRacesWithTheCloseNeverLeaksOut(Backend backend) throws InterruptedException {
        var latest = new AtomicReference<CancelScope>();
        Thread canceller = Thread.ofPlatform().start(() -> {
            while (!Thread.currentThread().isInterrupted()) {
                if (latest.get() instanceof CancelScope scope) scope.cancel();
            }
        });
        try {
            Runs.run(backend, () -> {
                for (int round = 0; round < 20_000; round++) {
                    try (var scope = CancelScope.open()) {
                        latest.set(scope);
                        for (int spin = round % 16; spin > 0; spin--) Thread.onSpinWait();
                    }
                    sleep(Duration.ZERO);
                }
                assertThat(waitsAreCancelled()).isFalse();
            });
        } finally {
            canceller.interrupt();
            canceller.join();
        }
    }

    @OnEveryBackend
    void closingOutOfOrderOrFromAnotherTaskIsRefused(Backend backend) {
        Runs.run(backend, () -> {
            try (var outer = CancelScope.open();
                    var inner = CancelScope.open()) {
                assertThatIllegalStateException().isThrownBy(outer::close).withMessageContaining("innermost first");
                go(() -> assertThatIllegalStateException()
                                .isThrownBy(inner::close)
                                .withMessageContaining("belongs to"))
                        .join();
            }
        });
    }

    @OnEveryBackend
    void anInterruptThatCancelledCodeRestoresEndsWithTheScope(Backend backend) {
        Runs.run(backend, () -> {
            for (boolean cleansUpFirst : new boolean[] {false, true}) {
                try (var scope = CancelScope.open()) {
                    scope.cancel();
                    var executor = Scheduler.current().asExecutorService();
                    assertThatThrownBy(() -> executor.awaitTermination(1, TimeUnit.DAYS))
                            .isInstanceOf(InterruptedException.class);
                    if (cleansUpFirst) Weft.uncancellable(() -> {});
                    Thread.currentThread().interrupt();
                }
                assertThat(Thread.interrupted())
                        .as("cleans up first: " + cleansUpFirst)
                        .isFalse();
            }
        });
    }
}
