package dev.weft.contract;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.Weft.yieldNow;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Cancelling and joining tasks. */
class CancellationTest {
    @OnEveryBackend
    void cancellingAParkedTaskMakesItThrowAndLeaveTheQueue(Backend backend) {
        Runs.run(backend, () -> {
            var jobs = Chan.<String>unbuffered().named("jobs");
            Task worker = go(
                    "worker",
                    () -> assertThatThrownBy(jobs::receive)
                            .isInstanceOf(CancellationException.class)
                            .hasMessage("task \"worker\" was cancelled in receive on Chan \"jobs\""));
            awaitParked(worker);
            worker.cancel();
            assertThat(jobs.trySend("late")).isFalse();
            worker.join();
            assertThat(worker.isCancelled()).isTrue();
        });
    }

    @OnEveryBackend
    void cancellationOutlivesASwallowedInterrupt(Backend backend) {
        Runs.run(backend, () -> {
            var ready = Chan.<String>buffered(1);
            ready.send("untouched");
            go(() -> {
                        Task.current().cancel();
                        Thread.interrupted();
                        assertThatThrownBy(ready::receive).isInstanceOf(CancellationException.class);
                        assertThatThrownBy(Weft::yieldNow).isInstanceOf(CancellationException.class);
                    })
                    .join();
            assertThat(ready.tryReceive()).isEqualTo("untouched");
        });
    }

    @OnEveryBackend
    void aTaskWhoseWeftWaitThrowsIsNotInterruptedHoweverOftenItIsCancelled(Backend backend) {
        Runs.run(backend, () -> {
            Task task = go(() -> {
                assertThatThrownBy(new Signal()::await).isInstanceOf(CancellationException.class);
                assertThat(Thread.interrupted()).isFalse();
                Task.current().cancel();
                assertThat(Thread.interrupted()).isFalse();
            });
            awaitParked(task);
            task.cancel();
            task.join();
        });
    }

    @OnEveryBackend
    void cancellingATaskThatHasEndedDoesNothing(Backend backend) {
        Runs.run(backend, () -> {
            Task task = go(() -> {});
            task.join();
            task.cancel();
            assertThat(task.isCancelled()).isFalse();
        });
    }

    @OnCarrierBackends
    void aTaskCancelledBeforeItStartsStillRunsItsBody(Backend backend) {
        var sawCancellation = new AtomicBoolean();
        Runs.run(backend, () -> {
            Task task = go(() -> sawCancellation.set(Task.current().isCancelled()));
            task.cancel();
            task.join();
        });
        assertThat(sawCancellation).isTrue();
    }

    @OnEveryBackend
    void aHandOffThatWonIsNotUndoneByALaterCancel(Backend backend) {
        var received = new AtomicReference<String>();
        Runs.run(backend, () -> {
            var chan = Chan.<String>unbuffered();
            Task receiver = go(() -> received.set(chan.receive()));
            awaitParked(receiver);
            assertThat(chan.trySend("kept")).isTrue();
            receiver.cancel();
            receiver.join();
        });
        assertThat(received).hasValue("kept");
    }

    @OnCarrierBackends
    void aHandOffThatWonIsNotUndoneByATimeoutThatPassesBeforeTheTaskRuns(Backend backend) {
        var time = new AtomicReference<>(Instant.EPOCH);
        var chan = Chan.<String>unbuffered();
        try (var scheduler =
                Scheduler.builder().backend(backend).clock(time::get).hosted()) {
            var received = scheduler.submit(() -> chan.receiveWithin(ofSeconds(1)));
            scheduler.pump(ofDays(1));
            assertThat(chan.trySend("kept")).isTrue();
            time.set(Instant.EPOCH.plusSeconds(2));
            scheduler.pump(ofDays(1));
            assertThat(received).isCompletedWithValue("kept");
        }
    }

    @OnEveryBackend
    void afterACancelTheNextWaiterGetsTheHandOff(Backend backend) {
        var received = new CopyOnWriteArrayList<String>();
        Runs.run(backend, () -> {
            var chan = Chan.<String>unbuffered();
            Task first = go(() -> received.add("first " + chan.receive()));
            awaitParked(first);
            Task second = go(() -> received.add("second " + chan.receive()));
            awaitParked(second);
            first.cancel();
            assertThat(chan.trySend("x")).isTrue();
            second.join();
        });
        assertThat(received).containsExactly("second x");
    }

