package dev.weft.internal.jdk;

import java.util.Arrays;
import java.util.stream.Stream;

/** Lists as many of the JVM's threads as can be seen, with the flag or without. */
public final class AllThreads {
    private AllThreads() {}

    /** Returns the live platform threads. */
    public static Stream<Thread> platform() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) root = root.getParent();
        for (int room = root.activeCount() + 16; ; room *= 2) {
            var threads = new Thread[room];
            int count = root.enumerate(threads);
            if (count < room) return Arrays.stream(threads, 0, count);
        }
    }

    /** Returns the live virtual threads, or none if there is no {@link JvmCensus}. */
    public static Stream<Thread> virtual() {
        return JvmCensus.whyUnavailable() == null ? JvmCensus.virtualThreads() : Stream.empty();
    }
}
