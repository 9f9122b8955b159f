package dev.weft.hazards;

import static dev.weft.Weft.go;
import static dev.weft.Weft.uncancellable;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.TaskOwner;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A crowd costs work in proportion to its size. These count the work; {@code ./weft stress growth} times it. */
class CrowdsTest {
    private static Task[] parked(int count, Body<?> body) {
        Task[] tasks = Stream.generate(() -> go(body)).limit(count).toArray(Task[]::new);
        awaitParked(tasks);
        return tasks;
    }

    /** Removing a callback walks all the others. */
    @OnEveryBackend
    void thoseWhoAwaitAFutureShareOneCallbackWhichLeavesWithTheLast(Backend backend) {
        var future = new CompletableFuture<String>();
        var answers = new AtomicInteger();
        Runs.run(backend, () -> {
            Task[] cancelled = parked(20, () -> Weft.await(future));
            assertThat(future.getNumberOfDependents()).isOne();
            for (Task task : cancelled) {
                task.cancel();
                task.join();
            }
            assertThat(future.getNumberOfDependents()).isZero();

            Task first = parked(1, () -> Weft.await(future))[0];
            Task[] others =
                    parked(20, () -> answers.addAndGet(Weft.await(future).length()));
            first.cancel();
            first.join();
            future.complete("!");
            for (Task task : others) task.join();
        });
        assertThat(answers).hasValue(20);
    }

    /** A wait that ignores cancellation and never ends. Each proof of a deadlock asks its guard about it. */
    private static void waitForEver(Guard guard) {
        var operation = Operation.uncancellable("wait");
        var queue = new WaitQueue(guard);
        WaitNode node = SchedulerWaiter.checkpoint(operation, guard).arm(operation);
        guard.lock();
        queue.add(node);
        guard.unlock();
        queue.await(node, SchedulerClock.NEVER);
    }

    @OnEveryBackend
    void freeingStuckTasksWhoseCleanupWaitsTakesFewProofs(Backend backend) {
        int crowd = 400;
        var looks = new AtomicInteger();
        var cleaned = new AtomicInteger();
        Runs.assertAbortsWaits(() -> Runs.run(backend, () -> {
            // A holder that has ended makes the waits hopeless, whatever other threads this JVM has.
            var holder = new CompletableFuture<SchedulerWaiter>();
            go(() -> holder.complete(SchedulerWaiter.current())).join();
            var guard = Guard.of("Trap", wait -> {
                looks.incrementAndGet();
                wait.heldBy(holder.join(), "held");
            });
            var log = Chan.<String>unbuffered();
            go(() -> uncancellable(() -> {
                while (cleaned.get() < crowd) cleaned.addAndGet(log.receive().length());
            }));
            parked(crowd, () -> {
                try {
                    waitForEver(guard);
                } finally {
                    uncancellable(() -> log.send("!"));
                }
            });
        }));
        assertThat(cleaned).hasValue(crowd);
        assertThat(looks).hasValueLessThan(crowd / 2);
    }

    /** Reading what is suppressed on a failure copies it, so the bytes allocated count that work. */
    private static long bytesToFail(int depth, Throwable everywhere) {
        var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        Throwable first = new Exception();
        TaskOwner.combine(List.of(first, everywhere));
        for (int level = 1; level < depth; level++) {
            TaskOwner.combine(List.of(first, new Light()));
        }
        long bytes = threads.getCurrentThreadAllocatedBytes() - before;
        assertThat(TaskOwner.combine(List.of(first, everywhere)).getSuppressed())
                .hasSize(depth);
        return bytes;
    }

    private static final class Light extends Exception {
        private static final long serialVersionUID = 1;

        Light() {
            super(null, null, false, false);
        }
    }

    /** That is what a failure does on its way out of nested groups. */
    @Test
    void aFailureGathersOthersOneByOneInLinearMemoryAndEachOnce() {
        var everywhere = new Exception();
        bytesToFail(100, everywhere);
        assertThat(bytesToFail(5000, everywhere)).isLessThan(20 * bytesToFail(500, everywhere));
    }

    @OnEveryBackend
    void theTasksOfNestedShieldsAreSparedUntilTheOutermostEnds(Backend backend) {
        var spared = new ConcurrentLinkedQueue<Task>();
        var shuttingDown = new Signal();
        Runs.run(backend, () -> {
            var inside = new Signal();
            go(() -> uncancellable(() -> {
                spared.add(go(new Signal()::await));
                // The inner block spares more tasks than the outer one.
                go(() -> uncancellable(() -> spared.addAll(List.of(parked(5, new Signal()::await)))))
                        .join();
                spared.add(go(new Signal()::await));
                inside.fire();
                shuttingDown.await();
                assertThat(spared).hasSize(7).noneMatch(Task::isCancelled);
            }));
            inside.await();
            parked(1, () -> {
                try {
                    new Signal().await();
                } finally {
                    shuttingDown.fire();
                }
            });
        });
        assertThat(spared).allMatch(Task::isCancelled);
    }

    @OnCarrierBackends
    void anExecutorsJobsDoNotWakeThoseWhoAwaitItsEnd(Backend backend) throws Exception {
        int crowd = 200;
        Runs.run(backend, () -> {
            try (ExecutorService executor = Weft.newExecutor()) {
                parked(crowd, () -> executor.awaitTermination(1, TimeUnit.DAYS));
                for (int i = 0; i < crowd; i++) executor.submit(() -> {}).get();
            }
            assertThat(Scheduler.current().counters().getSwitches()).isLessThan(10L * crowd);
        });
    }

    /** No task ends before the last has begun its cleanup, which in all takes longer than the grace period. */
    @OnEveryBackend
    void aTaskThatSeesItsCancellationCountsAsProgressOfTheShutdown(Backend backend) {
        int crowd = 25;
        var cleaned = new AtomicInteger();
        var allTold = new WaitGroup();
        allTold.add(crowd);
        Scheduler.builder().backend(backend).shutdownGrace(ofMillis(800)).run(() -> {
            Signal previous = new Signal();
            Signal shutdown = previous;
            for (int i = 0; i < crowd; i++) {
                Signal turn = previous;
                Signal next = new Signal();
                parked(1, () -> {
                    uncancellable(() -> {
                        turn.await();
                        Weft.sleep(ofMillis(40));
                    });
                    assertThatThrownBy(() -> Weft.sleep(ofDays(1))).isInstanceOf(CancellationException.class);
                    next.fire();
                    allTold.done();
                    uncancellable(allTold::await);
                    cleaned.incrementAndGet();
                });
                previous = next;
            }
            shutdown.fire();
        });
        assertThat(cleaned).hasValue(crowd);
    }
}
