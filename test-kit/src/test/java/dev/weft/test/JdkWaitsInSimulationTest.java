package dev.weft.test;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.sync.WaitGroup;
import dev.weft.test.internal.Token;
import dev.weft.testing.OnCarrierBackends;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** What a simulation makes of the JDK's waits with no option and no agent. */
@SuppressWarnings({"ThreadPriorityCheck", "LockNotBeforeTry"}) // yields are switches, and some locks are meant to leak
class JdkWaitsInSimulationTest {
    private static Explorer.Options options() {
        return Explorer.options().backend(Backend.VIRTUAL);
    }

    private static void inTasks(int count, Body<?> body) {
        var tasks = new WaitGroup();
        for (int i = 0; i < count; i++) tasks.go(body);
        tasks.await();
    }

    private static Body<?> chargeAcross(Body<?> pause) {
        return () -> {
            var charges = new ArrayList<String>();
            inTasks(2, () -> {
                if (!charges.isEmpty()) return;
                pause.run();
                charges.add("a");
            });
            assertEquals(1, charges.size(), "charges");
        };
    }

    @Test
    void aDoubleChargeAcrossASleepIsFoundAndTold() {
        assertThat(failureOf(options().preemptive().exhaustive(3), chargeAcross(() -> Thread.sleep(1))))
                .hasMessageContainingAll("charges", "waits in Thread.sleep at JdkWaitsInSimulationTest.java:");
    }

    @Test
    void aThreadYieldIsASwitchPoint() {
        assertThat(failureOf(options(), chargeAcross(Thread::yield))).hasMessageContaining("charges");
    }

    @Test
    void aTokenOfVersionOneKeepsTheSwitchHidden() throws Exception {
        Body<?> body = chargeAcross(() -> Thread.sleep(1));
        assertThat(options()
                        .replay(new Token(1, Set.of(), 1, 1, null).toString())
                        .explore(body)
                        .runs())
                .isEqualTo(1);
        assertThat(failureOf(options().replay(new Token(2, Set.of(), 1, 1, null).toString()), body))
                .hasMessageContaining("charges");
    }

    @Test
    void aSleeperMayAlsoGoFirst() {
        var failure = failureOf(options().exhaustive(1), () -> {
            var done = new AtomicBoolean();
            go(() -> done.set(true));
            Thread.sleep(1);
            assertEquals(true, done.get(), "done after a sleep");
        });
        assertThat(failure).hasMessageContaining("done after a sleep");
    }

    private static void sleepHolding(Lock lock) {
        lock.lock();
        try {
            sleep(ofHours(1));
        } finally {
            lock.unlock();
        }
    }

    @Test
    void aLockThatAnotherTaskHoldsIsAnOrdinaryWait() {
        List<Supplier<Lock>> kinds = List.of(
                ReentrantLock::new,
                () -> new ReentrantLock(true),
                () -> new ReentrantReadWriteLock().writeLock(),
                () -> new StampedLock().asWriteLock());
        for (Supplier<Lock> kind : kinds) {
            Exploration search = options().exhaustive(2).explore(() -> {
                Lock lock = kind.get();
                inTasks(3, () -> sleepHolding(lock));
                assertEquals(ofHours(3).toNanos(), Weft.nanoTime());
            });
            assertThat(search.exhausted()).isTrue();
        }
    }

    @Test
    void aWriterWaitsForAReader() {
        Exploration search = options().exhaustive(2).explore(() -> {
            var lock = new ReentrantReadWriteLock();
            Task reader = go(() -> sleepHolding(lock.readLock()));
            sleepHolding(lock.writeLock());
            reader.join();
            assertEquals(ofHours(2).toNanos(), Weft.nanoTime());
        });
        assertThat(search.exhausted()).isTrue();
    }

    @Test
    void aMonitorThatAnotherTaskHoldsIsAnOrdinaryWaitThatRepeatsExactly() {
        Exploration search = options().exhaustive(2).explore(() -> {
            var monitor = new Object();
            inTasks(3, () -> {
                synchronized (monitor) {
                    sleep(ofHours(1));
                }
                yieldNow();
            });
            assertEquals(ofHours(3).toNanos(), Weft.nanoTime());
        });
        assertThat(search.exhausted()).isTrue();
        assertThat(search.runs()).isGreaterThan(20);
    }

    @Test
    void aTimedLockTimesOutWhileItsHolderSleeps() {
        options().runs(2).explore(() -> {
            var lock = new ReentrantLock();
            go(() -> sleepHolding(lock));
            Explorer.settle();
            assertFalse(lock.tryLock(5, MILLISECONDS));
        });
    }

