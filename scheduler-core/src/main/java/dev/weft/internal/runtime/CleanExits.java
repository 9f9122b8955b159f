package dev.weft.internal.runtime;

import java.io.InterruptedIOException;
import java.net.SocketException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileLockInterruptionException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Tells the exceptions that cancellation causes from real failures. */
public final class CleanExits {
    private static final int LONGEST_CAUSE_CHAIN = 100; // causes can form a loop

    private CleanExits() {}

    /** Returns the real failure in what cancelled code threw, with any others suppressed on it; null if none. */
    public static @Nullable Throwable failureIn(Throwable thrown) {
        if (!isCancellation(thrown)) return thrown;
        if (thrown.getCause() == null && thrown.getSuppressed().length == 0) return null;
        // A resource that failed to close while cancellation unwound is suppressed on the cancellation.
        var failures = new ArrayList<Throwable>();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        var clean = new ArrayDeque<Throwable>();
        for (Throwable next = thrown; next != null; next = clean.poll()) {
            if (next.getCause() instanceof Throwable cause && seen.add(cause)) clean.add(cause);
            for (Throwable suppressed : next.getSuppressed()) {
                if (!seen.add(suppressed)) continue;
                if (isCancellation(suppressed)) clean.add(suppressed);
                else failures.add(suppressed);
            }
        }
        return failures.isEmpty() ? null : Suppression.combine(failures);
    }

    private static boolean isCancellation(Throwable thrown) {
        Throwable link = thrown;
        for (int depth = 0; link != null && depth < LONGEST_CAUSE_CHAIN; depth++, link = link.getCause()) {
            if (link instanceof CancellationException
                    || link instanceof WaitAborted
                    || link instanceof InterruptedException
                    || link instanceof InterruptedIOException
                    || link instanceof ClosedByInterruptException
                    || link instanceof FileLockInterruptionException
                    || link instanceof SocketException) {
                return true;
            }
        }
        return false;
    }
}
