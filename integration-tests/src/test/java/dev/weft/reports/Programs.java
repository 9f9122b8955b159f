package dev.weft.reports;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The stuck programs that these tests share. */
final class Programs {
    static final String HOSTILE = "</script><b>\"é\\\nHint: {} %s &amp; \u001b[2J*?,=:";
    static final String HOSTILE_QUOTED = "\"</script><b>\\\"é\\\\\\nHint: {} %s &amp; \\u001b[2J*?,=:\"";
    static final Duration SOON = ofMillis(100);

    private static final AtomicInteger MARKERS = new AtomicInteger();

    private Programs() {}

    /** Returns a builder whose watchdog is quick. The name tells its messages from any other's. */
    static Scheduler.Builder watched(Backend backend, String name) {
        return Scheduler.builder()
                .backend(backend)
                .name(name)
                .suspicionThreshold(SOON)
                .longParkThreshold(SOON);
    }

    static DeadlockException verdict(Backend backend, Body<?> main) {
        return catchThrowableOfType(DeadlockException.class, () -> Runs.run(backend, main));
    }

    /** In a task: leaves "rent" and "refund" waiting for each other's lock. */
    static List<Task> lockCycle() {
        return lockCycle("rent", "refund", new Mutex().named("checking"), new Mutex().named("savings"));
    }

    static List<Task> lockCycle(String one, String other, Mutex first, Mutex second) {
        var bothHold = new WaitGroup();
        bothHold.add(2);
        var bothReach = new WaitGroup();
        bothReach.add(2);
        Task a = go(one, () -> transfer(first, second, bothHold, bothReach));
        Task b = go(other, () -> transfer(second, first, bothHold, bothReach));
        bothReach.await();
        awaitParked(a, b);
        return List.of(a, b);
    }

    @SuppressWarnings("LockNotBeforeTry") // the locks stay held on purpose
    private static void transfer(Mutex from, Mutex to, WaitGroup bothHold, WaitGroup bothReach) {
        from.lock();
        bothHold.done();
        uncancellable(bothHold::await);
        bothReach.done();
        to.lock();
    }

    static void heartbeat() {
        while (true) sleep(ofMillis(10));
    }

    /**
     * Returns once the watchdog has had every chance to report what stands now. Nothing announces its silence, so this
     * makes it report a newer and slower incident, and waits for that.
     */
    static void awaitWatchdog(WeftLog log) {
        String name = "marker-" + MARKERS.incrementAndGet() + "-";
        var marker =
                watched(Backend.THREADS, name).suspicionThreshold(ofMillis(500)).start();
        try (var _ = Runs.closingStuck(marker)) {
            marker.go(Programs::lockCycle);
            log.await(name);
        }
    }
}
