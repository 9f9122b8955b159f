package dev.weft.stress.classics;

import static dev.weft.stress.classics.Plain.check;
import static dev.weft.stress.classics.Plain.crowd;
import static dev.weft.stress.classics.Plain.start;
import static dev.weft.stress.classics.Symptom.DEADLOCK;

import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** All of a pool's threads or permits are held by work that needs one more. */
final class PoolStarvation {
    private PoolStarvation() {}

    @Bug(DEADLOCK)
    static void jobsWaitForTheirOwnPool(boolean fixed) throws Exception {
        try (ExecutorService pages = Executors.newFixedThreadPool(3);
                ExecutorService spare = Executors.newSingleThreadExecutor()) {
            ExecutorService parts = fixed ? spare : pages;
            Callable<Integer> page = () -> parts.submit(() -> 1).get();
            for (Future<Integer> done : pages.invokeAll(List.of(page, page, page))) {
                check(done.get() == 1, "a page has its part");
            }
        }
    }

    @Bug(DEADLOCK)
    static void aStageJoinsOnItsOwnThread(boolean fixed) throws Exception {
        try (ExecutorService loop = Executors.newSingleThreadExecutor()) {
            var user = CompletableFuture.supplyAsync(() -> "ana", loop);
            Supplier<CompletableFuture<Integer>> orders = () -> CompletableFuture.supplyAsync(() -> 3, loop);
            var total = fixed
                    ? user.thenCompose(_ -> orders.get())
                    : user.thenApply(_ -> orders.get().join());
            check(total.join() == 3, "the orders arrive");
        }
    }

    @Bug(DEADLOCK)
    static void twoPermitsOneAtATime(boolean fixed) throws Exception {
        var connections = new Semaphore(10);
        crowd(10, _ -> {
            if (fixed) {
                connections.acquire(2);
            } else {
                connections.acquire();
                connections.acquire();
            }
            connections.release(2);
        });
    }

    @Bug(DEADLOCK)
    static void workersFeedTheirOwnFullQueue(boolean fixed) throws Exception {
        BlockingQueue<Integer> links = fixed ? new LinkedBlockingQueue<>() : new ArrayBlockingQueue<>(2);
        Thread crawler = start(() -> {
            for (int page = 0; page < 4; page++) {
                if (links.take() == 0) links.put(9);
            }
        });
        for (int link = 0; link < 3; link++) links.put(link);
        crawler.join();
    }
}
