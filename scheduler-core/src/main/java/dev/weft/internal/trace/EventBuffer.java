package dev.weft.internal.trace;

import dev.weft.spi.Outcome;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Keeps the newest events of a few writers in primitive arrays, and counts the rest. Any thread may read. */
public final class EventBuffer {
    // An event is two longs: its time, and its kind, outcome and two indexes into its own chunk's labels. Labels go
    // when their chunk does, so memory is bounded however many tasks and primitives come and go.
    // A writer begins a chunk if its last is full, adds its labels, and then its event. It may fail at any of these
    // steps, for lack of memory or stack, and leave the buffer sound.
    // A chunk is never reused, and its count is stored after the event, so a racing reader sees only whole events.
    // Full chunks share a ring, which has one spare slot for each writer. At most one chunk per writer has events older
    // than the last dropped chunk, so the other slots hold at least capacity events that are newer than every dropped
    // one.

    /** The index of no label. */
    public static final int NONE = 0;

    private static final int CHUNK_EVENTS = 1024;
    private static final Event.Kind[] KINDS = Event.Kind.values();
    private static final Outcome[] OUTCOMES = Outcome.values();

    private final int capacity;
    private final Writer[] writers;
    private final @Nullable Chunk[] ring;
    private final AtomicLong chunksFilled = new AtomicLong();

    private static final class Chunk {
        final Writer writer;
        final long number;
        final long[] words = new long[2 * CHUNK_EVENTS];
        volatile @Nullable Object[] labels = new Object[16];
        int labelCount = NONE + 1;
        int count;

        Chunk(Writer writer, long number) {
            this.writer = writer;
            this.number = number;
        }
    }

    private record Filled(Chunk chunk, int count) {}

    /** Adds events in the order of their times. One thread at a time may use it. */
    public final class Writer {
        private Chunk current = new Chunk(this, 0);

        private Writer() {}

        /** Returns whether a chunk must be begun before the next event and its labels. */
        public boolean isChunkFull() {
            return current.count == CHUNK_EVENTS;
        }

        /** Begins a chunk. The full one takes the place of the oldest, if there are enough. */
        public void beginChunk() {
            var next = new Chunk(this, current.number + 1);
            ring[(int) (chunksFilled.getAndIncrement() % ring.length)] = current;
            VarHandle.storeStoreFence();
            current = next;
        }

        /** Adds a label, and returns the index that stands for it until the next chunk. */
        public int addLabel(@Nullable Object label) {
            if (label == null) return NONE;
            Chunk chunk = current;
            int index = chunk.labelCount;
            if (index == chunk.labels.length) chunk.labels = Arrays.copyOf(chunk.labels, 2 * index);
            chunk.labels[index] = label;
            chunk.labelCount = index + 1;
            return index;
        }

        /** Adds an event whose task and subject are label indexes. */
        public void add(Event.Kind kind, long time, int task, int subject, @Nullable Outcome outcome) {
            Chunk chunk = current;
            int count = chunk.count;
            long head = kind.ordinal() | (outcome == null ? 0 : outcome.ordinal() + 1) << 8;
            chunk.words[2 * count] = time;
            chunk.words[2 * count + 1] = head | (long) task << 16 | (long) subject << 32;
            VarHandle.storeStoreFence();
            chunk.count = count + 1;
        }
    }

    /**
     * What a buffer held at one moment.
     *
     * @param events in the order of their times, all of which are known
     * @param dropped how many older events it no longer had
     */
    public record Contents(List<Event> events, long dropped) {}

    /** Makes a buffer that keeps this many events. Beyond a chunk for each writer, it takes memory as they come. */
    public EventBuffer(int capacity, int writerCount) {
        this.capacity = capacity;
        this.ring = new Chunk[Math.ceilDiv(capacity, CHUNK_EVENTS) + writerCount];
        this.writers = new Writer[writerCount];
        Arrays.setAll(writers, _ -> new Writer());
    }

    /** Returns one of its writers. Where times are equal, the events of a lower one come first. */
    public Writer writer(int index) {
        return writers[index];
    }

    /** Returns the newest of its events and of some that have not reached it yet. */
    public Contents contents(List<Event> stragglers) {
        // In this order, so that a chunk which fills up meanwhile is seen at least once.
        var chunks = new ArrayList<Chunk>();
        for (Writer writer : writers) chunks.add(writer.current);
        VarHandle.acquireFence();
        for (Chunk chunk : ring) {
            if (chunk != null) chunks.add(chunk);
        }
        // All counts are read before any decoding, so that the writers' last events are of about one moment.
        List<Filled> filled =
                chunks.stream().map(chunk -> new Filled(chunk, chunk.count)).toList();
        VarHandle.acquireFence();
        var events = new ArrayList<Event>();
        long total = 0;
        for (Writer writer : writers) {
            Contents own = contentsOf(writer, filled);
            events.addAll(own.events());
            total += own.events().size() + own.dropped();
        }
        var missing = new LinkedHashSet<>(stragglers);
        if (!missing.isEmpty()) events.forEach(missing::remove); // a writer may have taken them in meanwhile
        events.addAll(missing);
        total += missing.size();
        events.sort(Comparator.comparingLong(Event::time));
        List<Event> kept = events.subList(Math.max(0, events.size() - capacity), events.size());
        return new Contents(kept, total - kept.size());
    }

    private static Contents contentsOf(Writer writer, List<Filled> all) {
        var own = new TreeMap<Long, Filled>();
        for (Filled each : all) {
            if (each.chunk.writer == writer) own.put(each.chunk.number, each);
        }
        var events = new ArrayList<Event>();
        long total = 0;
        for (Filled each : own.values()) {
            Chunk chunk = each.chunk;
            int count = each.count;
            // A writer that overtook this reader leaves a gap, and what came before it counts as dropped.
            if (chunk.number * CHUNK_EVENTS != total) events.clear();
            for (int i = 0; i < count; i++) events.add(decode(chunk, i));
            total = chunk.number * CHUNK_EVENTS + count;
        }
        fillInTimes(events);
        return new Contents(events, total - events.size());
    }

    private static Event decode(Chunk chunk, int index) {
        long word = chunk.words[2 * index + 1];
        int outcome = (int) (word >>> 8) & 0xff;
        @Nullable Object[] labels = chunk.labels;
        return new Event(
                KINDS[(int) word & 0xff],
                chunk.words[2 * index],
                (TaskLabel) labels[(char) (word >>> 16)],
                labels[(char) (word >>> 32)],
                outcome == 0 ? null : OUTCOMES[outcome - 1]);
    }

    private static void fillInTimes(List<Event> events) {
        long next = events.stream().mapToLong(Event::time).max().orElse(0);
        for (int i = events.size() - 1; i >= 0; i--) {
            Event event = events.get(i);
            if (event.time() == Event.UNTIMED) events.set(i, event.at(Math.max(next, 0)));
            else next = event.time();
        }
    }
}
