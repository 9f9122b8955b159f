package dev.weft.bench.programs;

import static dev.weft.bench.programs.BlockingPrograms.TIME_TO_PARK;

import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.sync.WaitGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** The first cancellation in a JVM, of a crowd of parked tasks that each have a {@code finally} block to run. */
final class MassCancellation {
    private final AtomicInteger cleaned = new AtomicInteger();

    private MassCancellation() {}

    /** From the moment at which all are parked until the last has ended. */
    static Duration cpuTime(Cell cell) throws InterruptedException {
        var crowd = new MassCancellation();
        Duration before = cell.contender().isWeft()
                ? crowd.shutDownScheduler(cell.operations())
                : crowd.interruptThreads(cell.operations());
        Duration spent = Probe.cpuTime().minus(before);
        cell.check(crowd.cleaned.get());
        return spent;
    }

    /** Returns the process's CPU time just before the cancellation. */
    private Duration shutDownScheduler(int tasks) {
        return Weft.call(() -> {
            Chan<Object> silent = Chan.unbuffered();
            var started = new WaitGroup();
            started.add(tasks);
            for (int k = 0; k < tasks; k++) {
                Weft.go(() -> {
                    try {
                        started.done();
                        silent.receive();
                    } finally {
                        cleaned.incrementAndGet();
                    }
                });
            }
            started.await();
            Weft.sleep(TIME_TO_PARK);
            return Probe.cpuTime();
        });
    }

    /** Returns the process's CPU time just before the first interrupt. */
    private Duration interruptThreads(int tasks) throws InterruptedException {
        var started = new CountDownLatch(tasks);
        var threads = new ArrayList<Thread>();
        for (int k = 0; k < tasks; k++) {
            threads.add(Thread.startVirtualThread(() -> {
                try {
                    started.countDown();
                    // A latch each, since every thread that leaves a shared one walks its whole queue.
                    new CountDownLatch(1).await();
                } catch (InterruptedException _) {
                    cleaned.incrementAndGet();
                }
            }));
        }
        started.await();
        Thread.sleep(TIME_TO_PARK);
        Duration before = Probe.cpuTime();
        threads.forEach(Thread::interrupt);
        for (Thread thread : threads) thread.join();
        return before;
    }
}
