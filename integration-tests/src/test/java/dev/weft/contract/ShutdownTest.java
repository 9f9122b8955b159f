package dev.weft.contract;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.testing.Handshakes.awaitLeftBehind;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.TaskFailedException;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;

/** How a run ends: every task unwinds, and no failure is dropped. */
class ShutdownTest {
    private final List<String> cleaned = new CopyOnWriteArrayList<>();

    private Task parkWithCleanup(String name, Body<?> wait) {
        Task task = go(name, () -> {
            try {
                wait.run();
            } finally {
                cleaned.add(name);
            }
        });
        awaitParked(task);
        return task;
    }

    @OnEveryBackend
    void finallyBlocksRunWhenMainReturnsFailsOrDeadlocks(Backend backend) {
        Runs.run(backend, () -> parkWithCleanup("returned", () -> sleep(ofDays(1))));
        assertThatThrownBy(() -> Runs.run(backend, () -> {
                    parkWithCleanup("failed", new Signal()::await);
                    throw new IOException("main");
                }))
                .isExactlyInstanceOf(IOException.class);
        Verdicts.assertDeadlocks(
                backend,
                () -> parkWithCleanup("deadlocked", new Signal()::await).join());
        assertThat(cleaned).containsExactly("returned", "failed", "deadlocked");
    }

    @OnEveryBackend
    void anUnownedUncheckedFailureLeavesTheRunAsItIs(Backend backend) {
        var boom = new IllegalArgumentException("boom");
        assertThatThrownBy(() -> Runs.run(backend, () -> {
                    go(() -> {
                        throw boom;
                    });
                    sleep(ofDays(1));
                }))
                .isSameAs(boom)
                .hasNoSuppressedExceptions();
    }

    @OnEveryBackend
    void anUnownedCheckedFailureIsWrappedWithTheTasksName(Backend backend) {
        var boom = new IOException("boom");
        assertThatThrownBy(() -> Runs.run(
                        backend,
                        () -> go("loader", () -> {
                                    throw boom;
                                })
                                .join()))
                .isInstanceOfSatisfying(
                        TaskFailedException.class, e -> assertThat(e.taskName()).isEqualTo("loader"))
                .cause()
                .isSameAs(boom);
    }

    @OnEveryBackend
    void failuresDuringUnwindingAreSuppressedOnTheFirst(Backend backend) {
        var later = new IllegalStateException("cleanup");
        assertThatThrownBy(() -> Runs.run(
                        backend,
                        () -> go(() -> {
                                    assertThatThrownBy(new Signal()::await).isInstanceOf(CancellationException.class);
                                    throw later;
                                })
                                .join()))
                .isInstanceOf(DeadlockException.class)
                .hasSuppressedException(later);
    }

    @OnEveryBackend
    void aResourceThatFailsToCloseUnderCancellationFailsTheRun(Backend backend) {
        var unclosable = new IllegalStateException("close failed");
        AutoCloseable resource = () -> {
            throw unclosable;
        };
        assertThatThrownBy(() -> Runs.run(
                        backend,
                        () -> parkWithCleanup("user", () -> {
                            try (resource) {
                                new Signal().await();
                            }
                        })))
                .isSameAs(unclosable);
    }

    @OnEveryBackend
    void whatCancellationCausesIsACleanExitOnlyInACancelledTask(Backend backend) {
        List<Exception> caused = List.of(
                new CancellationException(),
                new InterruptedException(),
                new InterruptedIOException(),
                new UncheckedIOException(new InterruptedIOException()));
        for (Exception exception : caused) {
            for (boolean cancelled : new boolean[] {true, false}) {
                Throwable thrown = catchThrowable(() -> Runs.run(
                        backend,
                        () -> go(() -> {
                                    if (cancelled) Task.current().cancel();
                                    throw exception;
                                })
                                .join()));
                Throwable unwrapped = thrown instanceof TaskFailedException ? thrown.getCause() : thrown;
                assertThat(unwrapped).isSameAs(cancelled ? null : exception);
            }
        }
    }

    @OnEveryBackend
    void aBrokenConnectionIsAFailureInACancelledTaskToo(Backend backend) {
        List<IOException> failures = List.of(
                new SocketException("Connection reset"),
                new SocketTimeoutException(),
                new ClosedByInterruptException());
        for (IOException failure : failures) {
            var wrapped = new UncheckedIOException(failure);
            assertThatThrownBy(() -> Runs.run(backend, () -> {
                        go(() -> {
                            Task.current().cancel();
                            throw wrapped;
                        });
                    }))
                    .isSameAs(wrapped);
        }
    }

