package dev.weft.contract;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.chan.Select.select;
import static dev.weft.contract.Verdicts.assertDeadlocks;
import static dev.weft.contract.Verdicts.lateSend;
import static dev.weft.contract.Verdicts.once;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.chan.Signal;
import dev.weft.contract.Verdicts.OlderThread;
import dev.weft.scope.Context;
import dev.weft.sync.Held;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Which waits make a deadlock. Each rule has a test that must fire and one that must not. */
@SuppressWarnings("LockNotBeforeTry") // A lock that stays held is how these tests deadlock.
class DeadlockVerdictTest {
    /** Runs a job on a thread that then ends, since one that lived on would keep every verdict off. */
    private static void outside(Runnable job) {
        new Thread(job).start();
    }

    @OnEveryBackend
    void firesWhenTheLastRunnableTaskParks(Backend backend) {
        assertDeadlocks(backend, () -> Chan.unbuffered().receive());
    }

    @OnEveryBackend
    void firesWhenTheLastRunnableTaskEnds(Backend backend) {
        assertDeadlocks(backend, () -> {
            Task main = Task.current();
            go(() -> awaitParked(main));
            new Signal().await();
        });
    }

    @OnEveryBackend
    void neverFiresWhileTasksKeepWakingEachOther(Backend backend) {
        int rallies = Runs.call(backend, () -> {
            var ball = Chan.<Integer>unbuffered();
            go(() -> {
                while (true) ball.send(ball.receive() + 1);
            });
            int count = 0;
            while (count < 3_000) {
                ball.send(count);
                count = ball.receive();
            }
            return count;
        });
        assertThat(rallies).isEqualTo(3_000);
    }

    @OnEveryBackend
    void aSleepOrATimedWaitHoldsItOffUntilItEnds(Backend backend) {
        var woke = new AtomicInteger();
        assertDeadlocks(backend, () -> {
            go(() -> {
                sleep(ofMillis(10));
                woke.incrementAndGet();
                new Signal().awaitWithin(ofMillis(10));
                woke.incrementAndGet();
            });
            new Signal().await();
        });
        assertThat(woke).hasValue(2);
    }

    @OnEveryBackend
    void aTimeoutThatWasNotNeededDoesNotHoldItOff(Backend backend) {
        assertDeadlocks(backend, () -> {
            var chan = Chan.<Integer>unbuffered();
            go(lateSend(chan)::run);
            chan.receiveWithin(ofDays(1));
            chan.receive();
        });
    }

    @OnEveryBackend
    void firesOnAChannelThatWasMadeOrUsedOutsideTheRun(Backend backend) {
        var chan = Chan.<Integer>buffered(1);
        chan.send(1);
        assertDeadlocks(backend, () -> chan.send(2));
    }

    /** Runs a wait that only its being shared keeps from a verdict. */
    private static void assertSparedInALoneJvm(Backend backend, Body<RuntimeException> wait) {
        // Nothing could end this run but JUnit's timeout, which is on the list of bystanders.
        assertThatThrownBy(() -> assertTimeoutPreemptively(ofMillis(100), () -> Runs.run(backend, wait)))
                .hasMessageContaining("timed out");
    }

    @OnEveryBackend
    void aSharedChannelIsNeverPartOfAVerdict(Backend backend) {
        assertSparedInALoneJvm(backend, () -> Chan.unbuffered().shared().receive());
    }

    @OnEveryBackend
    void aSharedContextKeepsTheWaitsUnderItOutOfAVerdict(Backend backend) {
        try (var context = Context.background().withCancel().shared()) {
            assertSparedInALoneJvm(backend, () -> context.run(new Signal()::await));
        }
    }

    @OnEveryBackend
    void aSharedChannelThatNobodyWaitsOnDoesNotHoldItOff(Backend backend) {
        assertDeadlocks(backend, () -> {
            Chan.<Integer>buffered(1).shared().send(1);
            Chan.unbuffered().receive();
        });
    }

    @OnEveryBackend
    void oneSharedCaseKeepsASelectOutOfAVerdict(Backend backend) {
        assertSparedInALoneJvm(
                backend,
                () -> select(
                        Chan.unbuffered().receiving(),
                        Chan.unbuffered().shared().receiving()));
    }

    @OnEveryBackend
    void firesOnASelectWithOnlyUnsharedCasesOrNone(Backend backend) {
        assertDeadlocks(backend, () -> select(Chan.unbuffered().receiving(), new Signal().awaiting()));
        assertDeadlocks(backend, Select::select);
    }

    @OnEveryBackend
    void firesOnALockMadeOutsideTheRun(Backend backend) {
        var mutex = new Mutex();
        mutex.hold().close();
        assertDeadlocks(backend, () -> {
            mutex.lock();
            mutex.lock();
        });
    }

    @OnEveryBackend
    void aLockThatAnOutsiderHoldsIsOpen(Backend backend) {
        Runs.run(backend, () -> {
            var mutex = new Mutex();
            var locked = new CompletableFuture<Boolean>();
            outside(() -> locked.complete(mutex.tryLock()));
            assertThat(Weft.await(locked)).isTrue();
            outside(once(Task.current(), mutex::unlock));
            mutex.lock();
        });
    }

    @OnEveryBackend
    void firesOnceTheOutsiderAmongALocksHoldersHasLeft(Backend backend) {
        var left = new AtomicBoolean();
        assertDeadlocks(backend, () -> {
            var lock = new RWMutex();
            var reading = new CompletableFuture<Held>();
            outside(() -> reading.complete(lock.holdRead()));
            Held outsiders = Weft.await(reading);
            lock.readLock().lock();
            outside(once(Task.current(), () -> {
                left.set(!lock.readLock().tryLock());
                outsiders.close();
            }));
            lock.writeLock().lock();
        });
        assertThat(left)
                .as("the writer was still waiting when the outsider left")
                .isTrue();
    }

