package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Plain.start;
import static dev.weft.stress.classics.Plain.together;
import static dev.weft.stress.classics.Symptom.RACE;
import static dev.weft.stress.classics.Symptom.WRONG_RESULT;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Exchanger;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/** Bugs in the manner of GoKer's non-blocking ones: the starting, stopping and bookkeeping of services. */
final class Services {
    private Services() {}

    @Bug(RACE)
    static void aLoopVariableIsShared(boolean fixed) throws Exception {
        var sum = new LongAdder();
        int[] index = {0};
        try (ExecutorService each = Executors.newVirtualThreadPerTaskExecutor()) {
            for (; index[0] < 3; index[0]++) {
                int copy = index[0];
                each.execute(() -> sum.add(fixed ? copy : index[0]));
            }
        }
    }

    @Bug(WRONG_RESULT)
    static void aWorkerRegistersItself(boolean fixed) throws Exception {
        var running = new Phaser(1);
        var flushed = new AtomicInteger();
        for (int i = 0; i < 3; i++) {
            if (fixed) running.register();
            start(() -> {
                if (!fixed) running.register();
                flushed.incrementAndGet();
                running.arriveAndDeregister();
            });
        }
        Thread.yield();
        running.arriveAndAwaitAdvance();
        check(flushed.get() == 3, "every worker has flushed");
    }

    @Bug(WRONG_RESULT)
    static void aJobArrivesDuringShutdown(boolean fixed) throws Exception {
        try (ExecutorService pool = Executors.newSingleThreadExecutor()) {
            together(pool::shutdown, () -> {
                try {
                    if (!pool.isShutdown()) pool.execute(() -> {});
                } catch (RejectedExecutionException refused) {
                    if (!fixed) throw refused;
                }
            });
        }
    }

    @Bug(RACE)
    static void listenersAreWalkedOutsideTheLock(boolean fixed) throws Exception {
        Map<String, Runnable> listeners = new HashMap<>(Map.of("log", () -> {}, "mail", () -> {}));
        Plain.Work subscribe = () -> {
            synchronized (listeners) {
                listeners.put("audit", () -> {});
            }
        };
        together(subscribe, () -> {
            Iterable<Runnable> present;
            synchronized (listeners) {
                present = fixed ? List.copyOf(listeners.values()) : listeners.values();
            }
            for (Runnable listener : present) listener.run();
        });
    }

    private static final class Heartbeat extends Thread {
        final AtomicBoolean stopping = new AtomicBoolean();
        int beats;

        @Override
        public void run() {
            for (int i = 0; i < 5 && !stopping.get(); i++) beats++;
        }
    }

    @Bug(RACE)
    static void stopDoesNotWait(boolean fixed) throws Exception {
        var heartbeat = new Heartbeat();
        heartbeat.start();
        heartbeat.stopping.set(true);
        if (fixed) heartbeat.join();
        check(heartbeat.beats <= 5, "the beats are counted");
        heartbeat.join();
    }

    @Bug(RACE)
    static void callbacksCollectThroughAMethodReference(boolean fixed) {
        List<String> replies = fixed ? new CopyOnWriteArrayList<>() : new ArrayList<>();
        CompletableFuture.allOf(
                        CompletableFuture.supplyAsync(() -> "east").thenAccept(replies::add),
                        CompletableFuture.supplyAsync(() -> "west").thenAccept(replies::add))
                .join();
    }

    @Bug(RACE)
    static void aReadReordersAnLruCache(boolean fixed) throws Exception {
        Map<Integer, String> recent = new LinkedHashMap<>(16, 0.75f, true);
        recent.putAll(Map.of(0, "a", 1, "b"));
        var locks = new ReentrantReadWriteLock();
        crowd(2, key -> {
            Lock lock = fixed ? locks.writeLock() : locks.readLock();
            lock.lock();
            try {
                check(recent.get(key) != null, "the entry is cached");
            } finally {
                lock.unlock();
            }
        });
    }

    @Bug(RACE)
    static void oneBuilderServesAllRequests(boolean fixed) throws Exception {
        var shared = new StringBuilder();
        crowd(
                3,
                number -> (fixed ? new StringBuilder() : shared)
                        .append("request ")
                        .append(number));
    }

