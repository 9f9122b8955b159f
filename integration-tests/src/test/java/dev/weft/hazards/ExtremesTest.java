package dev.weft.hazards;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.Weft.yieldNow;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.DAYS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.chan.Ticker;
import dev.weft.chan.Timer;
import dev.weft.futex.ParkingSpot;
import dev.weft.scope.Context;
import dev.weft.scope.Group;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.sync.Semaphore;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The largest and smallest arguments that the types allow. */
class ExtremesTest {
    private static final Duration LONGEST = Duration.ofSeconds(Long.MAX_VALUE, 999_999_999);
    private static final Duration MOST_NEGATIVE = Duration.ofSeconds(Long.MIN_VALUE);

    @OnEveryBackend
    void everyWaitOfTheLongestDurationLastsUntilItIsCancelled(Backend backend) {
        Runs.run(backend, () -> {
            var waits = timedWaits(LONGEST);
            waits.put("Ticker.every", () -> Ticker.every(LONGEST).receive());
            waits.put("Ticker.reset", () -> {
                var ticker = Ticker.every(Duration.ofDays(1));
                ticker.reset(LONGEST);
                ticker.receive();
            });
            List<Task> tasks = waits.entrySet().stream()
                    .map(wait -> go(
                            wait.getKey(),
                            () -> assertThatThrownBy(wait.getValue()::run, wait.getKey())
                                    .isInstanceOfAny(CancellationException.class, InterruptedException.class)))
                    .toList();
            tasks.forEach(Runs::awaitParked);
            // A deadline that had wrapped around would come before this one.
            sleep(ofMillis(5));
            tasks.forEach(Task::cancel);
            tasks.forEach(Task::join);
        });
    }

    @OnEveryBackend
    void everyWaitOfTheMostNegativeDurationEndsByItself(Backend backend) {
        Runs.run(
                backend,
                () -> timedWaits(MOST_NEGATIVE)
                        .forEach((name, wait) -> assertThat(go(name, wait).joinWithin(Duration.ofSeconds(30)))
                                .as(name)
                                .isTrue()));
    }

    /** Returns a call of each timed operation, on a primitive that nobody else will touch. */
    @SuppressWarnings({"WaitNotInLoop", "JavaUtilDate"}) // No wait is spurious, and Condition takes a Date.
    private static Map<String, Body<?>> timedWaits(Duration limit) {
        long days = limit.isNegative() ? Long.MIN_VALUE : Long.MAX_VALUE;
        Task spawner = Task.current();
        var memory = MemorySegment.ofArray(new long[1]);
        var waits = new LinkedHashMap<String, Body<?>>();
        waits.put("sleep", () -> sleep(limit));
        waits.put("joinWithin", () -> spawner.joinWithin(limit));
        waits.put("sendWithin", () -> Chan.unbuffered().sendWithin(1, limit));
        waits.put("receiveWithin", () -> Chan.unbuffered().receiveWithin(limit));
        waits.put("selectWithin", () -> selectWithin(limit, Chan.unbuffered().receiving()));
        waits.put("offer", () -> Chan.unbuffered().asBlockingQueue().offer(1, days, DAYS));
        waits.put("poll", () -> Chan.unbuffered().asBlockingQueue().poll(days, DAYS));
        waits.put("Signal", () -> new Signal().awaitWithin(limit));
        waits.put("Timer.after", () -> Timer.after(limit).receive());
        waits.put("Timer.receiveWithin", () -> Timer.after(LONGEST).receiveWithin(limit));
        waits.put("Timer.reset", () -> {
            var timer = Timer.after(Duration.ofDays(1));
            timer.reset(limit);
            timer.receive();
        });
        waits.put("Timer.afterFunc", () -> {
            var fired = new Signal();
            Timer.afterFunc(limit, fired::fire);
            fired.await();
        });
        waits.put("Context", () -> Context.background().withTimeout(limit).await());
        waits.put("Mutex", () -> locked(new Mutex()).tryLock(days, DAYS));
        waits.put("RWMutex", () -> {
            var lock = new RWMutex();
            locked(lock.writeLock());
            lock.readLock().tryLock(days, DAYS);
        });
        waits.put("Cond", () -> new Cond(locked(new Mutex())).awaitWithin(limit));
        waits.put("Condition.await", () -> locked(new Mutex()).newCondition().await(days, DAYS));
        waits.put("awaitNanos", () -> locked(new Mutex()).newCondition().awaitNanos(days));
        waits.put("awaitUntil", () -> locked(new Mutex()).newCondition().awaitUntil(new Date(days)));
        waits.put("Semaphore", () -> {
            var semaphore = new Semaphore(1);
            semaphore.acquire(1);
            semaphore.acquireWithin(1, limit);
        });
        waits.put("WaitGroup", () -> {
            var group = new WaitGroup();
            group.add(1);
            group.awaitWithin(limit);
        });
        waits.put("wait32Within", () -> ParkingSpot.over(memory).wait32Within(0, 0, limit));
        waits.put("wait64Within", () -> ParkingSpot.over(memory).wait64Within(0, 0, limit));
        waits.put("awaitTermination", () -> {
            try (var other = Scheduler.builder().start()) {
                other.asExecutorService().awaitTermination(days, DAYS);
            }
        });
        return waits;
    }

