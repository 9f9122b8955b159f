package dev.weft.contract;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.uncancellable;
import static dev.weft.chan.Select.select;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.chan.Signal;
import dev.weft.scope.Context;
import dev.weft.scope.Group;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.sync.Semaphore;
import dev.weft.sync.WaitGroup;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** Programs that really are deadlocked, by name. */
@SuppressWarnings("LockNotBeforeTry") // A lock that stays held is how they deadlock.
final class Deadlocks {
    private static final Chan<String> STATIC = Chan.unbuffered();

    private Deadlocks() {}

    /** Returns programs for one run each. */
    static Map<String, Body<?>> all() {
        Map<String, Body<?>> all = new LinkedHashMap<>();
        all.put("one receive too many", Deadlocks::receiveTwice);
        all.put("a send to nobody", () -> Chan.unbuffered().send("lost"));
        all.put("a full buffer", () -> Stream.of(1, 2).forEach(Chan.<Integer>buffered(1)::send));
        all.put("a forgotten close", () -> {
            var results = Chan.<Integer>buffered(1);
            results.send(1);
            results.forEach(_ -> {});
        });
        all.put("a static channel", STATIC::receive);
        all.put("a captured channel", Chan.unbuffered()::receive);
        all.put("a select", () -> select(Chan.unbuffered().receiving(), new Signal().awaiting()));
        all.put("an empty select", Select::select);
        all.put("a lock taken twice", () -> {
            var lock = new Mutex();
            lock.lock();
            lock.lock();
        });
        all.put("locks in opposite orders", Deadlocks::oppositeOrders);
        all.put("a lock whose task has ended", () -> {
            var lock = new Mutex();
            go(lock::lock).join();
            lock.lock();
        });
        all.put("a lock whose thread has ended", () -> {
            var lock = new Mutex();
            Thread.ofPlatform().start(lock::lock).join();
            lock.lockInterruptibly();
        });
        all.put("an upgraded read lock", () -> {
            var lock = new RWMutex();
            lock.readLock().lock();
            lock.writeLock().lock();
        });
        all.put("a second read behind a writer", () -> {
            var lock = new RWMutex();
            lock.readLock().lock();
            awaitParked(go(lock.writeLock()::lock));
            lock.readLock().lock();
        });
        all.put("a thread that was one done short", () -> {
            var pending = new WaitGroup();
            pending.add(2);
            new Thread(pending::done).start();
            pending.await();
        });
        all.put("a lost signal", () -> {
            var lock = new Mutex();
            var ready = new Cond(lock);
            try (var _ = lock.hold()) {
                ready.signal();
                ready.await();
            }
        });
        all.put("a leaked permit", () -> {
            var permits = new Semaphore(1);
            permits.acquire(1);
            permits.acquire(1);
        });
        all.put("tasks that join each other", () -> go(Task.current()::join).join());
        all.put("a group whose child is stuck", () -> Group.run(group -> group.go(new Signal()::await)));
        all.put("an invokeAny whose job is stuck", () -> {
            Callable<Integer> job = Chan.<Integer>unbuffered()::receive;
            Weft.newExecutor().invokeAny(List.of(job));
        });
        var uncancelled = Context.background().withCancel();
        all.put("a context that nobody cancels", () -> uncancelled.run(new Signal()::await));
        all.put("after a sleep", after(() -> Weft.sleep(ofMillis(1))));
        all.put("after a blocking call", after(() -> blocking(() -> {})));
        all.put(
                "after a virtual thread",
                after(() -> Thread.startVirtualThread(() -> {}).join()));
        all.put(
                "after mapConcurrent",
                after(() -> Stream.of(1)
                        .gather(Gatherers.mapConcurrent(1, Integer::signum))
                        .forEach(_ -> {})));
        all.put("after the common pool's answer", after(() -> Weft.await(CompletableFuture.supplyAsync(() -> 1))));
        all.put("after a pool was closed", after(() -> {
            try (var pool = Executors.newFixedThreadPool(1)) {
                pool.submit(() -> {}).get();
            }
        }));
        return all;
    }

    private static Body<?> after(Body<?> ordinaryLine) {
        return () -> {
            ordinaryLine.run();
            receiveTwice();
        };
    }

    /** The README's program. */
    static void receiveTwice() {
        var words = Chan.<String>unbuffered().named("words");
        go("greeter", () -> words.send("hello"));
        words.receive();
        words.receive();
    }

    static void oppositeOrders() {
        Mutex[] locks = {new Mutex(), new Mutex()};
        var bothHold = new WaitGroup();
        bothHold.add(2);
        Group.run(group -> {
            for (int first : new int[] {0, 1}) {
                group.go(() -> {
                    try (var _ = locks[first].hold()) {
                        bothHold.done();
                        uncancellable(bothHold::await);
                        locks[1 - first].hold().close();
                    }
                });
            }
        });
    }
}
