package dev.weft.internal.task;

import dev.weft.internal.jdk.JdkWaits;
import dev.weft.internal.util.Suppression;
import dev.weft.internal.util.WeakIdentitySet;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileLockInterruptionException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Sorts what cancelled code throws into the cancellation itself, which is a clean exit, and real failures. */
public final class CleanExits {
    private static final int LONGEST_CAUSE_CHAIN = 100; // causes can form a loop

    /** Failures that look like a cancellation. Each stays a failure when a cancelled task passes it on. */
    private static final WeakIdentitySet<Throwable> LOOK_ALIKES = new WeakIdentitySet<>();

    private CleanExits() {}

    /**
     * In the cancelled code's own task or thread: returns the real failure in what it threw, with any others suppressed
     * on it; null if there is none.
     */
    public static @Nullable Throwable failureIn(Throwable thrown) {
        CancelLevel level = Waiter.ofCaller().cold().cancellation.level();
        if (!isCancellation(thrown, level, false)) return thrown;
        if (thrown.getCause() == null && thrown.getSuppressed().length == 0) return null;
        // A resource that failed to close while cancellation unwound is suppressed on the cancellation.
        var failures = new ArrayList<Throwable>();
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        var clean = new ArrayDeque<Throwable>();
        for (Throwable next = thrown; next != null; next = clean.poll()) {
            if (next.getCause() instanceof Throwable cause && seen.add(cause)) clean.add(cause);
            for (Throwable suppressed : next.getSuppressed()) {
                if (!seen.add(suppressed)) continue;
                if (isCancellation(suppressed, level, true)) clean.add(suppressed);
                else failures.add(suppressed);
            }
        }
        failures.forEach(CleanExits::keepAsFailure);
        return failures.isEmpty() ? null : Suppression.combine(failures);
    }

    /** Notes an exception that no cancellation can have caused, so that nobody takes it for one later. */
    public static void keepAsFailure(Throwable failure) {
        if (failure instanceof VirtualMachineError || failure instanceof WaitAborted) return;
        for (Throwable link : chainOf(failure)) {
            if (link instanceof CancellationException || isInterruption(link) || isClosing(link)) {
                LOOK_ALIKES.add(failure);
                return;
            }
        }
    }

    /** For a body that Weft never interrupts: whether it threw an interruption of its own, such as a client's timeout. */
    public static boolean isOwnInterruption(Throwable thrown) {
        List<Throwable> chain = chainOf(thrown);
        return chain.stream().anyMatch(CleanExits::isInterruption)
                && chain.stream().noneMatch(CancellationException.class::isInstance);
    }

    private static boolean isCancellation(Throwable thrown, CancelLevel level, boolean suppressed) {
        if (thrown instanceof VirtualMachineError) return false; // there may be no room to look further
        boolean found = false;
        for (Throwable link : chainOf(thrown)) {
            if (link instanceof WaitAborted) return true; // its scheduler reports that
            if (LOOK_ALIKES.contains(link)) return false;
            found = found || link instanceof CancellationException || endedByUs(link, level, suppressed);
        }
        return found;
    }

    /**
     * Returns whether Weft's interrupt caused this exception. A suppressed one usually comes from a failed close, so it
     * counts only if it was thrown by the very wait that Weft interrupted.
     */
    private static boolean endedByUs(Throwable link, CancelLevel level, boolean suppressed) {
        boolean interruption = isInterruption(link);
        if (!interruption && !isClosing(link)) return false;
        if (level.endedWait instanceof List<StackTraceElement> wait && JdkWaits.isThrownBy(wait, link)) return true;
        if (suppressed) return false;
        if (interruption) return true;
        if (JdkWaits.isFromFileChannel(link)) return false;
        boolean byInterrupt = link instanceof ClosedByInterruptException || JdkWaits.saysClosedByInterrupt(link);
        // Closing a listener and returning is the usual way to stop the task that accepts on it.
        return byInterrupt ? level.forced : !level.isTold();
    }

    private static boolean isInterruption(Throwable link) {
        return link instanceof InterruptedException
                || link instanceof FileLockInterruptionException
                || (link instanceof InterruptedIOException && !(link instanceof SocketTimeoutException));
    }

    /** Returns whether it says that an interrupt or this program closed a socket or channel that was in use. */
    private static boolean isClosing(Throwable link) {
        return link instanceof AsynchronousCloseException
                || (link instanceof SocketException
                        && (JdkWaits.saysClosedByInterrupt(link) || JdkWaits.saysClosedHere(link)));
    }

    private static List<Throwable> chainOf(Throwable thrown) {
        var chain = new ArrayList<Throwable>(2);
        for (Throwable link = thrown; link != null && chain.size() < LONGEST_CAUSE_CHAIN; link = link.getCause()) {
            chain.add(link);
        }
        return chain;
    }
}
