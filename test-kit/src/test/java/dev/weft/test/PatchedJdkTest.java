package dev.weft.test;

import static dev.weft.test.JdkThreadsTest.assertExhausted;
import static dev.weft.test.JdkThreadsTest.options;
import static dev.weft.test.JdkThreadsTest.unchecked;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.WithAgent;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Random;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Exchanger;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Test;

/** What {@code jdkThreads()} does with the agent. */
@WithAgent
@SuppressWarnings({"ThreadPriorityCheck", "JavaUtilDate", "LockNotBeforeTry"}) // it tries plain Java as people write it
class PatchedJdkTest {
    private static final long HOUR = ofHours(1).toNanos();

    private static Thread start(Body<?> body) {
        var thread = new Thread(unchecked(body));
        thread.start();
        return thread;
    }

    private static void assertTakesAnHour(Body<?> body) {
        assertExhausted(() -> {
            long before = System.nanoTime();
            body.run();
            assertEquals(HOUR, System.nanoTime() - before);
            assertEquals(HOUR, Weft.nanoTime());
        });
    }

    @Test
    void everyTimedWaitOfTheJdkIsVirtualAndExact() {
        assertTakesAnHour(() -> Thread.sleep(ofHours(1)));
        assertTakesAnHour(() -> Weft.blocking(() -> HOURS.sleep(1)));
        assertTakesAnHour(() -> LockSupport.parkNanos(HOUR));
        assertTakesAnHour(() -> LockSupport.parkUntil(System.currentTimeMillis() + HOURS.toMillis(1)));
        assertTakesAnHour(() -> assertNull(new LinkedBlockingQueue<String>().poll(1, HOURS)));
        assertTakesAnHour(() -> assertFalse(new Semaphore(0).tryAcquire(1, HOURS)));
        assertTakesAnHour(() -> {
            var queue = new SynchronousQueue<String>();
            assertNull(queue.poll(HOUR - 5, NANOSECONDS));
            assertNull(queue.poll(5, NANOSECONDS));
        });
        assertTakesAnHour(() -> {
            var lock = new StampedLock();
            lock.writeLock();
            assertEquals(0, lock.tryReadLock(1, HOURS));
        });
        List<Body<?>> timeouts = List.of(
                () -> new CompletableFuture<String>().get(1, HOURS),
                () -> new FutureTask<>(() -> 1).get(1, HOURS),
                () -> new Exchanger<String>().exchange("a", 1, HOURS),
                () -> new Phaser(1).awaitAdvanceInterruptibly(0, 1, HOURS));
        for (Body<?> wait : timeouts) assertTakesAnHour(() -> assertThrows(TimeoutException.class, wait::run));
    }

    @Test
    void everyClockOfTheJdkShowsVirtualTime() {
        assertExhausted(() -> {
            Thread.sleep(ofHours(1));
            Instant expected = Instant.parse("2000-01-01T01:00:00Z");
            assertEquals(expected, Instant.now());
            assertEquals(expected, new Date().toInstant());
            assertEquals(expected, LocalDateTime.now(ZoneOffset.UTC).toInstant(ZoneOffset.UTC));
            assertEquals(expected.toEpochMilli(), System.currentTimeMillis());
        });
    }

    @Test
    void aLibrarysClockIsVirtualToo() {
        assertExhausted(() -> {
            var patience =
                    await().pollDelay(Duration.ZERO).pollInterval(ofMinutes(7)).atMost(ofHours(1));
            assertThrows(ConditionTimeoutException.class, () -> patience.until(() -> false));
            assertThat(Weft.nanoTime()).isBetween(HOUR, HOUR + ofMinutes(7).toNanos());
        });
    }

    @OnCarrierBackends
    void withoutTheOptionTheAgentLeavesTimeAndThreadsRealAndNamesThem(Backend backend) {
        Instant before = Instant.now();
        Exploration search = Explorer.options().backend(backend).runs(2).explore(() -> {
            assertFalse(Instant.now().isBefore(before));
            try (var pool = Executors.newSingleThreadExecutor(job -> new Thread(job, "helper"))) {
                pool.execute(() -> {});
            }
        });
        assertThat(search.toString()).contains("thread \"helper\", started at PatchedJdkTest.java:", "jdkThreads()");
    }

