package dev.weft.net;

import dev.weft.spi.Guard;
import dev.weft.spi.PolledChannel;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What the transports over the JDK's non-blocking channels share.
 *
 * @param <C> the channel
 */
abstract class RealTransport<C extends SelectableChannel & NetworkChannel>
        implements Transport, IntPredicate, Guard.Describer {
    // Invariant: the channel is used only between enter and exit.
    final C channel;
    final PolledChannel polled;
    private final Readiness readiness;
    private volatile @Nullable InetSocketAddress local;
    private volatile @Nullable Forgotten ifForgotten;

    /**
     * A carrier whose watch for input still stands, which saves its readers a look at the poller. Only that carrier sets
     * it to itself, and only its own poll can end its watch, so a plain field is enough.
     */
    private SchedulerWaiter.@Nullable SingleCarrier watchingInput;

    /**
     * One use of the channel.
     *
     * @param <R> its result
     */
    interface Use<R extends @Nullable Object> {
        R run() throws IOException;
    }

    RealTransport(C channel, String kind) {
        this.channel = channel;
        polled = new PolledChannel(channel, this);
        readiness = new Readiness(Guard.of(kind, this));
        readiness.guard.share(); // the peer is outside the run
    }

    /** Puts a new channel in non-blocking mode, or closes it. */
    static void prepare(SelectableChannel channel) throws IOException {
        try {
            channel.configureBlocking(false);
        } catch (IOException e) {
            Factories.closeAfter(e, channel);
            throw e;
        }
    }

    @Override
    public final void ownedBy(Object socket) {
        PolledChannel.enter();
        try {
            ifForgotten = Forgotten.watch(socket, this);
        } finally {
            PolledChannel.exit();
        }
    }

    final void enter() {
        RealNetwork.refuseSimulation(this);
        PolledChannel.enter();
    }

    final <R extends @Nullable Object> R use(Use<R> use) throws IOException {
        enter();
        try {
            return use.run();
        } catch (UnsupportedAddressTypeException _) {
            throw new SocketException("Protocol family unavailable");
        } catch (IOException e) {
            throw translated(e);
        } finally {
            PolledChannel.exit();
        }
    }

    /** Returns what the JDK's sockets throw in place of a channel's exception. */
    final SocketException translated(IOException failure) {
        if (!(failure instanceof ClosedChannelException)) return Endpoint.asSocketException(failure);
        return channel.isOpen() ? ConnectionEndpoint.brokenPipe() : Endpoint.closedHere();
    }

    /** Hears from the poller. */
    @Override
    public final boolean test(int ready) {
        Direction direction =
                (ready & (SelectionKey.OP_READ | SelectionKey.OP_ACCEPT)) != 0 ? Direction.IN : Direction.OUT;
        noteReady(direction);
        boolean awaited = readiness.signal(direction);
        if (!awaited) watchingInput = null;
        return awaited;
    }

    void noteReady(Direction direction) {}

    /** Returns the SelectionKey operation that a caller in this direction waits for. */
    abstract int operation(Direction direction);

    @Override
    public final void watch(Direction direction) throws IOException {
        var carrier = direction == Direction.IN ? SchedulerWaiter.current().carrier() : null;
        if (carrier != null && carrier == watchingInput) return;
        enter();
        try {
            polled.watch(operation(direction));
            if (carrier != null) watchingInput = carrier;
        } catch (IOException e) {
            throw translated(e);
        } finally {
            PolledChannel.exit();
        }
    }

    @Override
    public final Readiness readiness() {
        return readiness;
    }

    /** After a bind or a connect, and still inside its use. */
    final void noteLocalAddress() throws IOException {
        local = (InetSocketAddress) channel.getLocalAddress();
    }

    @Override
    public final @Nullable InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public <T> T option(SocketOption<T> name) throws IOException {
        return use(() -> channel.getOption(name));
    }

    @Override
    public <T> void option(SocketOption<T> name, T value) throws IOException {
        use(() -> channel.setOption(name, value));
    }

    /** Even a simulation may do this, since the socket above counts as closed by now. */
    @Override
    public final void close() throws IOException {
        PolledChannel.enter();
        try {
            if (ifForgotten instanceof Forgotten watch) watch.dismiss();
            try {
                beforeClose();
            } finally {
                polled.close();
            }
            afterClose();
        } finally {
            PolledChannel.exit();
        }
    }

    void beforeClose() throws IOException {}

    void afterClose() throws IOException {}

    @Override
    public final String toString() {
        return readiness.guard.toString();
    }

    @Override
    public final void describe(WaitDescription wait) {
        if (local instanceof InetSocketAddress own) wait.detail("local port " + own.getPort());
    }
}
