package dev.weft.contract;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.Weft.yieldTo;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** The order in which tasks run on one carrier, and that none is starved. */
class TaskOrderTest {
    private final List<String> log = new ArrayList<>();

    @OnCarrierBackends
    void tasksStartInSpawnOrderOnceTheSpawnerWaits(Backend backend) {
        Runs.run(backend, () -> {
            go(() -> log.add("a"));
            go(() -> log.add("b"));
            Task last = go(() -> log.add("c"));
            log.add("main");
            last.join();
        });
        assertThat(log).containsExactly("main", "a", "b", "c");
    }

    @OnCarrierBackends
    void aYieldGivesEveryRunnableTaskOneTurn(Backend backend) {
        Runs.run(backend, () -> {
            yieldNow();
            log.add("alone");
            for (String name : List.of("a", "b")) {
                go(() -> {
                    log.add(name + 1);
                    yieldNow();
                    log.add(name + 2);
                });
            }
            yieldNow();
            log.add("main");
            yieldNow();
        });
        assertThat(log).containsExactly("alone", "a1", "b1", "main", "a2", "b2");
    }

    @OnCarrierBackends
    void aWokenTaskGoesToTheBackAndItsWakerCarriesOn(Backend backend) {
        Runs.run(backend, () -> {
            var wake = new Signal();
            Task a = go(() -> {
                log.add("a1");
                wake.await();
                log.add("a2");
            });
            go(() -> {
                log.add("b1");
                yieldNow();
                log.add("b2");
                wake.fire();
                log.add("b3");
            });
            go(() -> log.add("c"));
            log.add("m");
            while (!a.isDone()) yieldNow();
        });
        assertThat(log).containsExactly("m", "a1", "b1", "c", "b2", "b3", "a2");
    }

    @OnCarrierBackends
    void yieldToRunsTheChosenTaskFirstAndKeepsTheOrderOfTheRest(Backend backend) {
        for (int chosen = 0; chosen < 5; chosen++) {
            int first = chosen;
            var order = new ArrayList<Integer>();
            Runs.run(backend, () -> {
                List<Task> tasks = IntStream.range(0, 5)
                        .mapToObj(i -> go(() -> order.add(i)))
                        .toList();
                yieldTo(tasks.get(first));
                assertThat(order).hasSize(5).startsWith(first);
            });
            assertThat(order.subList(1, 5)).isSorted();
        }
    }

    @OnEveryBackend
    void yieldToATaskThatCannotRunIsAPlainYield(Backend backend) {
        Runs.run(backend, () -> {
            Task parked = go(() -> new Signal().await());
            awaitParked(parked);
            Task other = go(() -> {});
            while (!other.isDone()) yieldTo(parked);
            yieldTo(other);
            yieldTo(Task.current());
            assertThat(parked.isDone()).isFalse();
        });
    }

    @OnCarrierBackends
    void operationsThatNeverSwitchLetNoOtherTaskRun(Backend backend) {
        Runs.run(backend, () -> {
            Task victim = go(() -> new Signal().await());
            awaitParked(victim);
            go(() -> log.add("other"));
            var mutex = new Mutex();
            var cond = new Cond(mutex);
            var group = new WaitGroup();
            for (int i = 0; i < 2_000; i++) {
                var chan = Chan.<Integer>buffered(1);
                assertThat(chan.trySend(i)).isTrue();
                assertThat(chan.tryReceive()).isEqualTo(i);
                chan.close();
                assertThat(mutex.tryLock()).isTrue();
                cond.signal();
                mutex.unlock();
                group.add(1);
                group.done();
                new Signal().fire();
                go(() -> {}).cancel();
                victim.cancel();
            }
            assertThat(log).isEmpty();
            assertThat(victim.isDone()).isFalse();
        });
        assertThat(log).containsExactly("other");
    }

    @OnCarrierBackends
    void aTaskThatNeverHasToParkYieldsAtTheSameOperationEveryTime(Backend backend) {
        var chan = Chan.<Integer>unbounded();
        var mutex = new Mutex();
        List<Runnable> switchPoints = List.of(
                () -> chan.send(1),
                () -> mutex.hold().close(),
                () -> selectNow(Chan.nil().receiving()));
        var counts = new HashSet<Integer>();
        for (Runnable operation : switchPoints) {
            for (int round = 0; round < 2; round++) {
                counts.add(Runs.call(backend, () -> {
                    Task other = go(() -> {});
                    int done = 0;
                    for (; !other.isDone(); done++) operation.run();
                    return done;
                }));
            }
        }
        assertThat(counts).hasSize(1).allSatisfy(count -> assertThat(count).isBetween(2, 10_000));
    }

    @OnEveryBackend
    void twoTasksThatWakeEachOtherStarveNobody(Backend backend) {
        Runs.run(backend, () -> {
            var ball = Chan.<Integer>unbuffered();
            go(() -> {
                while (true) ball.send(ball.receive());
            });
            go(() -> {
                ball.send(0);
                while (true) ball.send(ball.receive());
            });
            go(() -> log.add("third")).join();
            sleep(ofMillis(2));
            log.add("timer");
            var fromOutside = Chan.<String>unbuffered();
            Task main = Task.current();
            new Thread(() -> {
                        awaitParked(main);
                        fromOutside.send("outsider");
                    })
                    .start();
            log.add(fromOutside.receive());
        });
        assertThat(log).containsExactly("third", "timer", "outsider");
    }

    @OnEveryBackend
    void aStreamOfShortTasksStarvesNoTimer(Backend backend) {
        Runs.run(backend, () -> {
            Task sleeper = go(() -> sleep(ofMillis(2)));
            var stopped = new Signal();
            go(() -> respawnUntilDone(sleeper, stopped));
            stopped.await();
            assertThat(sleeper.isDone()).isTrue();
        });
    }

    private static void respawnUntilDone(Task watched, Signal stopped) {
        if (watched.isDone()) stopped.fire();
        else go(() -> respawnUntilDone(watched, stopped));
    }

    @OnEveryBackend
    void aBusyLoopOfReadyOperationsEndsWhenASleeperCancelsIt(Backend backend) {
        Runs.run(backend, () -> {
            var chan = Chan.<Integer>buffered(1);
            Task busy = go(() -> assertThatThrownBy(() -> {
                        while (true) {
                            chan.send(1);
                            chan.receive();
                        }
                    })
                    .isInstanceOf(CancellationException.class));
            sleep(ofMillis(5));
            busy.cancel();
            busy.join();
        });
    }

    @OnEveryBackend
    void aTaskThatKeepsSwallowingItsCancellationStillLetsOthersRun(Backend backend) {
        var swallowed = new AtomicInteger();
        Runs.run(backend, () -> {
            var stop = new AtomicBoolean();
            Task stubborn = go(() -> {
                while (!stop.get()) {
                    try {
                        sleep(ofDays(1));
                    } catch (CancellationException _) {
                        swallowed.incrementAndGet();
                    }
                }
            });
            stubborn.cancel();
            while (swallowed.get() < 3) yieldNow();
            stop.set(true);
            stubborn.join();
        });
        // On a carrier it yields before each further throw, and does not wait for its budget to run out.
        if (Runs.takesTurns(backend)) assertThat(swallowed.get()).isLessThan(10);
    }
}