    @OnEveryBackend
    void aSharedLockIsOpenWhoeverHoldsIt(Backend backend) {
        Runs.run(backend, () -> {
            var mutex = new Mutex().shared();
            mutex.lock();
            outside(once(Task.current(), mutex::unlock));
            mutex.lock();
            assertThat(mutex.tryLock()).isFalse();
        });
    }

    @OnEveryBackend
    void aCycleOfLocksIsNoVerdictWhileAThirdTaskCanUnlockOne(Backend backend) {
        Runs.run(backend, () -> {
            Mutex[] locks = {new Mutex(), new Mutex()};
            var bothHeld = new WaitGroup();
            bothHeld.add(2);
            Task[] pair = new Task[2];
            for (int i = 0; i < 2; i++) {
                int mine = i;
                pair[i] = go(() -> {
                    locks[mine].lock();
                    bothHeld.done();
                    bothHeld.await();
                    locks[1 - mine].lock();
                    if (mine == 1) locks[1].unlock();
                });
            }
            bothHeld.await();
            once(pair[1], locks[0]::unlock).run();
            pair[0].join();
            assertThat(pair[1].joinWithin(ofDays(1))).isTrue();
        });
    }

    @OnEveryBackend
    void firesOnTasksThatJoinEachOther(Backend backend) {
        assertDeadlocks(backend, () -> go(Task.current()::join).join());
    }

    @OnEveryBackend
    void aJoinOfAnotherSchedulersTaskIsOpen(Backend backend) {
        try (var other = Scheduler.builder().backend(backend).start()) {
            var waiter = new CompletableFuture<Task>();
            Task foreign = other.go(() -> once(Weft.await(waiter), () -> {}).run());
            Runs.run(backend, () -> {
                waiter.complete(Task.current());
                foreign.join();
            });
            assertThat(foreign.isDone()).isTrue();
        }
    }

    @OnEveryBackend
    void aPendingAwaitHoldsItOffForAsLongAsItLasts(Backend backend) {
        var awaited = new AtomicInteger();
        assertDeadlocks(backend, () -> {
            var future = new CompletableFuture<Integer>();
            outside(once(Task.current(), () -> future.complete(1)));
            awaited.set(Weft.await(future));
            new Signal().await();
        });
        assertThat(awaited).hasValue(1);
    }

    @OnEveryBackend
    void aPendingBlockingCallHoldsItOffForAsLongAsItLasts(Backend backend) {
        var returned = new AtomicBoolean();
        assertDeadlocks(backend, () -> {
            blocking(once(Task.current(), () -> returned.set(true))::run);
            new Signal().await();
        });
        assertThat(returned).isTrue();
    }

    @OnEveryBackend
    void aTaskInAJdkWaitHoldsItOffForAsLongAsThatLasts(Backend backend) {
        var returned = new AtomicBoolean();
        assertDeadlocks(backend, () -> {
            var latch = new CountDownLatch(1);
            outside(once(Task.current(), latch::countDown));
            go(() -> {
                latch.await();
                returned.set(true);
            });
            new Signal().await();
        });
        assertThat(returned).isTrue();
    }

    @OnEveryBackend
    void aSocketThatWasUsedAndClosedHidesNoDeadlock(Backend backend) {
        assertDeadlocks(backend, () -> {
            try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                    var client = new Socket(server.getInetAddress(), server.getLocalPort());
                    var accepted = server.accept()) {
                go(() -> client.getOutputStream().write(7));
                if (backend == Backend.CONTINUATION) yieldNow();
                assertThat(accepted.getInputStream().read()).isEqualTo(7);
            }
            Chan.unbuffered().receive();
        });
    }

    @OnEveryBackend
    void tasksLeftParkedByAFinishedMainAreNoDeadlock(Backend backend) {
        Task left = Runs.call(backend, () -> {
            Task task = go(() -> Chan.unbuffered().receive());
            awaitParked(task);
            return task;
        });
        assertThat(left.isDone()).isTrue();
    }

    @OnEveryBackend
    void aStartedSchedulerIsOpenUntilItIsShutDown(Backend backend) {
        var scheduler = Scheduler.builder().backend(backend).start();
        Task stuck = scheduler.go(() -> new Signal().await());
        once(stuck, () -> assertThat(stuck.isCancelled()).isFalse()).run();
        assertThatThrownBy(scheduler.asExecutorService()::close).isInstanceOf(DeadlockException.class);
    }

    @OnEveryBackend
    void aReaderBehindAnOutsideWriterThatGivesUpIsNoDeadlock(Backend backend) {
        try (var writing = new OlderThread();
                var interrupting = new OlderThread()) {
            Runs.run(backend, () -> {
                var rw = new RWMutex();
                var outsideWriter = new AtomicReference<Thread>();
                try (var _ = rw.holdRead()) {
                    writing.run(() -> {
                        outsideWriter.set(Thread.currentThread());
                        var _ = catchThrowable(rw.writeLock()::lockInterruptibly);
                    });
                    while (rw.readLock().tryLock()) {
                        rw.readLock().unlock();
                        Weft.yieldNow();
                    }
                    Task reader = Weft.go(() -> rw.holdRead().close());
                    Runs.awaitParked(reader);
                    Runs.awaitParked(Weft.go(() -> rw.holdWrite().close()));
                    interrupting.run(Verdicts.once(Task.current(), outsideWriter.get()::interrupt));
                    assertThatCode(reader::join).doesNotThrowAnyException();
                }
            });
        }
    }
}