    private static void nest(Object outer, Object inner) {
        synchronized (outer) {
            yieldNow();
            synchronized (inner) {
                yieldNow();
            }
        }
    }

    private static void nestBothWays(Object one, Object other) {
        Task rent = go("rent", () -> nest(one, other));
        nest(other, one);
        rent.join();
    }

    @Test
    void aCycleOfMonitorsIsADeadlockThatNamesItsOwners() {
        var failure = failureOf(options(), () -> nestBothWays(new Object(), new Object()));
        assertThat(failure.getCause()).isInstanceOf(DeadlockException.class);
        assertThat(failure)
                .hasMessageContainingAll("Cycle:", "\"rent\"", "waits in synchronized at", "failed the same way");
    }

    @Test
    void aMonitorThatADeadlockLeftHeldIsNamedAtOnce() {
        var one = new Object();
        var other = new Object();
        var failure = failureOf(options().stallLimit(ofHours(1)), () -> nestBothWays(one, other));
        assertThat(failure.getCause()).isInstanceOf(DeadlockException.class);
        assertThat(failure.getSuppressed()[0]).hasMessageContaining("of an earlier run still holds");
    }

    @Test
    void aLockThatItsHolderNeverReleasesIsADeadlock() {
        var failure = failureOf(options(), () -> {
            var lock = new ReentrantLock();
            go("careless", lock::lock).join();
            lock.lock();
        });
        assertThat(failure).hasMessageContaining("\"careless\" has ended without releasing ReentrantLock");
    }

    @Test
    void aLockThatARealThreadHoldsLetsNoTimePassAndIsNoEscape() throws InterruptedException {
        var lock = new ReentrantLock();
        var monitor = new Object();
        var stop = new AtomicBoolean();
        Thread logger = Thread.ofPlatform().start(() -> {
            while (!stop.get()) {
                lock.lock();
                Thread.yield();
                lock.unlock();
                synchronized (monitor) {
                    Thread.yield();
                }
                LockSupport.parkNanos(1);
            }
        });
        try {
            Body<?> logs = () -> {
                go(() -> sleep(ofHours(1)));
                inTasks(2, () -> {
                    lock.lock();
                    lock.unlock();
                    synchronized (monitor) {
                        assertEquals(0, Weft.nanoTime());
                    }
                });
            };
            // An exhaustive search fails if a run has a step that the one before it lacked.
            for (int i = 0; i < 20; i++) {
                assertThat(options().exhaustive(1).explore(logs).exhausted()).isTrue();
            }
        } finally {
            stop.set(true);
            logger.join();
        }
    }

    @OnCarrierBackends
    void aSubmittedTasksFutureCanBeWaitedFor(Backend backend) {
        Exploration search = options().backend(backend).exhaustive(2).explore(() -> {
            var answer = Scheduler.current().submit(() -> {
                sleep(ofHours(1));
                return 42;
            });
            assertThrows(TimeoutException.class, () -> answer.get(1, MINUTES));
            assertEquals(42, answer.get());
            assertEquals(7, Scheduler.current().submit(() -> 7).join());
        });
        assertThat(search.exhausted()).isTrue();
    }

    @Test
    void othersRunWhileATaskWaitsForALatch() {
        Exploration search = options().exhaustive(2).explore(() -> {
            var latch = new CountDownLatch(2);
            go(latch::countDown);
            go(latch::countDown);
            latch.await();
        });
        assertThat(search.exhausted()).isTrue();
    }

    @Test
    void aLatchThatNeedsTimeToPassNamesTheOption() {
        options().runs(2).explore(Programs::busyOffice);
        var failure = failureOf(options().stallLimit(ofMillis(500)), () -> {
            var latch = new CountDownLatch(1);
            go(() -> {
                sleep(ofMillis(1));
                latch.countDown();
            });
            latch.await();
        });
        assertThat(failure).hasMessageContainingAll("\"main\" has made no Weft call", "add jdkThreads()");
    }

    @Test
    void aCancellationEndsAJdkWait() {
        Exploration search = options().exhaustive(2).explore(() -> {
            Task waiter = go(() -> new CountDownLatch(1).await());
            Task sleeper = go(() -> Thread.sleep(ofHours(1)));
            waiter.cancel();
            sleeper.cancel();
            waiter.join();
            sleeper.join();
        });
        assertThat(search.exhausted()).isTrue();
    }

    @Test
    void aWaitInsideBlockingLetsNobodyElseRun() {
        options().runs(5).explore(() -> {
            int[] inside = {0};
            inTasks(
                    2,
                    () -> blocking(() -> {
                        inside[0]++;
                        Thread.sleep(1);
                        assertEquals(1, inside[0]--);
                    }));
        });
    }
}
