package dev.weft.stress.growth;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.Weft.yieldNow;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Pipeline;
import dev.weft.chan.ReceiveChan;
import dev.weft.chan.Select;
import dev.weft.chan.Signal;
import dev.weft.chan.Ticker;
import dev.weft.chan.Timer;
import dev.weft.diagnostics.Snapshot;
import dev.weft.futex.ParkingSpot;
import dev.weft.scope.Context;
import dev.weft.scope.Group;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import dev.weft.sync.Once;
import dev.weft.sync.RWMutex;
import dev.weft.sync.RateLimiter;
import dev.weft.sync.Semaphore;
import dev.weft.sync.SingleFlight;
import dev.weft.sync.SyncMap;
import dev.weft.sync.WaitGroup;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Very many tasks on each primitive, stage, report and way of shutting down. */
final class Crowds {
    private final List<Crowd> all = new ArrayList<>();

    @FunctionalInterface
    private interface Main {
        void run(int size) throws Exception;
    }

    private static final class Planted extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private Crowds() {}

    static List<Crowd> all() {
        var crowds = new Crowds();
        crowds.waits();
        crowds.handOffs();
        crowds.scopes();
        crowds.stages();
        crowds.deadlocks();
        return crowds.all;
    }

    private void waits() {
        waitIn("receive", _ -> Chan.unbuffered()::receive);
        waitIn("select", _ -> {
            var one = Chan.<String>unbuffered();
            var other = Chan.<String>unbuffered();
            return () -> Select.select(one.sending("word"), other.receiving());
        });
        waitIn("sleep", _ -> () -> sleep(ofDays(1)));
        waitIn("Ticker", _ -> Ticker.every(ofDays(1))::receive);
        waitIn("join", _ -> go(new Signal()::await)::join);
        waitIn("one future", _ -> {
            var future = new CompletableFuture<String>();
            return () -> Weft.await(future);
        });
        waitIn("Mutex", _ -> {
            var mutex = new Mutex();
            mutex.lock();
            return mutex::lockInterruptibly;
        });
        waitIn("RWMutex", _ -> {
            var lock = new RWMutex();
            var arrivals = new AtomicInteger();
            lock.readLock().lock();
            return () -> (arrivals.getAndIncrement() % 2 == 0 ? lock.writeLock() : lock.readLock()).lockInterruptibly();
        });
        waitIn("Semaphore", _ -> {
            var semaphore = new Semaphore(1);
            semaphore.acquire(1);
            return () -> semaphore.acquire(1);
        });
        waitIn("Cond", _ -> {
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            return () -> {
                try (var _ = mutex.hold()) {
                    cond.await();
                }
            };
        });
        waitIn("RateLimiter", _ -> RateLimiter.every(ofDays(1), 1)::acquire);
        waitIn("Once", _ -> {
            var once = new Once();
            return () -> once.run(new Signal()::await);
        });
        waitIn("SingleFlight", _ -> {
            var flights = new SingleFlight<String, Object>();
            return () -> flights.call("key", Chan.unbuffered()::receive);
        });
        waitIn("ParkingSpot", size -> {
            var spot = ParkingSpot.over(MemorySegment.ofArray(new int[size]));
            var arrivals = new AtomicInteger();
            return () -> spot.wait32(Integer.BYTES * (arrivals.getAndIncrement() / 2L), 0);
        });
        waitIn("Context", _ -> {
            Context shared = Context.background().withTimeout(ofDays(1));
            return () -> shared.withCancel().run(new Signal()::await);
        });
        waitIn("a Group each", _ -> () -> Group.run(group -> group.go(new Signal()::await)));
    }

    /** A crowd in one wait is reported in every form. Half of it is then cancelled one by one, and the rest shut down. */
    private void waitIn(String wait, IntFunction<Body<?>> maker) {
        inRun("waiting in " + wait, size -> {
            List<Task> tasks = started(size, maker.apply(size));
            Snapshot snapshot = Scheduler.current().snapshot();
            if (snapshot.toText().isEmpty()
                    || snapshot.toJson().isEmpty()
                    || snapshot.toDot().isEmpty()) {
                throw new AssertionError("A report is empty");
            }
            for (int i = 0; i < size / 4; i++) {
                tasks.get(i).cancel();
                tasks.get(size - 1 - i).cancel();
                yieldNow();
            }
        });
    }

