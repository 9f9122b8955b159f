package dev.weft.net;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One of the few direct buffers through which all sockets read and write, so that an idle socket needs none. */
final class Scratch {
    // Invariant: the buffer belongs to whoever set borrowed, for the length of one system call.
    static final int SIZE = 64 << 10;

    private static final Scratch[] SHARED = Stream.generate(() -> new Scratch(true))
            .limit(2L * Runtime.getRuntime().availableProcessors())
            .toArray(Scratch[]::new);

    private final boolean shared;
    private final AtomicBoolean borrowed = new AtomicBoolean();
    private @Nullable ByteBuffer buffer;

    private Scratch(boolean shared) {
        this.shared = shared;
    }

    /** Returns a free one, or if all are in use a stand-in on the heap. It never waits. */
    static Scratch borrow() {
        for (Scratch each : SHARED) {
            if (!each.borrowed.get() && each.borrowed.compareAndSet(false, true)) return each;
        }
        return new Scratch(false);
    }

    /** Returns its buffer, emptied, with a limit of at most {@link #SIZE}. */
    ByteBuffer buffer(int limit) {
        if (buffer == null) buffer = shared ? ByteBuffer.allocateDirect(SIZE) : ByteBuffer.allocate(limit);
        return buffer.clear().limit(limit);
    }

    void giveBack() {
        borrowed.setRelease(false);
    }
}
