package dev.weft.spi;

import dev.weft.internal.jdk.Pinning;
import dev.weft.internal.loop.RunLoop;
import dev.weft.internal.poll.Poller;
import dev.weft.internal.poll.Registration;
import dev.weft.internal.poll.SharedPoller;
import dev.weft.internal.task.Waiter;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking channel whose readiness the scheduler reports. A carrier polls for its own tasks, and one thread polls
 * for everyone else. Any task or thread may use it, and no method switches.
 *
 * <p>Every use of the channel, and of {@link #watch}, {@link #unwatch} and {@link #close}, stands between {@link #enter}
 * and {@link #exit}.
 */
public final class PolledChannel {
    // Invariant: registrations has an entry for each open poller that knows the channel. It is replaced under this
    // object's monitor, so a close either sees a new entry or makes the registering fail.
    private static final Registration[] NONE = {};

    private final SelectableChannel channel;
    private final IntPredicate listener;
    private volatile Registration[] registrations = NONE;

    /**
     * Takes a channel in non-blocking mode.
     *
     * @param listener hears, on any thread, of {@link SelectionKey} operations that may be ready: either of input or of
     *     output. It wakes their waiters, and returns whether there were any. It must not block or throw.
     */
    public PolledChannel(SelectableChannel channel, IntPredicate listener) {
        this.channel = Objects.requireNonNull(channel, "the channel is null");
        this.listener = Objects.requireNonNull(listener, "the listener is null: pass what wakes the waiters");
    }

    /**
     * Keeps the caller on its carrier until {@link #exit}, which belongs in a {@code finally}. A task that left it while
     * waiting for one of the channel's locks could hang its scheduler. Nothing in between may wait for long.
     */
    public static void enter() {
        Pinning.pin();
    }

    /** Ends what {@link #enter} began. */
    public static void exit() {
        Pinning.unpin();
    }

    /**
     * Has the listener hear when the operation is ready, at least once, even if it is ready already. Call it before each
     * wait, with no switch in between. A carrier's watch for input stands until the listener says that nobody waited.
     *
     * @throws IOException if the channel is closed, or there is no descriptor left for a selector
     */
    public void watch(int operation) throws IOException {
        Poller own = Waiter.ofCaller().carrier() instanceof RunLoop loop ? loop.poller() : null;
        Registration registration = find(own);
        if (registration == null) registration = register(own);
        try {
            if ((registration.key().interestOps() & operation) != 0) return;
            registration.key().interestOpsOr(operation);
        } catch (CancelledKeyException _) {
            throw new ClosedChannelException();
        }
        if (own == null) registration.poller().wakeUp();
    }

    private @Nullable Registration find(@Nullable Poller own) {
        for (Registration each : registrations) {
            if (own == null ? each.poller().isShared() : each.poller() == own) return each;
        }
        return null;
    }

    private synchronized Registration register(@Nullable Poller own) throws IOException {
        if (find(own) instanceof Registration raced) return raced;
        Registration added = own == null ? SharedPoller.register(channel, listener) : own.register(channel, listener);
        Registration[] kept = Arrays.copyOf(registrations, registrations.length + 1);
        int count = 0;
        for (Registration each : registrations) {
            if (each.key().selector().isOpen()) kept[count++] = each;
        }
        kept[count++] = added;
        registrations = Arrays.copyOf(kept, count);
        return added;
    }

    /** Withdraws every watch of an operation. A connect needs this when it has ended, or its poller would spin. */
    public void unwatch(int operation) {
        for (Registration each : registrations) Poller.forget(each.key(), operation);
    }

    /** Closes the channel. Its descriptor and its port are free when this returns. The listener hears nothing. */
    public void close() throws IOException {
        Registration[] all;
        synchronized (this) {
            channel.close();
            all = registrations;
        }
        RunLoop loop = Waiter.ofCaller().carrier() instanceof RunLoop own ? own : null;
        for (Registration each : all) {
            if (loop != null && loop.polls(each.poller())) each.poller().pollNow();
            else each.poller().flush();
        }
    }
}
