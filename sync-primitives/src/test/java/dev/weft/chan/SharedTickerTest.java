package dev.weft.chan;

import static dev.weft.Weft.go;
import static dev.weft.chan.GameTime.at;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.scope.Group;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Of the receivers of one ticker only the first watches the time, and it hands that on however it leaves. */
class SharedTickerTest {
    private static long switches(GameTime time) {
        return time.call(() -> Scheduler.current().counters().getSwitches());
    }

    private static Instant bySelect(Ticker ticker) {
        var tick = ticker.receiving();
        select(tick, new Signal().awaiting());
        return tick.value();
    }

    @OnCarrierBackends
    void aTickWakesAFewReceiversAndGoesToTheOldest(Backend backend) {
        int crowd = 200;
        try (var time = new GameTime(backend)) {
            var ticker = time.call(() -> Ticker.every(ofMillis(1)));
            var ticks = new ArrayList<CompletableFuture<Instant>>();
            for (int i = 0; i < crowd; i++)
                ticks.add(time.start(i % 3 == 0 ? ticker::receive : () -> bySelect(ticker)));
            long before = switches(time);
            for (int i = 0; i < crowd; i++) {
                time.advanceTo(i + 1);
                assertThat(ticks.get(i)).isCompletedWithValue(at(i + 1));
            }
            assertThat(switches(time) - before).isLessThan(3L * crowd);
        }
    }

    @OnCarrierBackends
    void aResetWakesOneReceiver(Backend backend) {
        int crowd = 100;
        try (var time = new GameTime(backend)) {
            var timer = time.call(() -> Timer.after(ofDays(1)));
            for (int i = 0; i < crowd; i++) time.run(() -> go(timer::receive));
            long before = switches(time);
            for (int i = 0; i < crowd; i++) time.run(() -> timer.reset(ofDays(1)));
            assertThat(switches(time) - before).isLessThan(3L * crowd);
        }
    }

    @OnCarrierBackends
    void aLoopOfReceivesStarvesNobody(Backend backend) {
        try (var time = new GameTime(backend)) {
            var ticker = time.call(() -> Ticker.every(ofMillis(1)));
            var order = new StringBuilder();
            for (String name : List.of("a", "b", "c")) {
                time.run(() -> go(() -> ticker.forEach(_ -> order.append(name))));
            }
            for (int millis = 1; millis <= 7; millis++) time.advanceTo(millis);
            assertThat(order).hasToString("abcabca");
        }
    }

    @OnEveryBackend
    void aReceiverThatLeavesEmptyHandedPassesTheWatchOn(Backend backend) {
        Runs.run(backend, () -> {
            var ticker = Ticker.every(ofDays(1));
            var other = new Signal();
            var tasks = new ArrayList<Task>();
            for (Body<?> body : List.<Body<?>>of(
                    ticker::receive,
                    () -> bySelect(ticker),
                    () -> select(ticker.receiving(), ticker.receiving(), other.awaiting()),
                    () -> select(ticker.receiving(), other.awaiting()),
                    ticker::receive)) {
                tasks.add(go(body));
                awaitParked(tasks.getLast());
            }
            tasks.get(0).cancel();
            tasks.get(1).cancel();
            other.fire();
            tasks.subList(0, 4).forEach(Task::join);
            ticker.reset(ofNanos(1));
            tasks.getLast().join();
        });
    }

    @OnCarrierBackends
    void aSelectThatIsHandedTheWatchAndWinsAnotherCasePassesItOn(Backend backend) {
        try (var time = new GameTime(backend)) {
            var ticker = time.call(() -> Ticker.every(ofMillis(10)));
            var other = new Signal();
            var first = time.call(() -> go(ticker::receive));
            var second = time.start(() -> select(ticker.receiving(), other.awaiting()));
            var third = time.start(ticker::receive);
            time.run(() -> {
                first.cancel();
                go(other::fire); // runs after the first has woken the second, and before the second
            });
            assertThat(second).isCompletedWithValue(1);
            time.advanceTo(10);
            assertThat(third).isCompletedWithValue(at(10));
        }
    }

    @OnCarrierBackends
    void aTickThatCameInTimeBeatsATimeoutThoughTheOneAheadGaveUp(Backend backend) {
        for (boolean selecting : List.of(false, true)) {
            try (var time = new GameTime(backend)) {
                var ticker = time.call(() -> Ticker.every(ofMillis(8)));
                ValueBody<Boolean, ?> patient = selecting
                        ? () -> selectWithin(ofMillis(10), ticker.receiving()) == 0
                        : () -> ticker.receiveWithin(ofMillis(10)) != null;
                var ahead = time.start(() -> ticker.receiveWithin(ofMillis(5)) != null);
                var behind = time.start(patient);
                time.advanceTo(20);
                assertThat(ahead).isCompletedWithValue(false);
                assertThat(behind).isCompletedWithValue(true);
            }
        }
    }

    @OnCarrierBackends
    void aPausedSchedulersReceiverHoldsUpNobodyElse(Backend backend) {
        var ticker = Ticker.every(ofDays(1));
        try (var paused = new GameTime(backend)) {
            var _ = paused.start(ticker::receive);
            Runs.run(backend, () -> {
                Task task = go(ticker::receive);
                awaitParked(task);
                ticker.reset(ofMillis(1));
                task.join();
            });
        }
    }

    /** A watch that was dropped would leave a task waiting for ever. */
    @OnEveryBackend
    void aCrowdThatMixesTickersAndTimeoutsGetsEachTickOnce(Backend backend) {
        List<Set<Instant>> seen = List.of(ConcurrentHashMap.newKeySet(), ConcurrentHashMap.newKeySet());
        Runs.run(backend, () -> {
            var tickers = List.of(Ticker.every(ofNanos(50_000)), Ticker.every(ofNanos(70_000)));
            Group.run(group -> {
                for (int seed = 0; seed < 12; seed++) {
                    var random = new Random(seed);
                    group.go(() -> {
                        var cases = List.of(
                                tickers.get(0).receiving(), tickers.get(1).receiving());
                        for (int round = 0; round < 30; round++) {
                            int which = random.nextInt(2);
                            Instant tick = switch (random.nextInt(3)) {
                                case 0 -> tickers.get(which).receive();
                                case 1 -> tickers.get(which).receiveWithin(ofNanos(60_000));
                                default -> {
                                    which = select(cases.get(0), cases.get(1));
                                    yield cases.get(which).value();
                                }
                            };
                            if (tick != null)
                                assertThat(seen.get(which).add(tick)).isTrue();
                        }
                    });
                }
            });
        });
    }
}