    private void handOffs() {
        inRun("a tick each", size -> everyone(size, Ticker.every(ofNanos(2000))::receive));
        inRun("a tick each, by select", size -> {
            var ticker = Ticker.every(ofNanos(2000));
            var never = new Signal();
            everyone(size, () -> Select.select(ticker.receiving(), never.awaiting()));
        });
        inRun("a Timer that is reset for each", size -> {
            var timer = Timer.after(ofDays(1));
            var served = Chan.<Boolean>unbuffered();
            started(size, () -> served.send(timer.receive() != null));
            for (int i = 0; i < size; i++) {
                timer.reset(ofNanos(1));
                served.receive();
            }
        });
        inRun("a lock in turn", size -> {
            var mutex = new Mutex();
            everyone(size, () -> {
                try (var _ = mutex.hold()) {
                    yieldNow();
                }
            });
        });
        inRun("timeouts", size -> {
            var empty = Chan.<String>unbuffered();
            everyone(size, () -> empty.receiveWithin(ofMillis(1)));
        });
        inRun("one select of many cases", size -> {
            var cases = Stream.generate(() -> new Signal().awaiting()).limit(size);
            Select.selectWithin(ofNanos(1), cases.toArray(Case[]::new));
        });
        inRun("yields to the next but many", size -> {
            Task[] tasks = new Task[size];
            var go = new Signal();
            var ended = new WaitGroup();
            for (int i = 0; i < size; i++) {
                int next = (i + size / 2 + 1) % size;
                tasks[i] = ended.go(() -> {
                    go.await();
                    Weft.yieldTo(tasks[next]);
                });
            }
            go.fire();
            ended.await();
        });
        inRun("SyncMap", size -> {
            var map = new SyncMap<Integer, Integer>();
            for (int i = 0; i < size; i++) map.put(i, i);
            while (!map.isEmpty()) map.remove(map.keySet().iterator().next());
        });
        inRun("blocking calls", size -> everyone(size / 4, () -> Weft.blocking(() -> {})));
        inRun("an executor's jobs, and those who await its end", size -> {
            try (ExecutorService executor = Weft.newExecutor()) {
                started(size, () -> executor.awaitTermination(1, TimeUnit.DAYS));
                for (int i = 0; i < size; i++) executor.submit(() -> {}).get();
            }
        });
        inRun("an executor's shutdownNow", size -> {
            try (ExecutorService executor = Weft.newExecutor()) {
                for (int i = 0; i < size; i++) executor.execute(new Signal()::await);
                yieldNow();
                executor.shutdownNow();
            }
        });
    }

    private void scopes() {
        inRun(
                "a Group with a limit",
                size -> Group.run(group -> {
                    group.limit(4);
                    everyone(size, () -> group.go(Weft::yieldNow));
                }));
        failing(
                "a Group whose members all fail",
                size -> Group.run(group -> {
                    for (int i = 0; i < size; i++) group.go(Crowds::fail);
                }));
        failing("tasks that all fail", size -> started(size, Crowds::fail));
        failing("nested Groups, of which the last fails", size -> nest(size, () -> {}, Crowds::fail));
        failing("nested Groups that all fail", size -> nest(size, Crowds::failWhenCancelled, Crowds::fail));
        inRun("nested Groups that are shut down", size -> {
            var deepest = new Signal();
            go(() -> nest(size, () -> {}, () -> {
                deepest.fire();
                new Signal().await();
            }));
            deepest.await();
        });
        inRun("a chain of contexts", size -> {
            try (var root = Context.background().withCancel()) {
                Context context = root;
                for (int i = 0; i < size; i++) {
                    context = context.withTimeout(ofDays(1));
                    go(context::await);
                }
            }
        });
        inRun("a chain of shields", Crowds::shield);
    }

    private static void nest(int depth, Body<RuntimeException> sibling, Body<RuntimeException> last) {
        if (depth == 0) {
            last.run();
            return;
        }
        Group.run(group -> {
            group.go(sibling);
            group.go(() -> nest(depth - 1, sibling, last));
        });
    }

    /** Each leaves a task behind, which its shield spares and then passes to the shield around it. */
    private static void shield(int depth) {
        if (depth == 0) return;
        uncancellable(() -> {
            go(new Signal()::await);
            go(() -> shield(depth - 1)).join();
        });
    }

    private static void fail() {
        throw new Planted();
    }

