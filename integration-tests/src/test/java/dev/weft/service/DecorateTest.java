package dev.weft.service;

import static dev.weft.Weft.abandonable;
import static dev.weft.Weft.await;
import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.newExecutor;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.chan.Timer;
import dev.weft.scope.Group;
import dev.weft.sync.WaitGroup;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.slf4j.MDC;

/** Context follows the work, and a wrapper changes nothing else. */
@ParameterizedClass
@EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
class DecorateTest {
    private static final ScopedValue<String> REQUEST = ScopedValue.newInstance();

    private final Backend backend;

    DecorateTest(Backend backend) {
        this.backend = backend;
    }

    private Scheduler.Builder builder() {
        return Scheduler.builder().backend(backend);
    }

    /** Runs the work elsewhere, waits for it, and throws its failure, perhaps wrapped. */
    private interface Way {
        void run(Callable<?> work) throws Exception;
    }

    /** The ways to start work that give its failure back to the spawner. */
    private static Map<String, Way> ownedWays() {
        var ways = new LinkedHashMap<String, Way>();
        ways.put("Group.go", work -> Group.<Exception>run(group -> group.go(work::call)));
        ways.put("submit", work -> await(Scheduler.current().submit(work::call)));
        ways.put("blocking", work -> blocking(() -> work.call()));
        ways.put("blocking with onCancel", work -> blocking(() -> work.call(), () -> {}));
        ways.put("abandonable", work -> abandonable(() -> work.call()));
        ways.put("newExecutor", work -> newExecutor().submit(work).get());
        ways.put("invokeAny", work -> newExecutor().invokeAny(List.<Callable<Object>>of(work::call)));
        ways.put(
                "invokeAll",
                work -> newExecutor()
                        .invokeAll(List.<Callable<Object>>of(work::call))
                        .getFirst()
                        .get());
        ways.put(
                "asExecutorService",
                work -> Scheduler.current().asExecutorService().submit(work).get());
        return ways;
    }

    private static Map<String, Way> allWays() {
        Map<String, Way> ways = ownedWays();
        ways.put("go", work -> go(work::call).join());
        ways.put("Scheduler.go", work -> Scheduler.current().go(work::call).join());
        ways.put("WaitGroup.go", work -> new WaitGroup().go(work::call).join());
        ways.put("afterFunc", work -> {
            var done = new Signal();
            Timer.afterFunc(ZERO, () -> {
                work.call();
                done.fire();
            });
            done.await();
        });
        return ways;
    }

    private static Runnable carryRequest(Runnable work) {
        String request = REQUEST.orElse("none");
        return () -> ScopedValue.where(REQUEST, request).run(work);
    }

    @Test
    void everyWayToStartWorkIsDecoratedOnceInItsSpawner() throws Exception {
        var calls = new AtomicInteger();
        UnaryOperator<Runnable> counting = work -> {
            calls.incrementAndGet();
            return carryRequest(work);
        };
        builder().decorate(counting).run(() -> {
            assertThat(calls.getAndSet(0)).as("main").isOne();
            for (var way : allWays().entrySet()) {
                var seen = new ArrayList<String>();
                ScopedValue.where(REQUEST, way.getKey()).call(() -> {
                    way.getValue().run(() -> seen.add(REQUEST.get()));
                    return true;
                });
                assertThat(seen).containsExactly(way.getKey());
                assertThat(calls.getAndSet(0)).as(way.getKey()).isOne();
            }
        });
    }

    @Test
    void aTimerThatIsSetAgainTakesTheContextOfWhoeverSetIt() {
        builder().decorate(DecorateTest::carryRequest).run(() -> {
            var seen = Chan.<String>buffered(1);
            Timer timer = Timer.afterFunc(ZERO, () -> seen.send(REQUEST.get()));
            assertThat(seen.receive()).isEqualTo("none");
            ScopedValue.where(REQUEST, "again").run(() -> timer.reset(ZERO));
            assertThat(seen.receive()).isEqualTo("again");
        });
    }

    @Test
    void eachPieceOfWorkGetsItsOwnCopyOfTheMdc() throws Exception {
        builder().inheritMdc().run(() -> {
            for (var way : allWays().entrySet()) {
                var seen = new ArrayList<String>();
                MDC.put("request", way.getKey());
                way.getValue().run(() -> {
                    seen.add(MDC.get("request"));
                    MDC.put("request", "the child's");
                    return true;
                });
                assertThat(MDC.get("request")).isEqualTo(way.getKey());
                MDC.clear();
                way.getValue().run(() -> seen.add(MDC.get("request")));
                assertThat(seen).containsExactly(way.getKey(), null);
            }
        });
    }