    @OnEveryBackend
    void anOutsiderCanCancelATaskAtAnyMoment(Backend backend) {
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            for (int round = 0; round < 500; round++) {
                Task task = scheduler.go(() -> new Signal().await());
                for (int spin = 0; spin < round; spin++) Thread.onSpinWait();
                task.cancel();
                task.join();
                assertThat(task.isCancelled()).isTrue();
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    void interruptingATasksThreadEndsItsWaitWithoutCancellingIt(Backend backend) {
        Runs.run(backend, () -> {
            var thread = new AtomicReference<Thread>();
            Task task = go(() -> {
                thread.set(Thread.currentThread());
                assertThatThrownBy(new Signal()::await).hasMessageContaining("was interrupted");
                assertThat(Thread.interrupted()).isTrue();
                yieldNow();
            });
            awaitParked(task);
            thread.get().interrupt();
            task.join();
            assertThat(task.isCancelled()).isFalse();
        });
    }

    @OnEveryBackend
    @SuppressWarnings("LockNotBeforeTry") // The mutex is a gate, which nobody needs to reopen.
    void oneTasksInterruptFlagReachesNoOtherAndSurvivesASwitch(Backend backend) {
        Runs.run(backend, () -> {
            var gate = new Mutex();
            gate.lock();
            Task flagged = go(() -> {
                Thread.currentThread().interrupt();
                gate.lock();
                assertThat(Thread.currentThread().isInterrupted()).isTrue();
            });
            awaitParked(flagged);
            go(() -> Thread.currentThread().interrupt());
            go(() -> assertThat(Thread.currentThread().isInterrupted()).isFalse())
                    .join();
            gate.unlock();
            flagged.join();
        });
    }

    @OnEveryBackend
    void uncancellableCleanupCanWaitAndTheCancellationIsBackAfterwards(Backend backend) {
        Runs.run(backend, () -> {
            var farewell = Chan.<String>unbuffered();
            Task task = go(() -> {
                Task.current().cancel();
                uncancellable(() -> {
                    assertThat(Thread.currentThread().isInterrupted()).isFalse();
                    farewell.send("bye");
                });
                assertThat(Thread.interrupted()).isFalse();
                assertThatThrownBy(Weft::yieldNow).isInstanceOf(CancellationException.class);
            });
            assertThat(farewell.receive()).isEqualTo("bye");
            task.join();
        });
    }

    @OnEveryBackend
    void aCancelThatArrivesDuringUncancellableCleanupWaitsForItsEnd(Backend backend) {
        Runs.run(backend, () -> {
            var proceed = new Signal();
            var cleaned = new AtomicBoolean();
            Task task = go(() -> {
                uncancellable(proceed::await);
                cleaned.set(true);
                assertThatThrownBy(Weft::yieldNow).isInstanceOf(CancellationException.class);
            });
            awaitParked(task);
            task.cancel();
            proceed.fire();
            task.join();
            assertThat(cleaned).isTrue();
        });
    }

    @OnEveryBackend
    void aJoinReturnsOnlyAfterTheTasksFinallyBlocks(Backend backend) {
        Runs.run(backend, () -> {
            int[] cleaned = {0};
            Task task = go(() -> {
                try {
                    sleep(ofDays(1));
                } finally {
                    uncancellable(Weft::yieldNow);
                    cleaned[0]++;
                }
            });
            assertThat(task.joinWithin(Duration.ZERO)).isFalse();
            assertThat(task.joinWithin(ofMillis(1))).isFalse();
            task.cancel();
            task.join();
            assertThat(cleaned).containsExactly(1);
            assertThat(task.joinWithin(Duration.ZERO)).isTrue();
        });
    }

    @OnCarrierBackends
    void joiningAFinishedTaskDoesNotPark(Backend backend) {
        Runs.run(backend, () -> {
            Task finished = go(() -> {});
            finished.join();
            Task other = go(() -> {});
            finished.join();
            assertThat(other.isDone()).isFalse();
        });
    }

    @OnEveryBackend
    void joiningOneselfIsRefusedAndTheTaskCarriesOn(Backend backend) {
        Runs.run(backend, () -> {
            assertThatIllegalStateException().isThrownBy(Task.current()::join).withMessageContaining("join itself");
            go(() -> {}).join();
        });
    }
}
