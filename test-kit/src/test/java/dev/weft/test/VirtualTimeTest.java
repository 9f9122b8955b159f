package dev.weft.test;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.nanoTime;
import static dev.weft.Weft.now;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.test.Explorer.settle;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Select;
import dev.weft.chan.Signal;
import dev.weft.chan.Ticker;
import dev.weft.chan.Timer;
import dev.weft.scope.Context;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.sync.Semaphore;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnCarrierBackends;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;

class VirtualTimeTest {
    private static final Instant START = Instant.parse("2000-01-01T00:00:00Z");

    private static Explorer.Options on(Backend backend) {
        return Explorer.options().backend(backend).runs(20);
    }

    @OnCarrierBackends
    void eachRunStartsAtTheSameInstantAndWorkTakesNoTime(Backend backend) {
        on(backend).explore(() -> {
            go(Weft::yieldNow);
            yieldNow();
            assertThat(now()).isEqualTo(START);
            sleep(ofHours(1));
            assertThat(now()).isEqualTo(START.plus(ofHours(1)));
        });
    }

    @OnCarrierBackends
    void everyTimedWaitTakesExactlyItsTime(Backend backend) {
        var hour = ofHours(1);
        List<Body<Exception>> waits = List.of(
                () -> Chan.unbuffered().receiveWithin(hour),
                () -> Chan.unbuffered().sendWithin(1, hour),
                () -> Select.selectWithin(hour, Chan.unbuffered().receiving()),
                () -> new Signal().awaitWithin(hour),
                () -> Timer.after(hour).receive(),
                () -> Ticker.every(hour).receive(),
                () -> Context.background().withTimeout(hour).await(),
                () -> Context.background().withDeadline(now().plus(hour)).await(),
                () -> go(() -> sleep(ofHours(2))).joinWithin(hour),
                () -> {
                    var permits = new Semaphore(1);
                    permits.acquire(1);
                    permits.acquireWithin(1, hour);
                },
                () -> {
                    var mutex = new Mutex();
                    mutex.lock();
                    assertThat(mutex.tryLock(1, TimeUnit.HOURS)).isFalse();
                });
        on(backend).explore(() -> {
            for (Body<Exception> wait : waits) {
                long before = nanoTime();
                wait.run();
                assertThat(nanoTime() - before)
                        .as("wait %d", waits.indexOf(wait))
                        .isEqualTo(hour.toNanos());
            }
        });
    }

    @OnCarrierBackends
    void aHolderMaySleepWhileOthersWaitForItsLock(Backend backend) {
        on(backend).explore(() -> {
            var sleepers = new WaitGroup();
            for (Lock lock : List.of(new Mutex(), new RWMutex().writeLock())) {
                for (int i = 0; i < 3; i++) {
                    sleepers.go(() -> {
                        lock.lock();
                        try {
                            sleep(ofSeconds(1));
                        } finally {
                            lock.unlock();
                        }
                    });
                }
            }
            sleepers.await();
            assertThat(now()).isEqualTo(START.plusSeconds(3));
        });
    }

    @OnCarrierBackends
    void settleWaitsForTheOthersToParkAndLeavesTheClockAlone(Backend backend) {
        on(backend).preemptive().explore(() -> {
            var log = new ArrayList<String>();
            go(() -> {
                yieldNow();
                log.add("worked");
                sleep(ofMillis(1));
                log.add("slept");
            });
            go(() -> log.add("timer " + Timer.after(ZERO).receive()));
            Timer.afterFunc(ZERO, () -> log.add("action"));
            settle();
            assertThat(log).containsExactlyInAnyOrder("worked", "timer " + START, "action");
            assertThat(now()).isEqualTo(START);
        });
    }

    @OnCarrierBackends
    void settleReturnsBesideAnEndlessTicker(Backend backend) {
        on(backend).allowLeftovers().explore(() -> {
            var ticks = new ArrayList<Instant>();
            go(() -> Ticker.every(ofMillis(500)).forEach(ticks::add));
            sleep(ofSeconds(1));
            settle();
            assertThat(ticks).containsExactly(START.plusMillis(500), START.plusSeconds(1));
        });
    }

    @Test
    void settleOutsideASimulationSaysWhereItBelongs() {
        assertThatIllegalStateException().isThrownBy(Explorer::settle).withMessageContaining("Explorer.explore");
        assertThatIllegalStateException()
                .isThrownBy(() -> Weft.run(Explorer::settle))
                .withMessageContaining("@WeftTest");
    }

    @OnCarrierBackends
    void tasksAndTimeRunOnAfterTheBodyReturns(Backend backend) {
        var firedAt = new ArrayList<Instant>();
        on(backend).runs(1).explore(() -> Timer.afterFunc(ofHours(1), () -> firedAt.add(now())));
        assertThat(firedAt).containsExactly(START.plus(ofHours(1)));
    }

    @OnCarrierBackends
    void acrossSeedsEqualDeadlinesComeInBothOrdersEvenInTheFirstRun(Backend backend) {
        var orders = new HashSet<String>();
        for (int seed = 0; seed < 12; seed++) {
            var order = new StringBuilder();
            on(backend).runs(1).seed(seed).explore(() -> {
                for (String name : List.of("a", "b")) {
                    go(() -> {
                        sleep(ofSeconds(1));
                        order.append(name);
                    });
                }
            });
            orders.add(order.toString());
        }
        assertThat(orders).containsExactlyInAnyOrder("ab", "ba");
    }

    @OnCarrierBackends
    void realWorkStopsTheClockAndABlockingCallStopsEveryOtherTask(Backend backend) {
        on(backend).runs(1).explore(() -> {
            var other = go(() -> {});
            try (var context = Context.background().withTimeout(ofSeconds(100))) {
                String answer = context.call(() -> blocking(() -> {
                    Thread.sleep(200);
                    return "done";
                }));
                assertThat(answer).isEqualTo("done");
            }
            assertThat(other.isDone()).isFalse();
            Thread.sleep(5);
            assertThat(now()).isEqualTo(START);
        });
    }

    @OnCarrierBackends
    void aFutureIsAwaitedInVirtualTimeIfATaskCompletesItAndElseInRealTime(Backend backend) {
        on(backend).runs(2).explore(() -> {
            var inside = new CompletableFuture<String>();
            Timer.afterFunc(ofHours(1), () -> inside.complete("task"));
            assertThat(Weft.await(inside)).isEqualTo("task");
            var outside = new CompletableFuture<String>().completeOnTimeout("thread", 20, TimeUnit.MILLISECONDS);
            assertThat(Weft.await(outside)).isEqualTo("thread");
            assertThat(now()).isEqualTo(START.plus(ofHours(1)));
        });
    }
}
