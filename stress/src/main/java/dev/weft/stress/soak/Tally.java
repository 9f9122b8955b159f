package dev.weft.stress.soak;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Locale;

/** How often each thing happened. One thread at a time writes it. */
final class Tally {
    enum Event {
        /** A call on a primitive that returned, whether or not it got what it asked for. */
        OPERATIONS,
        VALUES,
        PERMITS,
        JOBS,
        /** A cleanup whose bytes arrived. */
        CLEANUPS,
        /** A cleanup that failed, and was heard of. */
        HEARD_FAILURES,
        TIMEOUTS,
        /** A cancellation that ended a wait or a batch of operations. */
        CANCELS,
        CLOSES,
        SHUTDOWNS,
        ROUNDS
    }

    private final long[] counts = new long[Event.values().length];

    @SuppressWarnings("EnumOrdinal") // A map would cost more than the operations that are counted.
    void add(Event event, long count) {
        counts[event.ordinal()] += count;
    }

    void addAll(Tally other) {
        for (int i = 0; i < counts.length; i++) counts[i] += other.counts[i];
    }

    @Override
    @SuppressWarnings("EnumOrdinal")
    public String toString() {
        return Arrays.stream(Event.values())
                .map(event -> String.format(Locale.ROOT, "%,d %s", counts[event.ordinal()], event))
                .collect(joining(", "))
                .replace('_', ' ')
                .toLowerCase(Locale.ROOT);
    }
}
