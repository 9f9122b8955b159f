package dev.weft.net;

import dev.weft.spi.CancelScope;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a connection and a listener share, on any network: waiting, the timeout, the options and closing. The JDK's
 * Socket and ServerSocket above it check arguments and state.
 *
 * @param <T> what lies under it
 */
abstract class Endpoint<T extends Transport> extends SocketImpl {
    // Every operation has the same shape: begin, then try the transport and await until it gets somewhere, and release
    // the lane in a finally.
    // Invariant: closed is set before the lanes are signalled, and a caller checks it after it has read their signals.
    private static final Operation CLOSE = Operation.immediate("close");

    final Network network;
    private volatile @Nullable T transport; // null until the JDK's socket first needs it
    private volatile int timeoutMillis;
    private volatile boolean closed;

    Endpoint(Network network) {
        this.network = network;
    }

    final void attach(T opened) {
        opened.ownedBy(this);
        transport = opened;
    }

    final T transport() {
        return Objects.requireNonNull(transport);
    }

    final Guard guard() {
        return transport().readiness().guard;
    }

    final Lane lane(Direction direction) {
        return transport().readiness().lane(direction);
    }

    /** Names the socket in reports. It looks nothing up. */
    final void nameAfter(InetSocketAddress address) {
        String host = address.getHostString();
        boolean bracketed = address.getAddress() instanceof Inet6Address && host.contains(":");
        guard().name((bracketed ? "[" + host + "]" : host) + ":" + address.getPort());
    }

    /** Looks up an address to bind to, if it is only a name. May switch. */
    final @Nullable SocketAddress resolvedLocal(@Nullable SocketAddress local) throws IOException {
        return local instanceof InetSocketAddress named && named.isUnresolved()
                ? new InetSocketAddress(network.resolve(named.getHostString()), named.getPort())
                : local;
    }

    /** Returns the deadline of a read or an accept that begins now. */
    final long deadline(SchedulerWaiter waiter) {
        return deadlineAfter(timeoutMillis, waiter);
    }