    @Bug(WRONG_RESULT)
    static void aConnectionIsRevivedAfterItsLastRelease(boolean fixed) throws Exception {
        var references = new AtomicInteger(1);
        var closes = new AtomicInteger();
        Runnable release = () -> {
            if (references.decrementAndGet() == 0) closes.incrementAndGet();
        };
        crowd(8, number -> {
            if (number == 0) {
                release.run();
            } else if (fixed) {
                if (references.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0) release.run();
            } else if (references.get() > 0) {
                references.incrementAndGet();
                release.run();
            }
        });
        check(closes.get() == 1, "it is closed once");
    }

    @Bug(WRONG_RESULT)
    static void aSlowLoadOverwritesAnInvalidation(boolean fixed) throws Exception {
        var database = new AtomicInteger(1);
        Map<String, Integer> cache = new ConcurrentHashMap<>();
        Plain.Work update = () -> {
            database.set(2);
            cache.remove("price");
        };
        together(update, () -> {
            if (fixed) {
                cache.computeIfAbsent("price", _ -> database.get());
            } else {
                int price = database.get();
                Thread.sleep(0);
                cache.putIfAbsent("price", price);
            }
        });
        check(cache.getOrDefault("price", 2) == 2, "the cache is not stale");
    }

    private static final class Buffer {
        int length;
    }

    @Bug(RACE)
    static void aBufferIsUsedAfterItsReturn(boolean fixed) throws Exception {
        BlockingQueue<Buffer> free = new ArrayBlockingQueue<>(4);
        for (int i = 0; i < 4; i++) free.add(new Buffer());
        var sent = new AtomicInteger();
        crowd(12, number -> {
            Buffer buffer = free.take();
            buffer.length = number;
            if (!fixed) free.put(buffer);
            sent.addAndGet(buffer.length);
            if (fixed) free.put(buffer);
        });
    }

    private static final class Metrics {
        long flushes;
    }

    @Bug(RACE)
    static void aTimerAndACloseBothFlush(boolean fixed) throws Exception {
        var metrics = new Metrics();
        var timer = new Timer();
        Runnable flush = () -> {
            synchronized (fixed ? metrics : new Object()) {
                metrics.flushes++;
            }
        };
        timer.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        flush.run();
                    }
                },
                1_000,
                1_000);
        Thread.sleep(3_000);
        timer.cancel();
        flush.run();
    }

    @Bug(WRONG_RESULT)
    static void aDrainerQuitsAsAJobArrives(boolean fixed) throws Exception {
        Queue<Integer> mailbox = new ConcurrentLinkedQueue<>();
        var draining = new AtomicBoolean();
        crowd(3, number -> {
            mailbox.add(number);
            while (!mailbox.isEmpty() && draining.compareAndSet(false, true)) {
                while (!mailbox.isEmpty()) mailbox.remove();
                draining.set(false);
                if (!fixed) return;
            }
        });
        check(mailbox.isEmpty(), "no message is left behind");
    }

    @Correct
    static void anOptimisticRead() throws Exception {
        var lock = new StampedLock();
        var pair = new AtomicIntegerArray(2);
        crowd(3, number -> {
            if (number == 0) {
                long stamp = lock.writeLock();
                pair.set(0, 1);
                pair.set(1, 1);
                lock.unlockWrite(stamp);
                return;
            }
            long stamp = lock.tryOptimisticRead();
            boolean equal = pair.get(0) == pair.get(1);
            check(equal || !lock.validate(stamp), "a valid snapshot is whole");
        });
    }

    @Correct
    static void buffersChangeHandsInAnExchanger() throws Exception {
        var exchanger = new Exchanger<Buffer>();
        crowd(2, _ -> {
            var mine = new Buffer();
            for (int round = 1; round <= 3; round++) {
                mine.length++;
                mine = exchanger.exchange(mine);
                check(mine.length == round, "a buffer is whole");
            }
        });
    }

    @Correct
    static void aFutureTimesOutToItsDefault() {
        var reply = new CompletableFuture<String>().completeOnTimeout("nobody", 1, TimeUnit.HOURS);
        check(reply.join().equals("nobody"), "the default is used");
    }
}