    private static void failWhenCancelled() {
        try {
            new Signal().await();
        } finally {
            fail();
        }
    }

    private void stages() {
        inRun(
                "a merge of many",
                size -> Pipeline.run(pipeline -> drain(pipeline.merge(
                        Stream.generate(() -> numbers(2)).limit(size).toList()))));
        inRun("a wide map", size -> Pipeline.run(pipeline -> drain(pipeline.map(numbers(size), size, n -> n))));
        inRun(
                "large batches",
                size -> Pipeline.run(pipeline -> drain(pipeline.batches(numbers(size), size, ofDays(1)))));
        inRun(
                "a long pipeline",
                size -> Pipeline.run(pipeline -> {
                    ReceiveChan<Integer> last = numbers(1);
                    for (int i = 0; i < size; i++) last = pipeline.map(last, 1, n -> n);
                    drain(last);
                }));
    }

    private static Chan<Integer> numbers(int count) {
        var numbers = Chan.<Integer>unbounded();
        IntStream.range(0, count).forEach(numbers::send);
        numbers.close();
        return numbers;
    }

    private static void drain(ReceiveChan<?> values) {
        values.forEach(_ -> {});
    }

    private void deadlocks() {
        stuckBehindALock("a deadlock", () -> () -> {});
        stuckBehindALock("a deadlock whose cleanup sends", () -> {
            var log = Chan.<String>unbuffered();
            go(() -> uncancellable(() -> drain(log)));
            return () -> uncancellable(() -> log.send("cleaned up"));
        });
        stuckBehindALock("a deadlock whose cleanup sleeps", () -> () -> uncancellable(() -> sleep(ofNanos(20_000))));
        stuckBehindALock("a deadlock whose cleanup is stuck", () -> () -> uncancellable(new Signal()::await));
        deadlocking("a deadlock of one long cycle", size -> cycles(size, size));
        deadlocking("a deadlock of many cycles", size -> cycles(size, 2));
        deadlocking("a deadlock of writers behind readers", size -> {
            var lock = new RWMutex();
            everyone(size, lock.readLock()::lock);
            everyone(size, lock.writeLock()::lock);
        });
    }

    private void stuckBehindALock(String name, Supplier<Body<RuntimeException>> cleanups) {
        deadlocking(name, size -> {
            var lock = new Mutex();
            Body<RuntimeException> cleanup = cleanups.get();
            go(lock::lock).join();
            everyone(size, () -> {
                try {
                    lock.lock();
                } finally {
                    cleanup.run();
                }
            });
        });
    }

    private static void cycles(int size, int length) {
        List<Mutex> locks = Stream.generate(Mutex::new).limit(size).toList();
        var arrivals = new AtomicInteger();
        var holding = new WaitGroup();
        holding.add(size);
        everyone(size, () -> {
            int own = arrivals.getAndIncrement();
            try (var _ = locks.get(own).hold()) {
                holding.done();
                holding.await();
                locks.get(own - own % length + (own + 1) % length).hold().close();
            }
        });
    }

    private void inRun(String name, Main main) {
        all.add(new Crowd(name, (backend, size) -> run(backend, size, main)));
    }

    private void failing(String name, Main main) {
        throwing(Planted.class, name, main);
    }

    private void deadlocking(String name, Main main) {
        throwing(DeadlockException.class, name, main);
    }

    private void throwing(Class<? extends RuntimeException> expected, String name, Main main) {
        all.add(new Crowd(name, (backend, size) -> {
            try {
                run(backend, size, main);
            } catch (RuntimeException e) {
                if (expected.isInstance(e)) return;
                throw e;
            }
            throw new AssertionError(name + " did not throw " + expected);
        }));
    }

    private static void run(Backend backend, int size, Main main) throws Exception {
        Scheduler.builder().backend(backend).run(() -> main.run(size));
    }

    /** Spawns a crowd, and returns once each task has begun. */
    private static List<Task> started(int size, Body<?> body) {
        var begun = new WaitGroup();
        begun.add(size);
        List<Task> tasks = Stream.generate(() -> go(() -> {
                    begun.done();
                    body.run();
                }))
                .limit(size)
                .toList();
        begun.await();
        return tasks;
    }

    /** Spawns a crowd, and waits for its end. */
    private static void everyone(int size, Body<?> body) {
        var ended = new WaitGroup();
        for (int i = 0; i < size; i++) ended.go(body);
        ended.await();
    }
}