    static long deadlineAfter(int millis, SchedulerWaiter waiter) {
        return millis == 0 ? SchedulerClock.NEVER : waiter.clock().deadlineAfter(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    /** Passes the checkpoint and takes the lane. May switch. */
    final void begin(SchedulerWaiter waiter, Operation operation, Lane lane, long deadline) throws IOException {
        // Where the JDK's locks keep no task out, the lane has to, so it is taken before anything can switch.
        boolean laneFirst = Tls.hasNoLocks(waiter);
        if (!laneFirst) SchedulerWaiter.checkpoint(operation, guard());
        Outcome outcome = lane.take(waiter, operation, deadline);
        if (outcome == Outcome.TIMED_OUT) throw timedOut(operation);
        if (outcome == Outcome.CLOSED) {
            SchedulerWaiter.checkpoint(operation, guard());
            throw closedHere();
        }
        if (laneFirst) passHolding(lane, operation);
    }

    /** Passes the checkpoint with the lane taken, and releases the lane if that throws. */
    final void passHolding(Lane lane, Operation operation) {
        try {
            SchedulerWaiter.checkpoint(operation, guard());
        } catch (RuntimeException | Error e) {
            lane.release(false);
            throw e;
        }
    }

    /** Before each try of the transport: refuses a closed socket, and returns what {@link #await} needs. */
    final int beforeTry(Lane lane, Operation operation) throws SocketException {
        int seen = lane.signals();
        if (closed) {
            // The closer may be the cleanup of a task that was cancelled together with the caller.
            CancelScope.throwIfCancelled(operation, guard());
            throw closedHere();
        }
        return seen;
    }

    /**
     * Waits until another try is worth making. May switch.
     *
     * @return whether the deadline has come, which makes the next try the last
     */
    final boolean await(SchedulerWaiter waiter, Operation operation, Direction direction, int seen, long deadline)
            throws IOException {
        transport().watch(direction);
        return lane(direction).await(waiter, operation, seen, deadline) == Outcome.TIMED_OUT;
    }

    /** Returns whether an operation in this direction ends at once, whatever the transport says. */
    boolean hasEnded(Direction direction) {
        return closed;
    }

    // The messages are the JDK's own, which libraries match on.
    static SocketException closedHere() {
        return new SocketException("Socket closed");
    }

    static SocketTimeoutException timedOut(Operation operation) {
        String name = operation.name();
        return new SocketTimeoutException(Character.toUpperCase(name.charAt(0)) + name.substring(1) + " timed out");
    }

    final void requireOpen() throws SocketException {
        if (closed) throw closedHere();
    }

    /** The checkpoint of a close, outside the JDK's monitor. The close must follow even if this throws. */
    final void beforeClose() {
        if (transport != null && !closed) SchedulerWaiter.checkpoint(CLOSE, guard());
    }

    /** The JDK calls this once, and holds a monitor meanwhile, so it must not switch. */
    @Override
    protected final void close() throws IOException {
        closed = true;
        try {
            transport().close();
        } finally {
            lane(Direction.IN).close();
            lane(Direction.OUT).close();
        }
    }

    @Override
    protected final Set<SocketOption<?>> supportedOptions() {
        return transport().supportedOptions();
    }

    @Override
    protected final <V> void setOption(SocketOption<V> name, V value) throws IOException {
        requireSupported(name);
        if (!name.type().isInstance(value)) throw new IllegalArgumentException("Invalid value '" + value + "'");
        transport().option(name, value);
    }

    @Override
    protected final <V> V getOption(SocketOption<V> name) throws IOException {
        requireSupported(name);
        return transport().option(name);
    }

    private void requireSupported(SocketOption<?> name) throws SocketException {
        if (!supportedOptions().contains(name)) throw new UnsupportedOperationException("'" + name + "' not supported");
        requireOpen();
    }

    @Override
    public final void setOption(int id, Object value) throws SocketException {
        requireOpen();
        try {
            if (id == SO_TIMEOUT) timeoutMillis = (Integer) value;
            else set(optionFor(id), id == SO_LINGER && value instanceof Boolean ? -1 : value);
        } catch (IOException | IllegalArgumentException e) {
            throw asSocketException(e);
        }
    }

    private <V> void set(SocketOption<V> name, Object value) throws IOException {
        transport().option(name, name.type().cast(value));
    }

    @Override
    public final Object getOption(int id) throws SocketException {
        requireOpen();
        try {
            if (id == SO_TIMEOUT) return timeoutMillis;
            if (id == SO_BINDADDR) return boundAddress().getAddress();
            return transport().option(optionFor(id));
        } catch (IOException e) {
            throw asSocketException(e);
        }
    }

    final InetSocketAddress boundAddress() throws IOException {
        return Objects.requireNonNull(transport().localAddress());
    }

    private static SocketOption<?> optionFor(int id) throws SocketException {
        return switch (id) {
            case TCP_NODELAY -> StandardSocketOptions.TCP_NODELAY;
            case SO_REUSEADDR -> StandardSocketOptions.SO_REUSEADDR;
            case SO_KEEPALIVE -> StandardSocketOptions.SO_KEEPALIVE;
            case SO_LINGER -> StandardSocketOptions.SO_LINGER;
            case SO_SNDBUF -> StandardSocketOptions.SO_SNDBUF;
            case SO_RCVBUF -> StandardSocketOptions.SO_RCVBUF;
            case IP_TOS -> StandardSocketOptions.IP_TOS;
            case SO_OOBINLINE -> Transport.OOB_INLINE;
            default -> throw new SocketException("Unknown option " + id);
        };
    }

    static SocketException asSocketException(Exception failure) {
        if (failure instanceof SocketException same) return same;
        var converted = new SocketException(failure.getMessage());
        converted.setStackTrace(failure.getStackTrace());
        return converted;
    }

    // SocketImpl has the methods of both kinds of socket. The JDK calls only those of the right kind, and
    // NetSocket makes its own streams.

    @Override
    protected final void connect(String host, int port) throws IOException {
        connect(InetSocketAddress.createUnresolved(host, port), 0);
    }

    @Override
    protected final void connect(InetAddress host, int port) throws IOException {
        connect(new InetSocketAddress(host, port), 0);
    }

    @Override
    protected void connect(SocketAddress remote, int millis) throws IOException {
        throw wrongKind();
    }

    @Override
    protected void listen(int backlog) throws IOException {
        throw wrongKind();
    }

    @Override
    protected void accept(SocketImpl into) throws IOException {
        throw wrongKind();
    }

    @Override
    protected final InputStream getInputStream() throws IOException {
        throw wrongKind();
    }

    @Override
    protected final OutputStream getOutputStream() throws IOException {
        throw wrongKind();
    }

    @Override
    protected int available() throws IOException {
        throw wrongKind();
    }

    @Override
    protected void sendUrgentData(int data) throws IOException {
        throw wrongKind();
    }

    private SocketException wrongKind() {
        return new SocketException("Not an operation of " + guard());
    }
}
