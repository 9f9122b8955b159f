package dev.weft.test.primitives;

import static dev.weft.Weft.go;
import static dev.weft.test.primitives.Attempt.Ending.CANCELLED;
import static dev.weft.test.primitives.Attempt.Ending.SUCCEEDED;
import static dev.weft.test.primitives.Attempt.Ending.TIMED_OUT;
import static dev.weft.test.primitives.Races.TICK;
import static dev.weft.test.primitives.Races.endingsOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.sync.Semaphore;
import dev.weft.sync.WaitGroup;
import dev.weft.test.primitives.Attempt.Ending;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class LockRacesTest {
    /** Counts who is inside a lock. An unlock may be preempted before it acts and not after, so the count falls after. */
    private static final class Room {
        private int readers;
        private int writers;

        boolean readAndUnlock(Lock held) {
            readers++;
            assertThat(writers).as("writers beside a reader").isZero();
            held.unlock();
            readers--;
            return true;
        }

        boolean writeAndUnlock(Lock held) {
            writers++;
            assertThat(readers + writers).as("holders, a writer among them").isOne();
            held.unlock();
            writers--;
            return true;
        }

        void read(Lock lock) {
            lock.lock();
            readAndUnlock(lock);
        }

        void write(Lock lock) {
            lock.lock();
            writeAndUnlock(lock);
        }
    }

    private static boolean lockWithinATick(Lock lock) throws InterruptedException {
        return lock.tryLock(TICK.toNanos(), TimeUnit.NANOSECONDS);
    }

    @Test
    void aMutexExcludesAndAWaiterThatGivesUpPassesOnItsWakeUp() {
        var endings = endingsOf(() -> {
            var mutex = new Mutex();
            var room = new Room();
            mutex.lock();
            var locker = new Attempt(() -> lockWithinATick(mutex) && room.writeAndUnlock(mutex));
            go("holder", () -> room.writeAndUnlock(mutex));
            room.write(mutex);
            Ending ending = locker.ending();

            assertThat(mutex.tryLock()).as("free at the end").isTrue();
            return ending;
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aWokenWaiterThatIsOvertakenIsWokenAgainEvenIfCancelled() {
        var orders = endingsOf(() -> {
            var mutex = new Mutex();
            var order = new StringBuilder();
            Consumer<String> visit = name -> {
                try (var _ = mutex.hold()) {
                    order.append(name);
                }
            };
            var other = go(() -> visit.accept("b"));
            go("canceller", other::cancel);
            visit.accept("a");
            visit.accept("a");
            other.join();
            return order.toString();
        });

        assertThat(orders).containsExactlyInAnyOrder("aab", "aba", "baa");
    }

    @Test
    @SuppressWarnings("LockNotBeforeTry") // Each run has a lock of its own.
    void aWriterThatGivesUpLetsInTheReaderBehindIt() {
        var endings = endingsOf(() -> {
            var lock = new RWMutex();
            lock.readLock().lock();
            var writer = new Attempt(() -> lockWithinATick(lock.writeLock()));
            lock.readLock().lock();
            Ending ending = writer.ending();
            lock.readLock().unlock();
            lock.readLock().unlock();

            assertThat(lock.writeLock().tryLock()).as("free at the end").isTrue();
            return ending;
        });

        assertThat(endings).containsExactlyInAnyOrder(TIMED_OUT, CANCELLED);
    }

    @Test
    void aWriterThatGivesUpAsTheLastReaderLeavesStrandsNoWriter() {
        var endings = endingsOf(() -> {
            var lock = new RWMutex();
            var room = new Room();
            lock.readLock().lock();
            var writer = new Attempt(() -> lockWithinATick(lock.writeLock()) && room.writeAndUnlock(lock.writeLock()));
            go("reader", () -> room.readAndUnlock(lock.readLock()));
            room.write(lock.writeLock());
            Ending ending = writer.ending();

            assertThat(lock.writeLock().tryLock()).as("free at the end").isTrue();
            return ending;
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aReaderThatGivesUpAsTheWriterLeavesIsNotCountedIn() {
        var endings = endingsOf(() -> {
            var lock = new RWMutex();
            var room = new Room();
            lock.writeLock().lock();
            var reader = new Attempt(() -> lockWithinATick(lock.readLock()) && room.readAndUnlock(lock.readLock()));
            go("writer", () -> room.writeAndUnlock(lock.writeLock()));
            room.write(lock.writeLock());
            Ending ending = reader.ending();

            assertThat(lock.writeLock().tryLock()).as("free at the end").isTrue();
            return ending;
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    @Test
    void aWriterNeverMeetsAReaderOrAnotherWriter() {
        var endings = endingsOf(() -> {
            var lock = new RWMutex();
            var room = new Room();
            var all = new WaitGroup();
            all.go(() -> room.read(lock.readLock()));
            all.go(() -> room.read(lock.readLock()));
            all.go(() -> room.write(lock.writeLock()));
            room.write(lock.writeLock());
            all.await();
            return lock.writeLock().tryLock();
        });

        assertThat(endings).containsExactly(true);
    }

    @Test
    void aSemaphoresHeadWaiterThatGivesUpLetsThroughThoseThatFit() {
        var endings = endingsOf(() -> {
            var permits = new Semaphore(2);
            permits.acquire(1);
            var head = new Attempt(() -> permits.acquireWithin(2, TICK));
            permits.acquire(1);
            Ending ending = head.ending();
            permits.release(2);

            assertThat(freePermits(permits)).isEqualTo(2);
            return ending;
        });

        assertThat(endings).containsExactlyInAnyOrder(TIMED_OUT, CANCELLED);
    }

    @Test
    void aGrantThatRacesWithGivingUpLosesNoPermit() {
        var endings = endingsOf(() -> {
            var permits = new Semaphore(3);
            permits.acquire(3);
            var large = new Attempt(() -> permits.acquireWithin(2, TICK));
            go("releaser", () -> permits.release(3));
            permits.acquire(1);
            Ending ending = large.ending();

            assertThat(freePermits(permits)).isEqualTo(ending == SUCCEEDED ? 0 : 2);
            return ending;
        });

        assertThat(endings).containsExactlyInAnyOrder(Ending.values());
    }

    private static int freePermits(Semaphore permits) {
        int free = 0;
        while (permits.tryAcquire(1)) free++;
        return free;
    }
}
