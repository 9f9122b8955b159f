package dev.weft;

import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.Weft.yieldNow;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.testing.OnCarrierBackends;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** A scheduler that a game or UI loop pumps. */
class HostedSchedulerTest {
    private static final Duration UNTIL_IDLE = ofDays(1);

    private final AtomicReference<Instant> gameTime = new AtomicReference<>(Instant.EPOCH);
    private int turns;

    private Scheduler hosted(Backend backend) {
        return Scheduler.builder().backend(backend).clock(gameTime::get).hosted();
    }

    private void takeTurnsForEver() {
        while (true) {
            turns++;
            yieldNow();
        }
    }

    @OnCarrierBackends
    void tasksRunOnlyWhilePumped(Backend backend) {
        try (var scheduler = hosted(backend)) {
            Task task = scheduler.go(() -> turns++);
            assertThat(task.joinWithin(ofMillis(10))).isFalse();
            assertThat(scheduler.pump(UNTIL_IDLE)).isFalse();
            assertThat(turns).isOne();
        }
    }

    @OnCarrierBackends
    void aSpentBudgetEndsThePumpAfterOneTurn(Backend backend) {
        try (var scheduler = hosted(backend)) {
            scheduler.go(this::takeTurnsForEver);
            for (int pump = 1; pump <= 5; pump++) {
                assertThat(scheduler.pump(Duration.ZERO)).isTrue();
                assertThat(turns).isEqualTo(pump);
            }
            assertThat(scheduler.pump(ofMillis(2))).isTrue();
        }
    }

    @OnCarrierBackends
    void sleepFollowsTheHostsClockWhichNeverGoesBack(Backend backend) {
        try (var scheduler = hosted(backend)) {
            var woke = scheduler.submit(() -> {
                sleep(ofHours(2));
                return Weft.now();
            });
            for (int hours : new int[] {0, 1, -5}) {
                gameTime.set(Instant.EPOCH.plus(ofHours(hours)));
                scheduler.pump(UNTIL_IDLE);
                assertThat(woke).isNotDone();
            }
            gameTime.set(Instant.EPOCH.plus(ofHours(2)));
            scheduler.pump(UNTIL_IDLE);
            assertThat(woke).isCompletedWithValue(gameTime.get());
        }
    }

    @OnCarrierBackends
    void cleanupCanSleepWhileTheHostsClockStands(Backend backend) {
        try (var scheduler = hosted(backend)) {
            scheduler.go(() -> uncancellable(() -> {
                sleep(ofMillis(5));
                turns++;
            }));
        }
        assertThat(turns).isOne();
    }

    @OnCarrierBackends
    void theHostKeepsItsMonitorAndItsInterruptFlag(Backend backend) {
        var monitor = new Object();
        try (var scheduler = hosted(backend)) {
            scheduler.go(() -> {
                while (!Thread.holdsLock(monitor)) {
                    turns++;
                    yieldNow();
                }
            });
            synchronized (monitor) {
                Thread.currentThread().interrupt();
                for (int pump = 0; pump < 100; pump++) scheduler.pump(Duration.ZERO);
                assertThat(Thread.interrupted()).isTrue();
                monitor.notifyAll();
            }
            assertThat(turns).isEqualTo(100);
        }
    }

    @OnCarrierBackends
    void aFailureEndsPumpingAndIsThrownByClose(Backend backend) {
        var boom = new IllegalStateException("boom");
        var scheduler = hosted(backend);
        scheduler.go(() -> {
            throw boom;
        });
        assertThat(scheduler.pump(UNTIL_IDLE)).isFalse();
        assertThatIllegalStateException()
                .isThrownBy(() -> scheduler.pump(UNTIL_IDLE))
                .withCause(boom);
        assertThatThrownBy(scheduler::close).isSameAs(boom);
    }

    @OnCarrierBackends
    void pumpingFromItsOwnTaskOrFromTwoPlacesIsRefused(Backend backend) {
        try (var scheduler = hosted(backend)) {
            Task task = scheduler.go(() -> {
                assertThatThrownBy(() -> scheduler.pump(UNTIL_IDLE)).hasMessageContaining("its own task");
                var second = CompletableFuture.supplyAsync(() -> scheduler.pump(UNTIL_IDLE));
                // Keeps the carrier, so that the first pump is still going on.
                while (!second.isDone()) Thread.onSpinWait();
                assertThat(second.exceptionNow()).hasMessageContaining("being pumped already");
            });
            while (!task.isDone()) scheduler.pump(UNTIL_IDLE);
        }
    }
}
