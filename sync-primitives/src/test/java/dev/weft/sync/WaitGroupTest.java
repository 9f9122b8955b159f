package dev.weft.sync;

import static dev.weft.sync.Actor.joinAll;
import static dev.weft.sync.Actor.parked;
import static dev.weft.testing.Runs.run;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class WaitGroupTest {
    @Everywhere
    void releasesAllWaitersOnlyAtZeroAndIsReusable(Stage stage) {
        stage.run(() -> {
            var group = new WaitGroup();
            for (int round = 0; round < 2; round++) {
                group.await();
                group.add(3);
                var first = parked(group::await);
                var second =
                        parked(() -> assertThat(group.awaitWithin(ofHours(1))).isTrue());
                group.done();
                first.assertParked();
                second.assertParked();
                group.add(-2);
                joinAll(first, second);
            }
        });
    }

    @Everywhere
    void goingBelowZeroOrOverflowingIsMisuseAndKeepsTheCount(Stage stage) {
        stage.run(() -> {
            var group = new WaitGroup().named("jobs");
            assertThatThrownBy(group::done)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll("WaitGroup \"jobs\"", "below zero");
            group.add(1);
            assertThatThrownBy(() -> group.add(Integer.MIN_VALUE)).hasMessageContaining("below zero");
            assertThatThrownBy(() -> group.add(Integer.MAX_VALUE)).hasMessageContaining("MAX_VALUE");
            assertThat(group.awaitWithin(Duration.ZERO)).isFalse();
            group.done();
            assertThat(group.awaitWithin(Duration.ZERO)).isTrue();
        });
    }

    @OnEveryBackend
    void countsItsTasksUntilTheyEndOrAreCancelled(Backend backend) {
        run(backend, () -> {
            var group = new WaitGroup();
            var log = new Log();
            var gate = new Gate();
            Task cancelled = group.go("stuck", new Gate()::pass);
            assertThat(group.awaitWithin(Duration.ZERO)).isFalse();
            group.go(() -> {
                gate.pass();
                group.go(() -> log.add("spawned during the wait"));
            });
            var waiter = parked(group::await);
            cancelled.cancel();
            cancelled.join();
            waiter.assertParked();
            gate.open();
            waiter.join();
            log.assertIs("spawned during the wait");
            assertThat(cancelled.name()).isEqualTo("stuck");
        });
    }

    @OnEveryBackend
    void aMembersFailureFailsTheRunBeforeAnyWaiterReturns(Backend backend) {
        var failure = new IllegalArgumentException("boom");
        var log = new Log();
        assertThatThrownBy(() -> run(backend, () -> {
                    var group = new WaitGroup();
                    group.go(() -> {
                        throw failure;
                    });
                    group.await();
                    log.add("returned");
                }))
                .isSameAs(failure);
        if (Runs.takesTurns(backend)) log.assertIs();
    }

    @OnEveryBackend
    void aMemberThatAlsoCallsDoneFailsTheRun(Backend backend) {
        assertThatThrownBy(() -> run(backend, () -> {
                    var group = new WaitGroup();
                    group.go(group::done).join();
                }))
                .hasMessageContaining("not at all in a task from go");
    }

    @Test
    void aRefusedSpawnIsNotCounted() {
        var group = new WaitGroup();
        assertThatThrownBy(() -> group.go(() -> {})).isInstanceOf(IllegalStateException.class);
        Weft.run(() -> {
            assertThatThrownBy(() -> group.go(null)).isInstanceOf(NullPointerException.class);
            assertThatThrownBy(() -> group.go(null, () -> {})).isInstanceOf(NullPointerException.class);
        });
        assertThat(group.awaitWithin(Duration.ZERO)).isTrue();
    }

    @Everywhere
    void anAddRightAfterTheLastDoneHoldsNobodyBack(Stage stage) {
        stage.run(() -> {
            var group = new WaitGroup();
            group.add(1);
            var waiter = parked(group::await);
            group.done();
            group.add(1);
            waiter.join();
        });
    }

    @Everywhere
    void aWaiterThatGivesUpChangesNothing(Stage stage) {
        stage.run(() -> {
            var group = new WaitGroup();
            group.add(1);
            var quitter = parked(group::await);
            var patient = parked(group::await);
            quitter.cancelAndJoin();
            assertThat(group.awaitWithin(ofMillis(1))).isFalse();
            assertThatThrownBy(() -> group.awaitWithin(null)).hasMessageContaining("timeout is null");
            patient.assertParked();
            group.done();
            patient.join();
        });
    }
}
