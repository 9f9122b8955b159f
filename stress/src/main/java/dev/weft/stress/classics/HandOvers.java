package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Correct programs whose plain fields pass between threads through a library, with no lock of their own. */
final class HandOvers {
    private HandOvers() {}

    private static final class Parcel {
        int weight;

        Parcel(int weight) {
            this.weight = weight;
        }

        Parcel heavier() {
            weight++;
            return this;
        }
    }

    @Correct
    static void concurrentHashMap() throws Exception {
        Map<String, Parcel> shelf = new ConcurrentHashMap<>();
        crowd(6, number -> {
            check(shelf.computeIfAbsent("fixed", _ -> new Parcel(5)).weight == 5, "a parcel is whole");
            shelf.compute("growing", (_, parcel) -> parcel == null ? new Parcel(1) : parcel.heavier());
            shelf.put("own" + number, new Parcel(2));
            Parcel neighbours = shelf.remove("own" + (number + 1));
            if (neighbours != null) check(neighbours.heavier().weight == 3, "a parcel has one owner");
        });
        check(shelf.get("growing").weight == 6, "every change counts");
    }

    @Correct
    static void futures() {
        var left = CompletableFuture.supplyAsync(() -> new Parcel(1)).thenApplyAsync(Parcel::heavier);
        var right = CompletableFuture.supplyAsync(() -> new Parcel(10)).thenApply(Parcel::heavier);
        var both = left.thenCombineAsync(right, (one, other) -> new Parcel(one.weight + other.weight));
        check(both.join().heavier().weight == 14, "every stage counts");
    }

    @Correct
    static void executors() throws Exception {
        var parcel = new Parcel(0);
        try (ExecutorService pool = Executors.newFixedThreadPool(3)) {
            for (int i = 0; i < 4; i++) pool.submit(parcel::heavier).get().heavier();
        }
        try (ExecutorService serial = Executors.newSingleThreadExecutor()) {
            for (int i = 0; i < 4; i++) serial.execute(parcel::heavier);
        }
        try (ExecutorService each = Executors.newVirtualThreadPerTaskExecutor()) {
            each.execute(parcel::heavier);
        }
        check(parcel.weight == 13, "every job counts");
    }

    @Correct
    static void readWriteLock() throws Exception {
        var locks = new ReentrantReadWriteLock();
        Map<Integer, Parcel> shelf = new HashMap<>();
        crowd(6, number -> {
            Lock lock = number % 3 == 0 ? locks.writeLock() : locks.readLock();
            lock.lock();
            try {
                if (number % 3 == 0) shelf.computeIfAbsent(0, Parcel::new).heavier();
                else check(!shelf.containsKey(0) || shelf.get(0).weight > 0, "a parcel is whole");
            } finally {
                lock.unlock();
            }
        });
        check(shelf.get(0).weight == 2, "every write counts");
    }

    @Correct
    static void guavaCache() throws Exception {
        int[] loads = new int[2];
        LoadingCache<Integer, Parcel> cache = CacheBuilder.newBuilder()
                .maximumSize(100)
                .build(CacheLoader.from(key -> {
                    loads[key]++;
                    return new Parcel(key).heavier();
                }));
        crowd(6, number -> check(cache.get(number % 2).weight == number % 2 + 1, "a parcel is whole"));
        check(loads[0] == 1 && loads[1] == 1, "a key is loaded once");
    }

    @Correct
    static void queueAndBarrier() throws Exception {
        BlockingQueue<Parcel> belt = new ArrayBlockingQueue<>(1);
        int[] weights = new int[3];
        var total = new Parcel(0);
        var weighed = new CyclicBarrier(3, () -> total.weight = weights[0] + weights[1] + weights[2]);
        crowd(3, number -> {
            belt.put(new Parcel(number));
            weights[number] = belt.take().heavier().weight;
            weighed.await();
            check(total.weight == 6, "every parcel is weighed");
        });
    }

    @Correct
    static void anHourOnAScheduledPool() throws Exception {
        var parcel = new Parcel(0);
        var ticks = new CountDownLatch(6);
        long start = System.nanoTime();
        try (ScheduledExecutorService timer = Executors.newScheduledThreadPool(2)) {
            Runnable tick = () -> {
                parcel.heavier();
                ticks.countDown();
            };
            var _ = timer.scheduleAtFixedRate(tick, 10, 10, TimeUnit.MINUTES);
            ticks.await();
        }
        check(parcel.weight == 6, "every tick counts");
        check(Duration.ofNanos(System.nanoTime() - start).toMinutes() == 60, "an hour has passed");
    }
}
