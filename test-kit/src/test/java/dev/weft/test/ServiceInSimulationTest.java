package dev.weft.test;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Weft;
import dev.weft.chan.Signal;
import dev.weft.internal.jdk.JvmCensus;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A service's clock and its shutdown signal belong to the simulation. */
class ServiceInSimulationTest {
    private static final Clock MADE_OUTSIDE = Weft.clock();

    @WeftTest
    void aClockReadsVirtualTimeWhereverItWasMade() {
        Instant start = Weft.now();
        Clock paris = Weft.clock().withZone(ZoneId.of("Europe/Paris"));
        sleep(ofDays(3));

        assertThat(paris.instant()).isEqualTo(start.plus(ofDays(3)));
        assertThat(MADE_OUTSIDE.instant()).isEqualTo(start.plus(ofDays(3)));
        assertThat(MADE_OUTSIDE.getZone()).isEqualTo(ZoneOffset.UTC);
    }

    @Test
    void anotherThreadReadsTheTimeOfTheClocksMaker() {
        var clock = new AtomicReference<Clock>();
        Explorer.explore(() -> clock.set(Weft.clock()));

        assertThat(clock.get().instant()).isEqualTo("2000-01-01T00:00:00Z");
    }

    @WeftTest
    void aTestFiresTheShutdownSignalAndNoHookIsAdded() {
        var service = go(() -> Signal.onShutdown().await());
        Signal.onShutdown().fire();
        service.join();

        assertThat(JvmCensus.shutdownHooks()).noneMatch(hook -> hook.getName().equals("weft-shutdown"));
    }

    @Test
    void aTestThatWaitsForAShutdownThatNeverComesFails() {
        assertThatThrownBy(() -> Explorer.explore(() -> Signal.onShutdown().await()))
                .hasMessageContaining("Signal \"shutdown\"");
    }
}