    @OnEveryBackend
    void waitsThatIgnoreCancellationAreAbortedYoungestFirst(Backend backend) {
        Runs.assertAbortsWaits(() -> Runs.run(backend, () -> {
            var neverFree = new Mutex();
            neverFree.lock();
            for (String name : List.of("oldest", "middle", "youngest")) parkWithCleanup(name, neverFree::lock);
        }));
        assertThat(cleaned).containsExactly("youngest", "middle", "oldest");
    }

    @OnEveryBackend
    void cleanupThatCanFinishIsNotAborted(Backend backend) {
        Runs.run(backend, () -> {
            var farewell = Chan.<String>unbuffered();
            var stopping = new Signal();
            go(() -> {
                assertThatThrownBy(stopping::await).isInstanceOf(CancellationException.class);
                uncancellable(() -> {
                    sleep(ofMillis(10));
                    farewell.send("said goodbye");
                });
            });
            go(() -> uncancellable(() -> cleaned.add(farewell.receive())));
        });
        assertThat(cleaned).containsExactly("said goodbye");
    }

    @OnEveryBackend
    void aTaskSpawnedDuringShutdownRunsCancelled(Backend backend) {
        Runs.run(
                backend,
                () -> go(() -> {
                    assertThatThrownBy(new Signal()::await).isInstanceOf(CancellationException.class);
                    go(() -> cleaned.add("cancelled: " + Task.current().isCancelled()));
                }));
        assertThat(cleaned).containsExactly("cancelled: true");
    }

    @OnEveryBackend
    void aTaskThatIgnoresCancellationIsNamedAndNeverGetsPastItsNextWeftCall(Backend backend) throws Exception {
        var gate = Chan.<String>unbuffered().shared();
        var stubborn = new AtomicReference<Task>();
        var scheduler = Scheduler.builder().backend(backend).shutdownGrace(ofMillis(200));
        assertThatIllegalStateException()
                .isThrownBy(() -> scheduler.run(() -> {
                    parkWithCleanup("polite", new Signal()::await);
                    stubborn.set(parkWithCleanup("stubborn", () -> uncancellable(gate::receive)));
                }))
                .withMessageContainingAll("gave up on 1 task", "stubborn", "shutdownGrace");
        gate.trySend("too late");
        awaitLeftBehind(stubborn.get());
        assertThat(cleaned).containsExactly("polite");
    }

    @OnEveryBackend
    void givingUpOnATaskDoesNotHideTheFirstFailure(Backend backend) {
        var boom = new IllegalArgumentException("boom");
        var scheduler = Scheduler.builder().backend(backend).shutdownGrace(ofMillis(200));
        assertThatThrownBy(() -> scheduler.run(() -> {
                    parkWithCleanup("stubborn", () -> uncancellable(() -> sleep(ofDays(1))));
                    throw boom;
                }))
                .isSameAs(boom);
        assertThat(boom.getSuppressed()).singleElement().asString().contains("stubborn");
    }

    @OnEveryBackend
    void interruptingTheCallerOfRunCancelsMain(Backend backend) {
        Thread caller = Thread.currentThread();
        assertThatThrownBy(() -> Runs.run(backend, () -> {
                    parkWithCleanup("other", new Signal()::await);
                    caller.interrupt();
                    sleep(ofDays(1));
                }))
                .isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(cleaned).containsExactly("other");
    }

    @OnEveryBackend
    void callingWaitInsteadOfAwaitGetsAHint(Backend backend) {
        Throwable thrown = catchThrowable(() -> Runs.run(backend, new WaitGroup()::wait));
        assertThat(thrown).isInstanceOf(IllegalMonitorStateException.class).hasStackTraceContaining("has await()");
    }

    @OnEveryBackend
    void aTaskThatIgnoresCancellationAndKeepsSpawningIsGivenUpOn(Backend backend) {
        var scheduler = Scheduler.builder().backend(backend).shutdownGrace(ofMillis(60));
        Body<RuntimeException> stubborn = () -> {
            while (true) {
                go(() -> {});
                uncancellable(() -> sleep(ofMillis(1)));
            }
        };
        assertThatThrownBy(() -> scheduler.run(() -> go("stubborn", stubborn)))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("stubborn");
    }
}
