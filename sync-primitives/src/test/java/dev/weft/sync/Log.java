package dev.weft.sync;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What happened, in order. Takes no lock, so writing to it never switches. */
public final class Log {
    private final Queue<Object> events = new ConcurrentLinkedQueue<>();

    public void add(Object event) {
        events.add(event);
    }

    public void assertIs(Object... expected) {
        assertThat(events).containsExactly(expected);
    }

    void awaitSize(int size) {
        Actor.yieldUntil(() -> events.size() >= size);
    }
}
