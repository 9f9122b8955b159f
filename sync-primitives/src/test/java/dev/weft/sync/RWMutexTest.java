package dev.weft.sync;

import static dev.weft.Weft.yieldNow;
import static dev.weft.sync.Actor.joinAll;
import static dev.weft.sync.Actor.parked;
import static dev.weft.sync.Actor.start;
import static dev.weft.sync.Actor.together;
import static dev.weft.testing.Runs.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.testing.OnCarrierBackends;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;

@SuppressWarnings("LockNotBeforeTry") // These tests leave locks held, or have others release them.
class RWMutexTest {
    @Everywhere
    void readersShareAndAWriterExcludes(Stage stage) {
        stage.run(() -> {
            var rw = new RWMutex();
            together(5, _ -> rw.readLock()::lock);
            for (int i = 0; i < 5; i++) {
                assertThat(rw.writeLock().tryLock()).isFalse();
                rw.readLock().unlock();
            }
            try (var _ = rw.holdWrite()) {
                assertThat(rw.readLock().tryLock()).isFalse();
            }
        });
    }

    @Everywhere
    void readersNeverSeeAWriteHalfDone(Stage stage) {
        stage.run(() -> {
            var rw = new RWMutex();
            int[] pair = {0, 0};
            together(6, actor -> () -> {
                for (int i = 0; i < 100; i++) {
                    boolean writes = actor < 2;
                    try (var _ = writes ? rw.holdWrite() : rw.holdRead()) {
                        int left = writes ? ++pair[0] : pair[0];
                        yieldNow();
                        assertThat(writes ? ++pair[1] : pair[1]).isEqualTo(left);
                    }
                }
            });
            assertThat(pair).containsExactly(200, 200);
        });
    }

    @Everywhere
    void aWaitingWriterHoldsBackNewReadersAndEntersWhenTheOldOnesLeave(Stage stage) {
        stage.run(() -> {
            var rw = new RWMutex();
            rw.readLock().lock();
            assertThat(rw.readLock().tryLock())
                    .as("nested, with no writer waiting")
                    .isTrue();
            var writer = parked(rw.writeLock()::lock);
            assertThat(rw.readLock().tryLock()).isFalse();
            var reader = parked(rw.readLock()::lock);
            rw.readLock().unlock();
            writer.assertParked();
            rw.readLock().unlock();
            writer.join();
            reader.assertParked();
            rw.writeLock().unlock();
            reader.join();
        });
    }

    @Everywhere
    void aWriteUnlockAdmitsEveryWaitingReaderBeforeTheNextWriter(Stage stage) {
        stage.run(() -> {
            var rw = new RWMutex();
            rw.writeLock().lock();
            var early = parked(rw.readLock()::lock);
            var writer = parked(rw.writeLock()::lock);
            var late = parked(rw.readLock()::lock);
            rw.writeLock().unlock();
            joinAll(early, late);
            rw.readLock().unlock();
            writer.assertParked();
            rw.readLock().unlock();
            writer.join();
        });
    }

    @Everywhere
    void releasingTheWrongSideIsMisuseWithOrWithoutWaiters(Stage stage) {
        stage.run(() -> {
            var rw = new RWMutex();
            for (Lock held : List.of(rw.readLock(), rw.writeLock())) {
                Lock other = held.equals(rw.readLock()) ? rw.writeLock() : rw.readLock();
                held.lock();
                assertThatThrownBy(other::unlock).isInstanceOf(IllegalMonitorStateException.class);
                var waiter = parked(other::lock);
                assertThatThrownBy(other::unlock).isInstanceOf(IllegalMonitorStateException.class);
                held.unlock();
                waiter.join();
                other.unlock();
            }
        });
    }

    @Everywhere
    void aCancelledWriterLetsInTheReadersThatItAloneHeldBack(Stage stage) {
        stage.run(() -> {
            var rw = new RWMutex();
            rw.readLock().lock();
            var firstWriter = parked(rw.writeLock()::lockInterruptibly);
            var between = parked(rw.readLock()::lock);
            var secondWriter = parked(rw.writeLock()::lockInterruptibly);
            var last = parked(rw.readLock()::lock);
            firstWriter.cancel();
            between.join();
            last.assertParked();
            secondWriter.cancel();
            last.join();
            assertThat(rw.readLock().tryLock()).isTrue();
        });
    }

    @Everywhere
    void aWriterThatTimesOutLetsInTheReadersBehindIt(Stage stage) {
        stage.run(() -> {
            var rw = new RWMutex();
            rw.readLock().lock();
            var timedOut = new AtomicBoolean();
            var writer = start(() -> timedOut.set(!rw.writeLock().tryLock(20, TimeUnit.MILLISECONDS)));
            while (!timedOut.get() && rw.readLock().tryLock()) yieldNow();
            rw.readLock().lock();
            writer.join();
            assertThat(timedOut).isTrue();
        });
    }

    @Everywhere
    void aWriterThatGivesUpAdmitsNobodyWhileAnotherWrites(Stage stage) {
        stage.run(() -> {
            var rw = new RWMutex();
            rw.writeLock().lock();
            var quitter = parked(rw.writeLock()::lockInterruptibly);
            var reader = parked(rw.readLock()::lock);
            quitter.cancel();
            assertThat(quitter.thrown()).isInstanceOf(InterruptedException.class);
            reader.assertParked();
            rw.writeLock().unlock();
            reader.join();
        });
    }

    @OnCarrierBackends
    void theLastReaderSkipsAWriterThatHasJustGivenUp(Backend backend) {
        run(backend, () -> {
            var rw = new RWMutex();
            rw.readLock().lock();
            var quitter = parked(rw.writeLock()::lockInterruptibly);
            var reader = parked(rw.readLock()::lock);
            quitter.cancel();
            rw.readLock().unlock();
            assertThat(rw.writeLock().tryLock()).isFalse();
            reader.join();
        });
    }
}
