package dev.weft.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.chan.Ticker;
import dev.weft.chan.Timer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Stands outside the primitives' packages, as a user's code does, where no hidden type may be inferred. */
class InferredTypesTest {
    @Test
    void aTimerAndATickerMixInOneList() {
        var sources = List.of(Timer.after(Duration.ZERO), Ticker.every(Duration.ofNanos(1)));
        assertThat(sources.stream().map(source -> source.receive())).hasSize(2).doesNotContainNull();
    }
}