    @Test
    void aScheduledPoolAndATimerRunInVirtualTime() {
        assertTakesAnHour(() -> {
            try (var pool = Executors.newScheduledThreadPool(1)) {
                var ticks = new CountDownLatch(60);
                var _ = pool.scheduleAtFixedRate(ticks::countDown, 1, 1, MINUTES);
                ticks.await();
            }
        });
        assertTakesAnHour(() -> {
            var timer = new Timer();
            var rung = new CountDownLatch(1);
            timer.schedule(
                    new TimerTask() {
                        @Override
                        public void run() {
                            rung.countDown();
                        }
                    },
                    HOURS.toMillis(1));
            rung.await();
            timer.cancel();
        });
    }

    @Test
    void aFuturesAsyncJobsTimeoutsAndDelaysAreSimulated() {
        assertTakesAnHour(() -> CompletableFuture.runAsync(unchecked(() -> MINUTES.sleep(30)))
                .thenRunAsync(unchecked(() -> MINUTES.sleep(30)))
                .orTimeout(2, HOURS)
                .join());
        assertTakesAnHour(() -> assertEquals(
                7,
                new CompletableFuture<Integer>().completeOnTimeout(7, 1, HOURS).join()));
        assertTakesAnHour(() ->
                assertThrows(ExecutionException.class, new CompletableFuture<Integer>().orTimeout(1, HOURS)::get));
        assertTakesAnHour(() -> assertEquals(
                7,
                CompletableFuture.supplyAsync(() -> 7, CompletableFuture.delayedExecutor(1, HOURS))
                        .get()));
    }

    @Test
    void aSubclassOfThreadKeepsItsIdentityAndItsLifeCycle() {
        assertExhausted(() -> {
            var inherited = new InheritableThreadLocal<String>();
            inherited.set("at birth");
            var seen = new ArrayList<Object>();
            Thread thread = new Thread("clerk") {
                @Override
                public void run() {
                    assertSame(this, currentThread());
                    assertEquals("at birth", inherited.get());
                    LockSupport.park();
                    assertThrows(InterruptedException.class, () -> sleep(ofHours(5)));
                    seen.add(Weft.nanoTime());
                }
            };
            inherited.set("later");
            assertFalse(thread.isDaemon());
            thread.start();
            assertThrows(IllegalThreadStateException.class, thread::start);
            assertFalse(thread.join(ofHours(1)));
            assertEquals(Thread.State.WAITING, thread.getState());
            LockSupport.unpark(thread);
            thread.join(HOURS.toMillis(1));
            assertTrue(thread.isAlive());
            thread.interrupt();
            thread.join();
            assertEquals(Thread.State.TERMINATED, thread.getState());
            assertEquals(List.of(2 * HOUR), seen);
        });
    }

    @Test
    void aLostUpdateBetweenPlainThreadsIsFoundShrunkAndTold() {
        var failure = failureOf(options(), () -> {
            int[] count = {0};
            Body<?> add = () -> {
                int seen = count[0];
                Thread.sleep(1);
                count[0] = seen + 1;
            };
            for (Thread thread : List.of(start(add), start(add))) thread.join();
            assertEquals(2, count[0], "count");
        });
        assertThat(failure)
                .hasMessageContainingAll("count", "starts task#2", "waits in Thread.join at", "the same way");
    }

    @Test
    void aThreadsFailureFailsTheRunUnlessItsOwnHandlerTakesIt() {
        assertThat(failureOf(options(), () -> start(() -> assertEquals(1, 2, "sums"))))
                .hasMessageContainingAll("sums", "fails its assertion at");
        assertExhausted(() -> {
            var failed = new ArrayList<Thread>();
            Thread thread = Thread.ofPlatform()
                    .uncaughtExceptionHandler((which, _) -> failed.add(which))
                    .start(() -> assertEquals(1, 2));
            thread.join();
            assertEquals(List.of(thread), failed);
        });
    }

