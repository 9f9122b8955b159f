package dev.weft.internal.poll;

import dev.weft.internal.util.Log;
import dev.weft.internal.util.OwnThread;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The thread that polls for every waiter without a run loop. It ends when no channel is left. */
public final class SharedPoller {
    // Invariant: a channel is registered only under LOCK, with the current poller. So one that is found empty under
    // LOCK stays empty.
    private static final Object LOCK = new Object();

    /** Closing a channel wakes the thread, so it needs a time limit only to end. */
    private static final long LINGER_MILLIS = 1000;

    private static @Nullable Poller current;

    private SharedPoller() {}

    /** Registers a channel, and starts the thread if there is none. The caller is pinned. */
    public static Registration register(SelectableChannel channel, IntPredicate listener) throws IOException {
        synchronized (LOCK) {
            if (current == null) current = start();
            return current.register(channel, listener);
        }
    }

    private static Poller start() throws IOException {
        Poller poller = Poller.ofThread();
        try {
            OwnThread.service("weft-poller", () -> serve(poller)).start();
            return poller;
        } catch (RuntimeException | Error e) {
            poller.close();
            throw e;
        }
    }

    private static void serve(Poller poller) {
        for (boolean retired = false; !retired; ) {
            try {
                Thread.interrupted(); // a set flag would end every sleep at once
                if (poller.isEmpty()) retired = lingerAndRetire(poller);
                else poller.poll(Long.MAX_VALUE);
            } catch (RuntimeException | Error e) {
                Log.warn("Weft's poller failed, and carries on: " + e);
            }
        }
        poller.close();
    }

    private static boolean lingerAndRetire(Poller poller) {
        long start = System.nanoTime();
        poller.poll(LINGER_MILLIS);
        if (System.nanoTime() - start < LINGER_MILLIS * 1_000_000 / 2) return false;
        synchronized (LOCK) {
            if (!poller.isEmpty()) return false;
            current = null;
            return true;
        }
    }
}
