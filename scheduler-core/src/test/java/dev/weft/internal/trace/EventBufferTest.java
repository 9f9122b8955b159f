package dev.weft.internal.trace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.internal.trace.Event.Kind;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Several writers share one buffer's room. */
class EventBufferTest {
    private static final int WRITERS = 4;

    @Test
    void keepsTheNewestEventsHoweverUnevenlyItsWritersWrite() {
        var random = new SplittableRandom(1);
        for (int round = 0; round < 60; round++) {
            int capacity = 1 + random.nextInt(4_000);
            var buffer = new EventBuffer(capacity, WRITERS);
            long total = 0;
            for (int burst = 0; burst < 30; burst++) {
                EventBuffer.Writer writer = buffer.writer(random.nextInt(WRITERS));
                int length = random.nextBoolean() ? 1 + random.nextInt(3) : 1_020 + random.nextInt(8);
                for (int i = 0; i < length; i++) add(writer, total++);
            }

            EventBuffer.Contents contents = buffer.contents(List.of());
            long dropped = Math.max(total - capacity, 0);
            assertThat(contents.dropped()).isEqualTo(dropped);
            assertThat(timesOf(contents))
                    .isEqualTo(LongStream.range(dropped, total).boxed().toList());
        }
    }

    @Test
    void anUntimedEventGetsTheNextTimeOfItsOwnWriter() {
        var buffer = new EventBuffer(10, WRITERS);
        add(buffer.writer(0), Event.UNTIMED);
        add(buffer.writer(1), 5);
        add(buffer.writer(0), 9);

        assertThat(timesOf(buffer.contents(List.of()))).containsExactly(5L, 9L, 9L);
    }

    @Test
    void aStragglerThatHasArrivedMeanwhileIsKeptOnce() {
        var buffer = new EventBuffer(10, WRITERS);
        add(buffer.writer(0), 1);
        List<Event> stragglers =
                List.of(new Event(Kind.STOPPED, 1, null, null, null), new Event(Kind.STOPPED, 2, null, null, null));

        EventBuffer.Contents contents = buffer.contents(stragglers);
        assertThat(timesOf(contents)).containsExactly(1L, 2L);
        assertThat(contents.dropped()).isZero();
    }

    private static void add(EventBuffer.Writer writer, long time) {
        if (writer.isChunkFull()) writer.beginChunk();
        writer.add(Kind.STOPPED, time, EventBuffer.NONE, EventBuffer.NONE, null);
    }

    private static List<Long> timesOf(EventBuffer.Contents contents) {
        return contents.events().stream().map(Event::time).toList();
    }
}
