package dev.weft.sync;

import static dev.weft.sync.Actor.start;
import static dev.weft.sync.Actor.yieldUntil;
import static dev.weft.testing.Runs.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Plain writes made before a release are seen by whoever it lets through, on real threads. */
class VisibilityTest {
    private static final int ROUNDS = 2_000;

    /** One use of a primitive: {@code publish} runs the write and releases, {@code receive} returns once let through. */
    record Edge(Consumer<Runnable> publish, Runnable receive) {}

    private static Edge after(Runnable release, Runnable receive) {
        return new Edge(
                write -> {
                    write.run();
                    release.run();
                },
                receive);
    }

    private static Edge unlockToLock(Lock released, Lock taken) {
        released.lock();
        return after(released::unlock, taken::lock);
    }

    private static Edge throughRWMutex(Function<RWMutex, Lock> released, Function<RWMutex, Lock> taken) {
        var rw = new RWMutex();
        return unlockToLock(released.apply(rw), taken.apply(rw));
    }

    private static Arguments edge(String name, Supplier<Edge> edges) {
        return Arguments.argumentSet(name, edges);
    }

    static Stream<Arguments> edges() {
        return Stream.of(
                edge("Mutex", () -> {
                    var mutex = new Mutex();
                    return unlockToLock(mutex, mutex);
                }),
                edge("writer to reader", () -> throughRWMutex(RWMutex::writeLock, RWMutex::readLock)),
                edge("reader to writer", () -> throughRWMutex(RWMutex::readLock, RWMutex::writeLock)),
                edge("WaitGroup", () -> {
                    var gate = new Gate();
                    return after(gate::open, gate::pass);
                }),
                edge("Semaphore", () -> {
                    var semaphore = new Semaphore(1);
                    semaphore.acquire(1);
                    return after(() -> semaphore.release(1), () -> semaphore.acquire(1));
                }),
                edge("Cond", () -> {
                    var mutex = new Mutex();
                    var cond = new Cond(mutex);
                    mutex.lock();
                    // The write comes after the signaller's use of the lock, so only the signal orders it.
                    return new Edge(
                            write -> {
                                mutex.hold().close();
                                write.run();
                                cond.signal();
                            },
                            cond::await);
                }),
                edge("Once", () -> {
                    var once = new Once();
                    var started = new Gate();
                    return new Edge(
                            write -> once.run(() -> {
                                started.open();
                                write.run();
                            }),
                            () -> {
                                started.pass();
                                once.run(() -> {});
                            });
                }),
                edge("Value", () -> {
                    var value = new Value<String>();
                    return after(() -> value.store("x"), () -> yieldUntil(() -> value.load() != null));
                }),
                edge("Pool", () -> {
                    var pool = new Pool<>(() -> false);
                    return after(() -> pool.put(true), () -> yieldUntil(pool::get));
                }),
                edge("SyncMap", () -> {
                    var map = new SyncMap<String, String>();
                    return after(() -> map.put("k", "v"), () -> yieldUntil(() -> map.containsKey("k")));
                }));
    }

    @ParameterizedTest
    @MethodSource("edges")
    void aReleasePublishesEarlierWrites(Supplier<Edge> maker) {
        run(Backend.THREADS, () -> {
            List<Edge> edges = Stream.generate(maker).limit(ROUNDS).toList();
            int[] plain = new int[ROUNDS];
            var publisher = start(() -> IntStream.range(0, ROUNDS)
                    .forEach(round -> edges.get(round).publish.accept(() -> plain[round] = round + 1)));
            for (int round = 0; round < ROUNDS; round++) {
                edges.get(round).receive.run();
                assertThat(plain[round]).isEqualTo(round + 1);
            }
            publisher.join();
        });
    }
}
