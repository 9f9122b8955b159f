package dev.weft.service;

import static dev.weft.Weft.abandonable;
import static dev.weft.Weft.go;
import static dev.weft.Weft.newExecutor;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Signal;
import dev.weft.diagnostics.Counters;
import dev.weft.sync.Mutex;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.JMException;
import javax.management.ObjectName;

/** What a metrics library reads. */
class CountersTest {
    private static Scheduler.Builder counted(Backend backend) {
        return Scheduler.builder().backend(backend).name("counted");
    }

    private static Object attribute(String name) throws JMException {
        var server = ManagementFactory.getPlatformMBeanServer();
        var beans = server.queryNames(new ObjectName("dev.weft:name=\"counted\",*"), null);
        return server.getAttribute(beans.iterator().next(), name);
    }

    @OnEveryBackend
    void failuresCountWhoeverTakesThemButCleanExitsDoNot(Backend backend) throws JMException {
        Callable<String> failing = () -> {
            throw new IOException("disk full");
        };
        try (var scheduler = counted(backend).onFailure((_, _) -> {}).start()) {
            scheduler.go(failing::call).join();
            assertThat(scheduler.submit(failing::call).handle((_, e) -> e).join())
                    .hasMessage("disk full");
            scheduler
                    .go(() -> {
                        try (var jobs = newExecutor()) {
                            var _ = jobs.submit(failing);
                        }
                    })
                    .join();
            Task cancelled = scheduler.go(new Signal()::await);
            cancelled.cancel();
            cancelled.join();

            assertThat(scheduler.counters().getFailures()).isEqualTo(3);
            assertThat(attribute("Failures")).isEqualTo(3L);
            assertThat(scheduler.snapshot().toJson()).contains("\"failures\":3");
        }
    }

    @OnEveryBackend
    void aBlockingCallIsPendingUntilItsBodyEndsEvenIfAbandoned(Backend backend) throws Exception {
        var entered = new CountDownLatch(1);
        var release = new CountDownLatch(1);
        try (var scheduler = counted(backend).start()) {
            Task caller = scheduler.go(() -> abandonable(() -> {
                entered.countDown();
                release.await();
            }));
            entered.await();
            caller.cancel();
            caller.join();
            assertThat(attribute("PendingBlockingCalls")).isEqualTo(1);

            release.countDown();
            await().pollInterval(ofMillis(1)).until(() -> scheduler.counters().getPendingBlockingCalls() == 0);
        }
    }

    @OnCarrierBackends
    void countersAreReadWhileATaskKeepsTheCarrierAndCountItsStall(Backend backend) throws JMException {
        var stop = new AtomicBoolean();
        try (var log = new WeftLog();
                var scheduler = counted(backend).stallThreshold(ofMillis(100)).start()) {
            scheduler.go("hog", () -> {
                go(() -> {});
                while (!stop.get()) Thread.onSpinWait();
            });
            try {
                log.await("\"hog\"");
                Counters counters = scheduler.counters();
                assertThat(counters.getLiveTasks()).isEqualTo(2);
                assertThat(counters.getRunQueueLength()).isOne();
                assertThat(counters.getStalls()).isOne();
                assertThat(attribute("Stalls")).isEqualTo(1L);
            } finally {
                stop.set(true);
            }
        }
    }

    @OnEveryBackend
    void aSuspectedDeadlockIsCounted(Backend backend) throws JMException {
        try (var log = new WeftLog();
                var scheduler =
                        counted(backend).suspicionThreshold(ofMillis(100)).start()) {
            var lock = new Mutex();
            scheduler.go("holder", () -> {
                try (var _ = lock.hold()) {
                    Task helper = go(() -> lock.hold().close());
                    awaitParked(helper);
                    helper.join();
                }
            });
            log.await("\"holder\"");
            assertThat(scheduler.counters().getSuspicions()).isOne();
            assertThat(attribute("Suspicions")).isEqualTo(1L);
        }
    }
}
