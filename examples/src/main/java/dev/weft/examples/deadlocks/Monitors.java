package dev.weft.examples.deadlocks;

import static dev.weft.Weft.sleep;
import static java.time.Duration.ofMillis;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Chan;
import dev.weft.examples.DeadlockExample;
import dev.weft.sync.WaitGroup;
import java.util.concurrent.locks.ReentrantLock;
import picocli.CommandLine.Command;

/** No lock here is Weft's, and {@code jstack} finds no deadlock among virtual threads. The cure: one lock order. */
@Command(name = "monitors", description = "Watchdog: a deadlock through synchronized and a ReentrantLock.")
public final class Monitors extends DeadlockExample {
    private static final class Orders {
        int open = 1;
    }

    private final Orders orders = new Orders();
    private final ReentrantLock stockLock = new ReentrantLock();
    private int stock = 1;

    @Override
    protected void run(Scheduler.Builder scheduler) {
        if (backend() == Backend.CONTINUATION) {
            throw usageError("monitors needs --backend virtual or threads: on continuation, all tasks share one thread,"
                    + " and so they share its JDK locks.");
        }
        scheduler.failOnSuspicion().run(() -> {
            var work = new WaitGroup().named("work");
            work.go("checkout", () -> checkOut(work));
            work.await();
            System.out.println("open orders " + orders.open + ", stock " + stock);
        });
    }

    private void checkOut(WaitGroup work) throws InterruptedException {
        synchronized (orders) {
            restockAtTheWorstMoment(work);
            stockLock.lockInterruptibly();
            try {
                orders.open--;
                stock--;
            } finally {
                stockLock.unlock();
            }
        }
    }

    private void restock() {
        stockLock.lock();
        try {
            synchronized (orders) {
                stock += orders.open + 10;
            }
        } finally {
            stockLock.unlock();
        }
    }

    private void restockInOrder() {
        synchronized (orders) {
            restock();
        }
    }

    /** Makes a rare interleaving certain: it returns once the other task has got as far as it can. */
    private void restockAtTheWorstMoment(WaitGroup work) {
        var started = Chan.<Thread>buffered(1);
        work.go("restock", () -> {
            started.send(Thread.currentThread());
            if (fixed) restockInOrder();
            else restock();
        });
        Thread other = started.receive();
        while (other.getState() != Thread.State.BLOCKED) sleep(ofMillis(10));
    }
}
