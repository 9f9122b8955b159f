package dev.weft.chan;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.sync.RateLimiter;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.Runs;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class StageHeapTest {
    private static final int MILLION = 1_000_000;

    /** At 16 bytes left behind per value, a million would not fit. */
    @Test
    void aMillionValuesPassThroughEachStageInASmallHeap() throws Exception {
        var result = ForkedJvm.of(StageHeapTest.class)
                .withWeftFlags()
                .flags("-Xmx14m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError")
                .timeLimit(ofSeconds(55))
                .run();
        assertThat(result.stdout().lines()).as(result.stderr()).containsExactly(MILLION + " values");
        assertThat(result.status()).isZero();
    }

    static void main() {
        Runs.run(
                Backend.CONTINUATION,
                () -> Pipeline.run(pipeline -> {
                    var limiter = RateLimiter.perSecond(5 * MILLION, 1);
                    var idle = Chan.<String>unbuffered();
                    var merged = pipeline.merge(pipeline.lines(aMillionLines()), idle);
                    var lengths = pipeline.map(merged, 64, line -> {
                        limiter.acquire();
                        return line.length();
                    });
                    long count = pipeline.batches(lengths, 100, ofHours(1)).stream()
                            .limit(MILLION / 100)
                            .mapToLong(List::size)
                            .sum();
                    System.out.println(count + " values");
                }));
    }

    private static InputStream aMillionLines() {
        return new InputStream() {
            private int left = 2 * MILLION;

            @Override
            public int read(byte[] into, int offset, int length) {
                int count = Math.min(length, left);
                for (int i = 0; i < count; i++) into[offset + i] = (byte) read();
                return count == 0 && length > 0 ? -1 : count;
            }

            @Override
            public int read() {
                if (left == 0) return -1;
                return left-- % 2 == 0 ? 'x' : '\n';
            }
        };
    }
}
