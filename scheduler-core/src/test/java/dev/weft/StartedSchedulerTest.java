package dev.weft;

import static dev.weft.Weft.sleep;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.testing.OnEveryBackend;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;

/** A long-lived scheduler inside an ordinary Java program. */
class StartedSchedulerTest {
    private static Scheduler start(Backend backend) {
        return Scheduler.builder().backend(backend).start();
    }

    private static Body<RuntimeException> throwing(RuntimeException failure) {
        return () -> {
            throw failure;
        };
    }

    @OnEveryBackend
    void submitGivesTheResultOrTheFailureToTheFuture(Backend backend) {
        var boom = new IOException("boom");
        try (var scheduler = start(backend)) {
            var failed = scheduler.submit(() -> {
                throw boom;
            });
            assertThatThrownBy(failed::join).cause().isSameAs(boom);
            assertThat(scheduler.submit(Scheduler::current).join()).isSameAs(scheduler);
        }
    }

    @OnEveryBackend
    void cancellingTheFutureCancelsItsTaskAndTheOtherWayRound(Backend backend) {
        try (var scheduler = start(backend)) {
            for (boolean viaFuture : new boolean[] {true, false}) {
                var running = new CompletableFuture<Task>();
                var future = scheduler.submit(() -> {
                    running.complete(Task.current());
                    sleep(ofDays(1));
                    return 1;
                });
                Task task = running.join();
                if (viaFuture) future.cancel(true);
                else task.cancel();
                task.join();
                assertThat(future).isCancelled();
                assertThat(task.isCancelled()).isTrue();
            }
        }
    }

    @OnEveryBackend
    void aFailureThatACancelledFutureCannotTakeGoesToTheHandler(Backend backend) {
        var boom = new IllegalStateException("cleanup");
        var handled = new CompletableFuture<Throwable>();
        try (var scheduler = Scheduler.builder()
                .backend(backend)
                .onFailure((_, e) -> handled.complete(e))
                .start()) {
            scheduler
                    .submit(() -> {
                        assertThatThrownBy(() -> sleep(ofDays(1))).isInstanceOf(CancellationException.class);
                        throw boom;
                    })
                    .cancel(true);
            assertThat(handled.join()).isSameAs(boom);
        }
    }

    @OnEveryBackend
    void onFailureKeepsTheSchedulerRunning(Backend backend) {
        var seen = new CopyOnWriteArrayList<String>();
        try (var scheduler = Scheduler.builder()
                .backend(backend)
                .onFailure((task, e) -> seen.add(task.name() + ": " + e.getMessage()))
                .start()) {
            scheduler.go("job", throwing(new IllegalStateException("boom"))).join();
            assertThat(seen).containsExactly("job: boom");
            assertThat(scheduler.submit(() -> 1).join()).isOne();
        }
    }

    @OnEveryBackend
    void aHandlerThatThrowsEndsTheSchedulerWithBothExceptions(Backend backend) {
        var boom = new IllegalStateException("boom");
        var broken = new IllegalArgumentException("handler");
        var scheduler = Scheduler.builder()
                .backend(backend)
                .onFailure((_, _) -> throwing(broken).run())
                .start();
        scheduler.go(throwing(boom)).join();
        assertThatThrownBy(scheduler::close).isSameAs(boom).hasSuppressedException(broken);
    }

    @OnEveryBackend
    void anUnownedFailureStopsTheSchedulerAndIsThrownByTheFirstClose(Backend backend) {
        var boom = new IllegalStateException("boom");
        var scheduler = start(backend);
        Task bystander = scheduler.go(() -> sleep(ofDays(1)));
        scheduler.go(throwing(boom));
        bystander.join();
        assertThatThrownBy(() -> scheduler.go(() -> {}))
                .isInstanceOf(RejectedExecutionException.class)
                .cause()
                .isSameAs(boom);
        assertThatThrownBy(scheduler::close).isSameAs(boom);
        scheduler.close();
    }

    @OnEveryBackend
    void everyTaskAcceptedWhileClosingRunsBeforeCloseReturns(Backend backend) throws InterruptedException {
        for (int round = 0; round < 20; round++) {
            var scheduler = start(backend);
            var accepted = new AtomicInteger();
            var ran = new AtomicInteger();
            Thread feeder = Thread.ofPlatform().start(() -> {
                try {
                    for (; accepted.get() < 2_000; accepted.incrementAndGet()) scheduler.execute(ran::incrementAndGet);
                } catch (RejectedExecutionException _) {
                    // The close has won.
                }
            });
            while (ran.get() < round) Thread.onSpinWait();
            scheduler.close();
            int ranByClose = ran.get();
            feeder.join();
            assertThat(ranByClose).isEqualTo(accepted.get());
        }
    }

    @OnEveryBackend
    void closeReachesATaskThatKeepsTheCarrierUntilItIsCancelled(Backend backend) {
        var scheduler = start(backend);
        var spinning = new CompletableFuture<Boolean>();
        Task hog = scheduler.go(() -> {
            spinning.complete(true);
            while (!Task.current().isCancelled()) Thread.onSpinWait();
        });
        spinning.join();
        scheduler.close();
        assertThat(hog.isDone()).isTrue();
    }

    @OnEveryBackend
    @SuppressWarnings("try") // the early closes are what is tested
    void aTaskCanCloseItsOwnSchedulerOrAnother(Backend backend) {
        try (var first = start(backend);
                var second = start(backend)) {
            Task sleeper = second.go(() -> sleep(ofDays(1)));
            Task closer = first.go(() -> {
                second.close();
                assertThat(sleeper.isDone()).isTrue();
                first.close();
            });
            closer.join();
            assertThat(closer.isCancelled()).isTrue();
        }
    }

    @OnEveryBackend
    void aTaskHasTheContextClassLoaderOfTheSchedulersMakerWhoeverSpawnsIt(Backend backend) {
        Thread thread = Thread.currentThread();
        ClassLoader makers = thread.getContextClassLoader();
        try (var scheduler = Scheduler.builder().backend(backend).start()) {
            thread.setContextClassLoader(new ClassLoader() {});
            assertThat(scheduler
                            .submit(() -> Thread.currentThread().getContextClassLoader())
                            .join())
                    .isSameAs(makers);
        } finally {
            thread.setContextClassLoader(makers);
        }
    }
}
