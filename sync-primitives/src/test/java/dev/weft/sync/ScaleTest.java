package dev.weft.sync;

import static dev.weft.Weft.yieldNow;
import static dev.weft.sync.Actor.parked;
import static dev.weft.testing.Runs.awaitParked;
import static dev.weft.testing.Runs.run;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.testing.OnCarrierBackends;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** Crowds of waiters and readers, and what the primitives let go of. */
class ScaleTest {
    private static final int CROWD = 20_000;

    private static void assertCollected(WeakReference<?> reference) {
        Awaitility.await().pollDelay(Duration.ZERO).until(() -> {
            System.gc();
            return reference.refersTo(null);
        });
    }

    /** Parks a crowd, lets {@code release} set off the chain, and waits for all of them. */
    private static void releaseCrowd(Body<?> member, Consumer<List<Task>> release) {
        var ended = new WaitGroup();
        List<Task> crowd = Stream.generate(() -> ended.go(member)).limit(CROWD).toList();
        awaitParked(crowd.getLast());
        release.accept(crowd);
        assertThat(ended.awaitWithin(ofSeconds(50))).isTrue();
    }

    @OnCarrierBackends
    void noChainOfWakeUpsRecurses(Backend backend) {
        run(backend, () -> {
            var mutex = new Mutex();
            mutex.lock();
            releaseCrowd(() -> mutex.hold().close(), _ -> mutex.unlock());

            var semaphore = new Semaphore(CROWD);
            semaphore.acquire(CROWD);
            releaseCrowd(() -> semaphore.acquire(1), _ -> semaphore.release(CROWD));

            var once = new Once();
            Body<?> resign = () -> {
                yieldNow();
                Task.current().cancel();
                new Gate().pass();
            };
            var runner = parked(() -> once.run(new Gate()::pass));
            releaseCrowd(() -> once.run(resign), _ -> runner.cancel());
        });
    }

    @OnCarrierBackends
    void aCrowdOfReadersEntersTogetherAndLeavesNoTrace(Backend backend) {
        run(backend, () -> {
            var rw = new RWMutex();
            var allInside = new WaitGroup();
            allInside.add(CROWD);
            rw.writeLock().lock();
            releaseCrowd(
                    () -> {
                        try (var _ = rw.holdRead()) {
                            allInside.done();
                            allInside.await();
                        }
                    },
                    _ -> rw.writeLock().unlock());
            assertThat(rw.writeLock().tryLock()).isTrue();
        });
    }

    @Test
    void onceValueLetsGoOfItsFunction() {
        var captured = new ArrayList<int[]>();
        captured.add(new int[] {42});
        var reference = new WeakReference<>(captured.getFirst());
        Supplier<Integer> value = Once.value(firstOf(captured.removeFirst()));
        assertThat(value.get()).isEqualTo(42);
        assertCollected(reference);
        assertThat(value.get()).isEqualTo(42);
    }

    private static Supplier<Integer> firstOf(int[] numbers) {
        return () -> numbers[0];
    }

    @Test
    void poolsMapsAndFlightsKeepNothingThatHasLeft() {
        var pool = new Pool<>(Object::new);
        var map = new SyncMap<Object, Object>();
        var flights = new SingleFlight<Object, Object>();
        pool.put(new Object());
        var reference = new WeakReference<>(passThrough(pool.get(), map, flights));
        try {
            assertCollected(reference);
        } finally {
            Reference.reachabilityFence(List.of(pool, map, flights));
        }
    }

    private static Object passThrough(Object object, Map<Object, Object> map, SingleFlight<Object, Object> flights) {
        map.put("before", 1);
        map.put(object, object);
        map.put("after", 2);
        return flights.call(object, () -> map.remove(object));
    }
}
