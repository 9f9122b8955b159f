package dev.weft.scope;

import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.testing.Handshakes.awaitJudged;
import static dev.weft.testing.Runs.deadlockReport;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Signal;
import dev.weft.sync.Actor;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

class ScopeDeadlockTest {
    @OnEveryBackend
    void aDeadlineThatATaskWaitsOnOrUnderHoldsOffTheVerdictUntilItPasses(Backend backend) {
        List<Consumer<Context>> waits = List.of(
                Context::await,
                context -> select(context.withCancel().awaiting()),
                context -> assertThatThrownBy(() -> context.run(new Signal()::await))
                        .isInstanceOf(ContextException.class));
        for (var wait : waits) {
            assertThat(deadlockReport(backend, () -> {
                        wait.accept(Context.background().withTimeout(ofMillis(5)));
                        new Signal().named("afterwards").await();
                    }))
                    .contains("afterwards");
        }
    }

    @OnEveryBackend
    void aDeadlineThatNobodyWaitsOnOrUnderHoldsOffNothing(Backend backend) {
        assertThat(deadlockReport(backend, () -> {
                    var context = Context.background().withTimeout(ofHours(1));
                    context.run(() -> selectWithin(ofMillis(1), context.awaiting()));
                    new Signal().named("stuck").await();
                }))
                .contains("stuck");
    }

    @OnEveryBackend
    void aContextThatNobodyCanCancelIsPartOfADeadlock(Backend backend) {
        assertThat(deadlockReport(
                        backend, () -> Context.background().withCancel().await()))
                .contains("Context#", "not cancelled");
        assertThat(deadlockReport(backend, Context.background()::await)).contains("background");
        assertThat(deadlockReport(
                        backend, () -> Context.background().withCancel().run(new Signal().named("inside")::await)))
                .contains("inside");
    }

    @OnEveryBackend
    void aGroupAtItsLimitSaysSo(Backend backend) {
        assertThat(deadlockReport(
                        backend,
                        () -> Group.<RuntimeException>run(group -> {
                            group.limit(1);
                            group.go(() -> group.go(() -> {}));
                        })))
                .contains("at its limit of 1", "1 active member");
    }

    @OnEveryBackend
    void aThreadFromBeforeTheRunMayCancelASharedOrOlderAncestor(Backend backend) {
        List<Consumer<Context>> waits = List.of(
                Context::await,
                context -> select(context.awaiting()),
                context -> assertThatThrownBy(() -> context.run(new Signal()::await))
                        .isInstanceOf(ContextException.class),
                context -> assertThatThrownBy(() -> context.run(() -> Group.<RuntimeException>run(group -> {
                            Task member = group.go(new Signal()::await);
                            Weft.uncancellable(member::join);
                        })))
                        .isInstanceOf(ContextException.class));
        for (var wait : waits) {
            var older = Context.background().withCancel();
            assertThat(cancelLate(backend, () -> older, wait)).isNotNull();
            assertThat(cancelLate(
                            backend, () -> Context.background().withCancel().shared(), wait))
                    .isNotNull();
        }
    }

    @OnEveryBackend
    void aSharedContextExcusesNoWaitThatItsCancellationWouldNotEnd(Backend backend) {
        assertThat(deadlockReport(
                        backend,
                        () -> Context.background()
                                .withCancel()
                                .shared()
                                .run(() -> Weft.uncancellable(new Signal().named("shielded")::await))))
                .contains("shielded");
    }

    /** Returns the error of a descendant, after any wrong verdict would have come. */
    private static ContextException cancelLate(
            Backend backend, Supplier<Context.Cancellable> roots, Consumer<Context> wait) {
        var handOver = new CompletableFuture<Runnable>();
        Actor.outsider(() -> handOver.join().run());
        return Runs.call(backend, () -> {
            Context.Cancellable root = roots.get();
            Task main = Task.current();
            handOver.complete(() -> {
                awaitJudged(main);
                root.cancel();
            });
            Context descendant = root.withCancel();
            wait.accept(descendant);
            return descendant.error();
        });
    }
}