    @Test
    void everyKindOfExecutorMakesTasks() {
        List<Supplier<ExecutorService>> kinds = List.of(
                () -> Executors.newFixedThreadPool(2),
                Executors::newCachedThreadPool,
                Executors::newSingleThreadExecutor,
                () -> Executors.newFixedThreadPool(2, job -> new Thread(job, "own")),
                () -> Executors.newThreadPerTaskExecutor(Thread.ofPlatform().factory()));
        for (var kind : kinds) {
            assertExhausted(() -> {
                var done = new AtomicInteger();
                try (ExecutorService pool = kind.get()) {
                    pool.execute(done::incrementAndGet);
                    Future<Long> time = pool.submit(() -> {
                        HOURS.sleep(1);
                        return Weft.nanoTime();
                    });
                    assertEquals(HOUR, time.get());
                }
                assertEquals(1, done.get());
            });
        }
    }

    @Test
    void aStarvedPoolIsADeadlock() {
        var failure = failureOf(options(), () -> {
            try (var pool = Executors.newSingleThreadExecutor()) {
                pool.submit(() -> pool.submit(() -> 1).get()).get();
            }
        });
        assertThat(failure.getCause()).isInstanceOf(DeadlockException.class);
        assertThat(failure).hasMessageContaining("waits in FutureTask.get at");
    }

    @Test
    void anOpenPoolIsALeakAndADaemonIsNot() {
        var failure = failureOf(options(), () -> Executors.newFixedThreadPool(1).execute(() -> {}));
        assertThat(failure.getCause()).isInstanceOf(TaskLeakException.class);
        assertThat(failure).hasMessageContainingAll("idle in its pool", "a pool that the body left open");
        assertExhausted(() -> Thread.ofPlatform().daemon().start(() -> {
            while (true) LockSupport.parkNanos(HOUR);
        }));
    }

    @Test
    void aPoolThatOutlivesItsRunGetsNewWorkersInTheNext() {
        for (ExecutorService older : List.of(Executors.newFixedThreadPool(2), Executors.newScheduledThreadPool(2))) {
            try (older) {
                Exploration search = options().runs(50).explore(() -> {
                    for (int i = 0; i < 3; i++)
                        assertEquals(0, older.submit(Weft::nanoTime).get());
                });
                assertThat(search).hasToString("50 schedules passed");
            }
        }
    }

    @Test
    void aJobThatIsStuckInAnOlderPoolIsALeak() {
        try (var older = Executors.newSingleThreadExecutor()) {
            var failure = failureOf(options(), () -> {
                older.execute(() -> {});
                older.execute(unchecked(() -> new CountDownLatch(1).await()));
            });
            assertThat(failure.getCause()).isInstanceOf(TaskLeakException.class);
        }
    }

    @Test
    void aJobForABusyPoolWithRealWorkersIsNamed() {
        try (var older = Executors.newSingleThreadExecutor()) {
            var searched = new CountDownLatch(1);
            older.execute(unchecked(searched::await));
            try {
                assertThat(options()
                                .runs(1)
                                .explore(() -> older.execute(() -> {}))
                                .toString())
                        .contains("a job for a pool with real workers at PatchedJdkTest.java:");
            } finally {
                searched.countDown();
            }
        }
    }

    @Test
    void aFutureThatNothingCompletesIsADeadlock() {
        assertThat(failureOf(options(), () -> Weft.await(new CompletableFuture<String>()))
                        .getCause())
                .isInstanceOf(DeadlockException.class);
    }

    @Test
    void theJdksRandomNumbersDifferBetweenRunsAndReplay() {
        List<DoubleSupplier> sources = List.of(
                Math::random,
                () -> new Random().nextDouble(),
                () -> ThreadLocalRandom.current().nextDouble());
        for (DoubleSupplier source : sources) {
            Body<?> body = () -> start(() -> {
                double drawn = source.getAsDouble();
                if (drawn < 0.05) throw new AssertionError("drew " + drawn);
            });
            var failure = failureOf(options(), body);
            assertThat(failureOf(options().replay(failure.replayToken()), body).getCause())
                    .hasMessage(failure.getCause().getMessage());
        }
    }

    private static void nest(Lock outer, Lock inner) {
        outer.lock();
        try {
            Thread.yield();
            inner.lock();
            inner.unlock();
        } finally {
            outer.unlock();
        }
    }

