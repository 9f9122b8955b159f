package dev.weft.spi;

import static dev.weft.Weft.go;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** The wait protocol, in tasks of every backend and on an ordinary thread. */
class SchedulerWaiterTest {
    private static final Operation WAIT = Operation.cancellable("wait");

    private static void inTaskAndThread(Backend backend, Runnable test) {
        Runs.run(backend, test::run);
        test.run();
    }

    @OnEveryBackend
    void aWaiterReadiedBeforeItParksReturnsAtOnce(Backend backend) {
        inTaskAndThread(backend, () -> {
            var self = SchedulerWaiter.current();
            self.arm(WAIT);
            assertThat(self.claim(Outcome.CLOSED)).isTrue();
            assertThat(self.claim(Outcome.WOKEN)).isFalse();
            self.ready();
            assertThat(self.park(Guard.of("Test"), SchedulerClock.NEVER)).isEqualTo(Outcome.CLOSED);
        });
    }

    @OnEveryBackend
    void aStrayUnparkDoesNotEndAWait(Backend backend) {
        inTaskAndThread(backend, () -> {
            var self = SchedulerWaiter.current();
            long deadline = self.clock().deadlineAfter(ofMillis(5));
            LockSupport.unpark(Thread.currentThread());
            self.arm(WAIT);
            assertThat(self.park(Guard.of("Test"), deadline)).isEqualTo(Outcome.TIMED_OUT);
            assertThat(self.clock().nanoTime()).isGreaterThanOrEqualTo(deadline);
            assertThat(self.claim(Outcome.WOKEN)).isFalse();
        });
    }

    @OnEveryBackend
    void wakeTimeoutAndCancellationRaceForOneClaim(Backend backend) {
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            for (int round = 0; round < 300; round++) {
                long nanos = round * 1_000L;
                var armed = new CompletableFuture<SchedulerWaiter>();
                var outcome = new AtomicReference<Outcome>();
                Task task = scheduler.go(() -> {
                    var self = SchedulerWaiter.current();
                    self.arm(WAIT);
                    armed.complete(self);
                    outcome.set(self.park(Guard.of("Test"), self.clock().deadlineAfter(nanos)));
                });
                SchedulerWaiter waiter = armed.join();
                scheduler.go(task::cancel);
                boolean won = waiter.claim(Outcome.WOKEN);
                if (won) waiter.ready();
                task.join();
                assertThat(outcome.get())
                        .isIn(won ? List.of(Outcome.WOKEN) : List.of(Outcome.TIMED_OUT, Outcome.CANCELLED));
            }
        }
    }

    @OnEveryBackend
    void parkingOnAnotherTasksWaiterIsRefused(Backend backend) {
        Runs.run(backend, () -> {
            var mains = SchedulerWaiter.current();
            go(() -> assertThatIllegalStateException()
                            .isThrownBy(() -> mains.park(Guard.of("Test"), SchedulerClock.NEVER))
                            .withMessageContaining("only be parked by itself"))
                    .join();
        });
    }

    @OnEveryBackend
    void stepsOutOfOrderAreRefusedAndTheWaiterStaysUsable(Backend backend) {
        inTaskAndThread(backend, () -> {
            var self = SchedulerWaiter.current();
            var guard = Guard.of("Test");
            assertThatIllegalStateException()
                    .isThrownBy(() -> self.park(guard, SchedulerClock.NEVER))
                    .withMessageContaining("without being armed");
            self.arm(WAIT);
            assertThatIllegalStateException().isThrownBy(() -> self.arm(WAIT)).withMessageContaining("armed again");
            assertThatIllegalStateException().isThrownBy(self::ready).withMessageContaining("without a claim");
            assertThat(self.park(guard, SchedulerClock.PAST)).isEqualTo(Outcome.TIMED_OUT);
        });
    }

    @OnEveryBackend
    void aClaimThatIsNeverReadiedEndsTheRunInsteadOfHangingIt(Backend backend) {
        assertThatIllegalStateException()
                .isThrownBy(() -> Runs.run(backend, () -> {
                    var self = SchedulerWaiter.current();
                    Task main = Task.current();
                    go(() -> {
                        Runs.awaitParked(main);
                        self.claim(Outcome.WOKEN);
                    });
                    self.arm(WAIT);
                    self.park(Guard.of("Test"), SchedulerClock.NEVER);
                }))
                .withMessageContainingAll("task \"main\"", "did not call ready");
    }

    @OnEveryBackend
    void unnamedPrimitivesAndTasksGetTheSameNumbersInEveryRun(Backend backend) {
        for (int run = 0; run < 2; run++) {
            Runs.run(backend, () -> {
                assertThat(Guard.of("Gate")).hasToString("Gate#1");
                assertThat(Guard.of("Gate")).hasToString("Gate#2");
                assertThat(go(() -> {}).name()).isEqualTo("task#2");
            });
        }
    }

    @Test
    void aNameStaysOnOneLine() {
        var guard = Guard.of("Gate");
        guard.name("a\"b\\\n\u001b");
        assertThat(guard).hasToString("Gate \"a\\\"b\\\\\\n\\u001b\"");
    }

    @Test
    void aThreadThatFindsAGuardTakenSleepsAndKeepsItsInterrupt() throws InterruptedException {
        var guard = Guard.of("Test");
        var interruptKept = new AtomicBoolean();
        var contender = new Thread(() -> {
            Thread.currentThread().interrupt();
            guard.lock();
            guard.unlock();
            interruptKept.set(Thread.interrupted());
        });
        guard.lock();
        contender.start();
        while (contender.getState() != Thread.State.TIMED_WAITING) Thread.onSpinWait();
        guard.unlock();
        contender.join();
        assertThat(interruptKept).isTrue();
    }
}
