package dev.weft.contract;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Signal;
import dev.weft.scope.Context;
import dev.weft.scope.Group;
import dev.weft.spi.TaskOwner;
import dev.weft.sync.Once;
import dev.weft.sync.SingleFlight;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.WeftLog;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Weft suppresses nothing on an exception that callers share, and logs what it would have suppressed. */
class SharedFailuresTest {
    private static final String LOGGED = "that other callers share";

    private final IllegalStateException shared = new IllegalStateException("no config");
    private final IllegalArgumentException own = new IllegalArgumentException("this request's own");

    private String fail() {
        throw shared;
    }

    private void failWhenCancelled() {
        try {
            new Signal().shared().await();
        } finally {
            failOwn();
        }
    }

    private void failOwn() {
        throw own;
    }

    /** Returns what a group throws whose first failure is the body's, and whose second is {@link #own}. */
    private Throwable failTwice(Body<Exception> first) {
        return catchThrowable(() -> Group.<Exception>run(group -> {
            awaitParked(group.go(this::failWhenCancelled));
            first.run();
        }));
    }

    private void assertThrownUntouched(Throwable expected, Body<Exception> first) {
        try (var log = new WeftLog()) {
            assertThat(failTwice(first)).isSameAs(expected).hasNoSuppressedExceptions();
            assertThat(log.await(LOGGED)).contains(expected.getClass().getName());
        }
    }

    @OnEveryBackend
    void aGroupLeavesTheFailureOfAOnceValueAlone(Backend backend) {
        Supplier<String> config = Once.value(this::fail);
        run(backend, () -> {
            for (int request = 0; request < 2; request++) {
                assertThrownUntouched(shared, () -> {
                    var _ = config.get();
                });
            }
        });
    }

    @OnEveryBackend
    void aRunLeavesASharedFailureAlone(Backend backend) {
        Supplier<String> config = Once.value(this::fail);
        try (var log = new WeftLog()) {
            Throwable thrown = catchThrowable(() -> run(backend, () -> {
                awaitParked(go(this::failWhenCancelled));
                var _ = config.get();
            }));
            assertThat(thrown).isSameAs(shared).hasNoSuppressedExceptions();
            log.await(LOGGED);
        }
    }

    @OnEveryBackend
    void theRunnerOfAFlightThatOthersJoinedLeavesItsFailureAlone(Backend backend) {
        var flight = new SingleFlight<String, String>();
        run(backend, () -> {
            Task[] joiner = new Task[1];
            assertThrownUntouched(
                    shared,
                    () -> flight.call("key", () -> {
                        joiner[0] = go(() -> assertThat(catchThrowable(() -> flight.call("key", () -> "unused")))
                                .isSameAs(shared));
                        awaitParked(joiner[0]);
                        return fail();
                    }));
            joiner[0].join();
        });
    }

    @OnEveryBackend
    void theFailureOfAFlightThatNobodyJoinedIsNotShared(Backend backend) {
        var flight = new SingleFlight<String, String>();
        run(
                backend,
                () -> assertThat(failTwice(() -> flight.call("key", this::fail)))
                        .isSameAs(shared));
        assertThat(shared.getSuppressed()).containsExactly(own);
    }

    @OnEveryBackend
    void aGroupLeavesTheErrorAndTheCauseOfAContextAlone(Backend backend) {
        var context = Context.background().withCancel();
        context.cancel(shared);
        run(backend, () -> {
            assertThrownUntouched(context.error(), context::check);
            assertThrownUntouched(shared, () -> {
                throw (Exception) context.cause();
            });
        });
    }

    @OnEveryBackend
    void eachCallerOfAwaitGetsItsOwnWrapperAndTheCauseIsLeftAlone(Backend backend) {
        CompletableFuture<String> future = CompletableFuture.completedFuture("").thenApply(_ -> fail());
        run(backend, () -> {
            for (int request = 0; request < 2; request++) {
                Throwable thrown = failTwice(() -> Weft.await(future));
                assertThat(thrown)
                        .isInstanceOf(CompletionException.class)
                        .cause()
                        .isSameAs(shared);
                assertThat(thrown.getSuppressed()).containsExactly(own);
            }
            assertThat(catchThrowable(future::join)).hasNoSuppressedExceptions();
            assertThrownUntouched(shared, () -> {
                throw (Exception) catchThrowable(() -> Weft.await(future)).getCause();
            });
        });
    }

    @OnEveryBackend
    void aSharedFailureThatComesLaterIsSuppressedOnTheFirst(Backend backend) {
        TaskOwner.markShared(own);
        run(backend, () -> assertThat(failTwice(this::fail).getSuppressed()).containsExactly(own));
    }

    @OnEveryBackend
    @SuppressWarnings("WaitNotInLoop") // It is the mistake that the hint is for.
    void noHintIsAddedToASharedFailure(Backend backend) {
        Throwable mistake = catchThrowable(() -> new Object().wait());
        TaskOwner.markShared(mistake);
        assertThat(catchThrowable(() -> run(backend, () -> {
                    throw (Exception) mistake;
                })))
                .isSameAs(mistake)
                .hasNoSuppressedExceptions();
    }

    @Test
    void marksOutliveASweepAndKeepNothingAlive() {
        TaskOwner.markShared(shared);
        var forgotten = new WeakReference<Throwable>(marked());
        while (!forgotten.refersTo(null)) System.gc();
        for (int i = 0; i < 1000; i++) marked();
        try (var log = new WeftLog()) {
            assertThat(TaskOwner.combine(List.of(shared, own))).hasNoSuppressedExceptions();
            log.await(LOGGED);
        }
    }

    private static Throwable marked() {
        var failure = new IllegalStateException();
        TaskOwner.markShared(failure);
        return failure;
    }
}