    @Test
    void aCycleOfLocksIsUnwoundSoThatTheyServeTheNextRun() {
        var one = new ReentrantLock();
        var other = new ReentrantLock();
        var failure = failureOf(options(), () -> {
            Thread thread = start(() -> nest(one, other));
            nest(other, one);
            thread.join();
        });
        assertThat(failure).hasMessageContainingAll("Cycle:", "failed the same way");
        assertThat(List.of(one, other)).noneMatch(ReentrantLock::isLocked);
    }

    @Test
    void aThreadThatSpinsForEverHitsTheStepLimit() {
        var failure = failureOf(
                options().stepLimit(1_000),
                () -> start(() -> {
                            while (true) Thread.yield();
                        })
                        .join());
        assertThat(failure).hasMessageContainingAll("has not returned after 1,000 steps", "calls Thread.yield at");
    }

    @Test
    void aForkJoinPoolIsNamedAndWaitedForBeforeTimePasses() {
        Exploration search = options().runs(20).explore(() -> {
            assertEquals(4950, IntStream.range(0, 100).parallel().sum());
            var answer = CompletableFuture.supplyAsync(() -> 7, ForkJoinPool.commonPool());
            assertEquals(7, answer.get(1, HOURS));
        });
        assertThat(search.toString()).contains("a job for a ForkJoinPool at PatchedJdkTest.java:");
    }

    @Test
    void aPoolOlderThanTheRunIsNamedAndWaitedForBeforeTimePasses() throws Exception {
        try (var pool = Executors.newSingleThreadExecutor()) {
            pool.submit(() -> {}).get();
            Exploration search = options()
                    .runs(50)
                    .explore(() -> assertEquals(7, pool.submit(() -> 7).get(1, HOURS)));
            assertThat(search.toString()).contains("a job for a pool with real workers at PatchedJdkTest.java:");
        }
    }

    @Test
    void aRealThreadThatATaskWakesIsNamed() throws InterruptedException {
        var bell = new CountDownLatch(1);
        Thread older = Thread.ofPlatform().name("older").start(unchecked(bell::await));
        while (older.getState() != Thread.State.WAITING) Thread.yield();
        assertThat(options().runs(1).explore(bell::countDown).toString()).contains("thread \"older\", woken");
        older.join();
    }

    private static final class Service {
        static final String RAN_ON = startAndNap();

        private static String startAndNap() {
            var thread = new Thread(null, null, "service");
            thread.start();
            try {
                thread.join();
                Thread.sleep(2);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            return thread.getName();
        }
    }

    @Test
    void aStaticInitializerKeepsItsThreadsRealAndGetsThroughItsSleep() {
        Exploration search = options().runs(2).explore(() -> assertEquals("service", Service.RAN_ON));
        assertThat(search.toString()).contains("thread \"service\"", "static initializer");
    }

    @Test
    void aSchedulerOfItsOwnIsNamedAndCanBeClosed() {
        Exploration search = options().runs(3).explore(() -> {
            try (var own = Scheduler.builder().start()) {
                assertEquals(7, own.submit(() -> 7).get());
            }
        });
        assertThat(search.toString()).contains("a Scheduler started at");
    }

    @Test
    void explorationsInParallelKeepTheirOwnThreadsAndClocks() throws Exception {
        try (var testers = Executors.newFixedThreadPool(3)) {
            var searches = new ArrayList<Future<Exploration>>();
            for (int hours = 1; hours <= 3; hours++) {
                long nanos = hours * HOUR;
                searches.add(testers.submit(() -> options().runs(200).explore(() -> {
                    long before = System.nanoTime();
                    var monitor = new Object();
                    Body<?> nap = () -> {
                        synchronized (monitor) {
                            NANOSECONDS.sleep(nanos);
                        }
                    };
                    for (Thread thread : List.of(start(nap), start(nap))) thread.join();
                    assertEquals(2 * nanos, System.nanoTime() - before);
                })));
            }
            for (Future<Exploration> search : searches) assertThat(search.get()).hasToString("200 schedules passed");
        }
    }
}
