package dev.weft.test;

import static dev.weft.test.Explorer.options;
import static dev.weft.test.Peers.network;
import static dev.weft.test.Programs.failureOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.weft.Backend;
import dev.weft.net.Net;
import dev.weft.testing.OnCarrierBackends;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SplitReadsTest {
    private static final long GREETING = 0x57656674;

    /** Returns a stream at which all these bytes have arrived, and then its end. */
    private static InputStream arrived(byte[] bytes) throws IOException {
        try (ServerSocket listener = Net.listen("localhost", 0);
                Socket client = Net.connect("localhost", listener.getLocalPort())) {
            client.getOutputStream().write(bytes);
            return listener.accept().getInputStream();
        }
    }

    /** The planted bug takes it for granted that one read fills the length's four bytes. */
    private static void readFrames(boolean plantedBug) throws IOException {
        var frames = ByteBuffer.allocate(8 + 3 * 24).putLong(GREETING);
        for (int frame = 0; frame < 3; frame++) frames.putInt(20).put(new byte[20]);
        var in = new DataInputStream(arrived(frames.array()));
        assertEquals(GREETING, in.readLong());
        for (int frame = 0; frame < 3; frame++) {
            var header = new byte[4];
            if (plantedBug) assertThat(in.read(header)).isPositive();
            else in.readFully(header);
            assertEquals(20, ByteBuffer.wrap(header).getInt(), "the frame's length");
            in.readFully(new byte[20]);
        }
    }

    @OnCarrierBackends
    void aFramingBugIsFoundShrunkToOneSplitAndReplayed(Backend backend) {
        boolean everShrunk = false;
        for (int seed = 1; seed <= 10; seed++) {
            var found = failureOf(options().backend(backend).seed(seed).runs(20), () -> readFrames(true));

            assertThat(found.run()).as("run 1 splits nothing").isGreaterThan(1);
            assertThat(found.getMessage())
                    .contains("the frame's length")
                    .containsOnlyOnce("forced split")
                    .containsPattern("<-- forced split after [123] bytes? of 4\n");
            everShrunk |= found.getMessage().contains("Shrunk from");

            var replayed = failureOf(options().backend(backend).replay(found.replayToken()), () -> readFrames(true));
            assertThat(replayed.getCause()).hasMessage(found.getCause().getMessage());
        }
        assertThat(everShrunk).isTrue();
    }

    @Test
    void itsCorrectTwinPassesEverySchedule() {
        assertThat(options().exhaustive(2).explore(() -> readFrames(false)).exhausted())
                .isTrue();
    }

    @Test
    void withSplitsOffTheBugStaysHidden() {
        var search = options().exhaustive(2).explore(() -> {
            network().splitReads(false);
            readFrames(true);
        });

        assertThat(search.runs()).isOne();
    }

    @Test
    void anExhaustiveSearchTriesEachWayToCutTheBytesOnce() {
        assertThat(cutsOfFiveBytes(4)).hasSize(16).doesNotHaveDuplicates();
        assertThat(cutsOfFiveBytes(1))
                .containsExactly(List.of(5), List.of(1, 4), List.of(2, 3), List.of(3, 2), List.of(4, 1));
    }

    private static List<List<Integer>> cutsOfFiveBytes(int mostSplits) {
        var cuts = new ArrayList<List<Integer>>();
        var search = options().exhaustive(mostSplits).explore(() -> cuts.add(sizesOfReads(5, 5)));
        assertThat(search.exhausted()).isTrue();
        return cuts;
    }

    private static List<Integer> sizesOfReads(int bytes, int buffer) throws IOException {
        InputStream in = arrived(new byte[bytes]);
        var sizes = new ArrayList<Integer>();
        var into = new byte[buffer];
        for (int count = in.read(into); count >= 0; count = in.read(into)) sizes.add(count);
        return sizes;
    }

    @Test
    void aSampledSearchFindsASplitNextToEitherEndOfALongRead() {
        for (int first : new int[] {2, 49_999}) {
            var failure = failureOf(
                    options(),
                    () -> assertThat(sizesOfReads(50_000, 50_000).getFirst()).isNotEqualTo(first));

            assertThat(failure.getMessage()).containsOnlyOnce("forced split");
        }
    }

    @Test
    void aSplitLateInALongRunShrinksToo() {
        var failure = failureOf(
                options(),
                () -> assertThat(sizesOfReads(3_002, 2).reversed().subList(0, 2))
                        .isNotEqualTo(List.of(1, 1)));

        assertThat(failure.getMessage()).containsPattern("Shrunk from [\\d,]+ forced switches to [12];");
    }
}