    private static Lock locked(Lock lock) {
        assertThat(lock.tryLock()).isTrue();
        return lock;
    }

    @OnEveryBackend
    void theLongestGraceAndThresholdsLetSlowCleanupFinish(Backend backend) {
        var cleaned = new Signal();
        var patient = Scheduler.builder()
                .backend(backend)
                .shutdownGrace(LONGEST)
                .suspicionThreshold(LONGEST)
                .stallThreshold(LONGEST)
                .longParkThreshold(LONGEST)
                .failOnSuspicion();
        patient.run(() -> awaitParked(go(() -> {
            try {
                sleep(LONGEST);
            } finally {
                uncancellable(() -> sleep(ofMillis(150)));
                cleaned.fire();
            }
        })));
        assertThat(cleaned.isFired()).isTrue();
    }

    @OnCarrierBackends
    void theLongestBudgetPumpsUntilNoTaskIsReady(Backend backend) {
        try (var scheduler = Scheduler.builder().backend(backend).hosted()) {
            Task busy = scheduler.go(() -> {
                for (int turn = 0; turn < 1_000; turn++) yieldNow();
            });
            assertThat(scheduler.pump(MOST_NEGATIVE)).isTrue();
            assertThat(scheduler.pump(LONGEST)).isFalse();
            assertThat(busy.isDone()).isTrue();
        }
    }

    @OnEveryBackend
    void aSelectOfTenThousandCasesIsWokenByAnyOneAndLeavesTheOthers(Backend backend) {
        Runs.run(backend, () -> {
            var channels =
                    Stream.generate(Chan::<Integer>unbuffered).limit(10_000).toList();
            Case[] cases = channels.stream().map(Chan::receiving).toArray(Case[]::new);
            for (int index : new int[] {0, 5_000, 9_999}) {
                Task selector = go(() -> assertThat(select(cases)).isEqualTo(index));
                awaitParked(selector);
                channels.get(index).send(index);
                selector.join();
                assertThat(channels).noneMatch(channel -> channel.trySend(-1));
            }
        });
    }

    @OnEveryBackend
    void theLargestCapacitiesWork(Backend backend, @TempDir Path directory) {
        Path trace = directory.resolve("trace.json");
        Scheduler.builder().backend(backend).trace(trace, Integer.MAX_VALUE).run(() -> {
            var channel = Chan.<Integer>buffered(Integer.MAX_VALUE);
            assertThat(channel.capacity()).isEqualTo(Integer.MAX_VALUE);
            for (int i = 0; i < 1_000; i++) channel.send(i);
            for (int i = 0; i < 1_000; i++) assertThat(channel.receive()).isEqualTo(i);

            var semaphore = new Semaphore(Long.MAX_VALUE);
            semaphore.acquire(Long.MAX_VALUE);
            assertThat(semaphore.tryAcquire(1)).isFalse();

            var members = new AtomicInteger();
            Group.<RuntimeException>run(group -> {
                group.limit(Integer.MAX_VALUE);
                for (int i = 0; i < 3; i++) group.go(members::incrementAndGet);
            });
            assertThat(members).hasValue(3);
        });
        assertThat(trace).isNotEmptyFile();
    }

    @Test
    void aStackThatNoThreadCanHaveIsAClearFailureAndLeavesTheTraceFileFree(@TempDir Path directory) {
        // Forked, because the JVM reports the refusal on its own standard output.
        var result = ForkedJvm.of(LargestStack.class)
                .withWeftFlags()
                .directory(directory)
                .run();

        assertThat(result.stdout().lines())
                .as(result.stderr())
                .filteredOn(line -> line.startsWith("Could not start the thread of") && line.contains("stackSize"))
                .hasSameSizeAs(Backend.values());
        assertThat(result.status()).as(result.stderr()).isZero();
    }

    static final class LargestStack {
        public static void main(String[] args) {
            for (Backend backend : Backend.values()) {
                var scheduler = Scheduler.builder().backend(backend).trace(Path.of("trace.json"));
                try {
                    scheduler.stackSize(Long.MAX_VALUE).run(() -> {});
                } catch (IllegalStateException e) {
                    System.out.println(e.getMessage());
                }
                scheduler.stackSize(1 << 20).run(() -> {});
            }
        }
    }
}
