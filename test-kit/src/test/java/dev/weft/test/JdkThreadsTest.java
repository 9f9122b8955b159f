package dev.weft.test;

import static dev.weft.Weft.sleep;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ofHours;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** What {@code jdkThreads()} does without the agent. */
@SuppressWarnings({"ThreadPriorityCheck", "WaitNotInLoop"}) // yields are switches, and a bare wait is the bug
class JdkThreadsTest {
    static Explorer.Options options() {
        return Explorer.options().backend(Backend.VIRTUAL).jdkThreads();
    }

    static Runnable unchecked(Body<?> body) {
        return () -> {
            try {
                body.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }

    static void assertExhausted(Body<?> body) {
        Exploration search = options().exhaustive(1).explore(body);
        assertThat(search.exhausted()).as("%s", search).isTrue();
    }

    private static Thread start(Body<?> body) {
        return Thread.startVirtualThread(unchecked(body));
    }

    @Test
    void virtualThreadsAreTasksThatShareQueuesBarriersChannelsAndTime() {
        assertExhausted(() -> {
            var queue = new ArrayBlockingQueue<Integer>(1);
            var barrier = new CyclicBarrier(2);
            var sum = Chan.<Integer>unbuffered();
            Thread producer = start(() -> {
                sleep(ofHours(1));
                queue.put(1);
                queue.put(2);
                barrier.await();
            });
            start(() -> sum.send(queue.take() + queue.take()));
            barrier.await();
            assertEquals(3, sum.receive());
            producer.join();
            assertEquals(ofHours(1).toNanos(), Weft.nanoTime());
        });
    }

    @Test
    void aPoolOfVirtualThreadsRepeatsItselfThoughItWakesItsWorkersInHashOrder() {
        assertExhausted(() -> {
            try (var pool = Executors.newFixedThreadPool(3, Thread.ofVirtual().factory())) {
                Callable<Integer> one = () -> 1;
                for (Future<Integer> result : pool.invokeAll(List.of(one, one, one))) assertEquals(1, result.get());
            }
        });
    }

    @Test
    void waitAndNotifyRepeatExactly() {
        assertExhausted(() -> {
            var box = new ArrayList<Integer>();
            Body<?> take = () -> {
                synchronized (box) {
                    while (box.isEmpty()) box.wait();
                    box.removeLast();
                }
            };
            List<Thread> takers = List.of(start(take), start(take));
            for (int i = 0; i < 2; i++) {
                Thread.yield();
                synchronized (box) {
                    box.add(i);
                    box.notifyAll();
                }
            }
            for (Thread taker : takers) taker.join();
        });
    }

    @Test
    void aLostNotificationIsADeadlockWhoseHintNamesOutsiders() {
        var failure = failureOf(options(), () -> {
            var bell = new Object();
            start(() -> {
                synchronized (bell) {
                    bell.notify();
                }
            });
            Thread.yield();
            synchronized (bell) {
                bell.wait();
            }
        });
        assertThat(failure.getCause()).isInstanceOf(DeadlockException.class);
        assertThat(failure).hasMessageContainingAll("waits in Object.wait at", "from outside the body");
    }

    @Test
    void anUncaughtExceptionFailsTheRunAndReplays() {
        Body<?> body = () -> Thread.ofVirtual().name("clerk").start(() -> assertEquals(1, 2, "sums"));
        var failure = failureOf(options(), body);
        assertThat(failure).hasMessageContainingAll("sums", "starts \"clerk\"", "fails its assertion");
        assertThat(failureOf(Explorer.options().backend(Backend.VIRTUAL).replay(failure.replayToken()), body))
                .hasMessageContaining("sums");
    }

    @Test
    void aTimedObjectWaitIsVirtualAndATimeoutThatIsNotReachedNeedsNoAgent() {
        assertExhausted(() -> {
            var latch = new CountDownLatch(1);
            start(() -> {
                var bell = new Object();
                synchronized (bell) {
                    bell.wait(ofHours(1).toMillis());
                }
                latch.countDown();
            });
            assertTrue(latch.await(2, HOURS));
            assertEquals(ofHours(1).toNanos(), Weft.nanoTime());
        });
    }

    @Test
    void aDeadlockInAPoolThatIsBeingClosedIsADeadlock() {
        var failure = failureOf(options(), () -> {
            try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
                pool.execute(unchecked(() -> new CountDownLatch(1).await()));
            }
        });
        assertThat(failure.getCause()).isInstanceOf(DeadlockException.class);
    }

    @Test
    void aPoolOlderThanTheRunIsNamedAndIsNoDeadlock() {
        try (var pool = Executors.newSingleThreadExecutor()) {
            pool.execute(() -> {});
            Exploration search = options().runs(20).explore(() -> {
                Thread own = Thread.currentThread();
                pool.submit(() -> {
                            while (own.getState() != Thread.State.WAITING) Thread.yield();
                        })
                        .get();
            });
            assertThat(search.toString()).contains("escaped the search", "inside the body");
        }
    }

    @Test
    void aTimeoutThatComesDueSaysWhatToAdd() {
        assertThat(failureOf(options(), () -> Thread.sleep(ofHours(1))))
                .hasMessageContainingAll("Thread.sleep at JdkThreadsTest.java:", "needs the agent", "-javaagent:");
    }

    @Test
    void aPlatformThreadSaysWhatToAdd() {
        assertThat(failureOf(options(), () -> new Thread(() -> {}).start()))
                .hasMessageContainingAll("platform thread is made at JdkThreadsTest.java:", "-javaagent:");
    }

    @Test
    void theContinuationBackendSaysWhatToUse() {
        assertThatThrownBy(() -> options().backend(Backend.CONTINUATION).explore(() -> {}))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("jdkThreads()", "backend(Backend.VIRTUAL)", "-javaagent:");
    }
}