    @Test
    void theFailureHandlerSeesTheMdcOfAnOutsideSpawner() {
        var seen = new CompletableFuture<String>();
        var builder = builder().inheritMdc().onFailure((_, _) -> seen.complete(MDC.get("request")));
        try (var scheduler = builder.start();
                var _ = MDC.putCloseable("request", "17")) {
            scheduler.go(() -> {
                throw new IOException("disk full");
            });
            assertThat(seen.join()).isEqualTo("17");
        }
    }

    @Test
    void decoratorsNestWithTheFirstOutermost() {
        var order = new ArrayList<String>();
        var builder = builder();
        for (String name : List.of("outer", "inner")) {
            builder.decorate(work -> () -> {
                order.add(name);
                work.run();
            });
        }
        builder.run(() -> order.add("work"));
        assertThat(order).containsExactly("outer", "inner", "work");
    }

    @Test
    void aWrapperSeesTheWorksExceptionButCannotHideOrWrapIt() {
        var seen = new CopyOnWriteArrayList<Exception>();
        for (boolean swallows : List.of(true, false)) {
            seen.clear();
            var builder = builder().decorate(work -> () -> {
                try {
                    work.run();
                } catch (Exception e) {
                    seen.add(e);
                    if (!swallows) throw new IllegalArgumentException(e);
                }
            });
            var full = new IOException("disk full");
            Body<IOException> failing = () -> {
                throw full;
            };
            assertThatThrownBy(() -> builder.run(() -> {
                        Task cleanlyCancelled = go(new Signal()::await);
                        awaitParked(cleanlyCancelled);
                        cleanlyCancelled.cancel();
                        cleanlyCancelled.join();
                        Group.<IOException>run(group -> group.go(() -> blocking(failing)));
                    }))
                    .isSameAs(full)
                    .hasNoSuppressedExceptions();
            assertThat(seen).hasSize(4).endsWith(full, full, full);
        }
    }

    private void assertEveryWayFails(UnaryOperator<Runnable> broken, String message) {
        UnaryOperator<Runnable> exceptMain = work -> REQUEST.isBound() ? broken.apply(work) : work;
        builder()
                .decorate(exceptMain)
                .run(() -> ownedWays()
                        .forEach((name, way) -> ScopedValue.where(REQUEST, name)
                                .run(() -> assertThatThrownBy(() -> way.run(() -> true), name)
                                        .hasStackTraceContaining("Scheduler.Builder.decorate " + message))));
        assertThatThrownBy(() -> builder().decorate(broken).run(() -> {}))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aWrapperThatSkipsItsWorkFailsIt() {
        assertEveryWayFails(_ -> () -> {}, "returned without running its work");
    }

    @Test
    void aWrapperThatThrowsFailsItsWork() {
        assertEveryWayFails(
                _ -> () -> {
                    throw new SecurityException("no user");
                },
                "threw and did not run its work");
    }

    @Test
    void aDecoratorThatThrowsOrGivesNullFailsTheSpawningCall() {
        assertEveryWayFails(_ -> null, "returned null");
        assertEveryWayFails(
                _ -> {
                    throw new SecurityException("no user");
                },
                "threw");
    }

    @Test
    void aWrapperCannotRunItsWorkTwiceOrOnAnotherThread() {
        var runs = new AtomicInteger();
        var twice = builder().decorate(work -> () -> {
            work.run();
            work.run();
        });
        var elsewhere = builder().decorate(work -> CompletableFuture.runAsync(work)::join);

        assertThatThrownBy(() -> twice.run(runs::incrementAndGet)).hasMessageContaining("ran its work twice");
        assertThatThrownBy(() -> elsewhere.run(runs::incrementAndGet)).hasMessageContaining("on another thread");
        assertThat(runs).hasValue(1);
    }

    @Test
    void aWrappersFailureIsHeardEvenIfItsWorkWasCancelled() {
        var builder = builder().decorate(work -> () -> {
            try {
                work.run();
            } catch (RuntimeException _) {
                throw new SecurityException("could not restore");
            }
        });
        assertThatThrownBy(() -> builder.run(() -> awaitParked(go(new Signal()::await))))
                .hasMessageContaining("threw after its work had run")
                .hasRootCauseMessage("could not restore");
    }

    @Test
    void theContinuationBackendRefuses() {
        assertThatThrownBy(builder().backend(Backend.CONTINUATION).inheritMdc()::start)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("inheritMdc", "thread-locals", "Use the virtual or the threads backend");
    }
}
