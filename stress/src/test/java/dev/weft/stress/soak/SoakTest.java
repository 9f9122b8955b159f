package dev.weft.stress.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.testing.ForkedJvm;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SoakTest {
    @Test
    void aShortSoakBalancesItsBooks() {
        ForkedJvm.Result result = ForkedJvm.of(Soak.class)
                .withWeftFlags()
                .flags("-Xmx64m")
                .args("1", "4", "30")
                .run();

        assertThat(result.status()).as(result.stderr()).isZero();
        assertThat(result.stdout())
                .containsPattern("s: [1-9][0-9,]* operations")
                .containsPattern("[1-9][0-9,]* cleanups, [1-9][0-9,]* heard failures")
                .contains("is accounted for");
    }

    @Test
    void aRisingHeapIsALeak() {
        var heap = new HeapWatch();

        assertThatThrownBy(() -> LongStream.range(0, 8).forEach(sample -> heap.record(4000 + 500 * sample)))
                .hasMessage("a leak: the live heap grew from 5000 KB to 7000 KB");
    }

    @Test
    void warmingUpAndSpikesAreNoLeak() {
        var heap = new HeapWatch();
        LongStream.of(1000, 2000, 4000, 4000, 9000, 4000, 4010, 9000).forEach(heap::record);

        assertThat(heap).hasToString("the live heap went from 4000 KB to 4010 KB");
    }
}
