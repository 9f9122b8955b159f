package dev.weft.net;

import dev.weft.spi.CancelScope;
import dev.weft.spi.Operation;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The contract of a Socket, on any network. */
final class ConnectionEndpoint extends Endpoint<Transport.Connection> {
    // Invariant: a read that throws for a cancellation or a timeout has taken nothing from the transport.
    // An end or a reset may be the cleanup of a task that was cancelled together with the caller, so cancellation wins.
    // The shutdown flags are set before their lane is signalled, like closed.
    static final Operation READ = Operation.cancellable("read");
    static final Operation WRITE = Operation.cancellable("write");
    private static final Operation CONNECT = Operation.cancellable("connect");
    private static final Operation SKIP = Operation.uncancellable("skip");
    private static final Operation BIND = Operation.immediate("bind");
    private static final Operation AVAILABLE = Operation.immediate("available");
    private static final Operation SHUTDOWN = Operation.immediate("shutdown");

    /** Whether a factory made it, for a library that takes only an IOException as a sign of a broken exchange. */
    private final boolean forLibrary;

    private volatile boolean inputShut;
    private volatile boolean outputShut;
    private volatile @Nullable CancelScope lookUp;
    private boolean sparedTls; // the last read was cancelled under TLS; the SSLSocket orders its reads

    ConnectionEndpoint(Network network, boolean forLibrary) {
        super(network);
        this.forLibrary = forLibrary;
    }

    @Override
    protected void create(boolean stream) throws IOException {
        attach(network.newConnection());
    }

    /** Takes over an accepted connection. */
    void adopt(Transport.Connection accepted) throws IOException {
        attach(accepted);
        noteConnected(accepted.remoteAddress());
    }

    private void noteConnected(InetSocketAddress remote) throws IOException {
        address = remote.getAddress();
        port = remote.getPort();
        localport = boundAddress().getPort();
        nameAfter(remote);
    }

    @Override
    protected void bind(InetAddress host, int port) throws IOException {
        SchedulerWaiter.checkpoint(BIND, guard());
        requireOpen();
        transport().bind(new InetSocketAddress(host, port));
        localport = boundAddress().getPort();
    }

    @Override
    protected void connect(SocketAddress to, int millis) throws IOException {
        SchedulerWaiter waiter = SchedulerWaiter.current();
        Lane lane = lane(Direction.OUT);
        long deadline = deadlineAfter(millis, waiter);
        nameAfter((InetSocketAddress) to);
        begin(waiter, CONNECT, lane, deadline);
        try {
            if (port != 0) throw new SocketException("Already connected");
            InetSocketAddress remote = resolved((InetSocketAddress) to, deadline);
            requireOpen();
            transport().connect(remote);
            for (boolean last = false; ; ) {
                int seen = beforeTry(lane, CONNECT);
                if (transport().finishConnect()) break;
                if (last) throw timedOut(CONNECT);
                last = await(waiter, CONNECT, Direction.OUT, seen, deadline);
            }
            noteConnected(transport().remoteAddress());
        } finally {
            lane.release(true);
        }
    }

    /** The look-up counts towards the timeout, and a close ends it. */
    private InetSocketAddress resolved(InetSocketAddress to, long deadline) throws IOException {
        if (!to.isUnresolved()) return to;
        try (CancelScope scope = CancelScope.open(deadline, guard())) {
            lookUp = scope;
            try {
                requireOpen();
                return new InetSocketAddress(network.resolve(to.getHostString()), to.getPort());
            } catch (CancellationException e) {
                if (!scope.isCancelled() || scope.isCancelledFromOutside()) throw e;
                requireOpen();
                throw timedOut(CONNECT);
            } finally {
                lookUp = null;
            }
        }
    }

    /** After a close: ends a connect that is still looking up its host. */
    void endLookUp() {
        if (lookUp instanceof CancelScope scope) scope.cancel();
    }

    int read(byte[] into, int offset, int length) throws IOException {
        SchedulerWaiter waiter = SchedulerWaiter.current();
        Lane lane = lane(Direction.IN);
        long deadline = deadline(waiter);
        try {
            if (!Tls.hasNoLocks(waiter)) begin(waiter, READ, lane, deadline);
            else if (lane.tryTake()) passHolding(lane, READ);
            else if (Tls.isCaller()) throw Tls.secondReader(guard());
            else begin(waiter, READ, lane, deadline);
            sparedTls = false;
            try {
                for (boolean last = false; ; ) {
                    int seen = beforeTry(lane, READ);
                    int count = inputShut ? -1 : transport().read(into, offset, length);
                    if (count < 0) CancelScope.throwIfCancelled(READ, guard());
                    if (count != 0) return count;
                    if (last) throw timedOut(READ);
                    last = await(waiter, READ, Direction.IN, seen, deadline);
                }
            } catch (SocketException e) {
                CancelScope.throwIfCancelled(READ, guard());
                throw e;
            } finally {
                lane.release(true);
            }
        } catch (CancellationException e) {
            if (Tls.isCaller()) throw asTlsReadFailure(e);
            if (forLibrary) throw asIoFailure(e, 0);
            throw e;
        }
    }

    /**
     * On JDK 27 an SSLSocket survives only a timeout. But a caller that reads again after every timeout must not loop for
     * ever, so one that comes back still cancelled gets no second one.
     */
    private InterruptedIOException asTlsReadFailure(CancellationException cancellation) {
        if (sparedTls) return asIoFailure(cancellation, 0);
        sparedTls = true;
        var failure = new SocketTimeoutException(cancellation.getMessage());
        failure.initCause(cancellation);
        return failure;
    }

    /**
     * Drops bytes that have arrived, also in a cancelled task and past a waiting reader. An SSLSocket does this as it
     * closes, and would leave this socket open if it threw.
     */
    int skipArrived(byte[] bin, int length) throws IOException {
        SchedulerWaiter waiter = SchedulerWaiter.current();
        Lane lane = lane(Direction.IN);
        if (!lane.tryTake()) {
            // The task that has the lane shares the caller's carrier, so it is not inside the transport.
            if (Tls.hasNoLocks(waiter) && Tls.isCaller()) return transport().read(bin, 0, length);
            return 0;
        }
        passHolding(lane, SKIP);
        try {
            requireOpen();
            return transport().read(bin, 0, length);
        } finally {
            lane.release(true);
        }
    }

    void write(byte[] bytes, int offset, int length) throws IOException {
        SchedulerWaiter waiter = SchedulerWaiter.current();
        Lane lane = lane(Direction.OUT);
        // Another task could seal its own record in the same array while this one waits.
        boolean copied = Tls.hasNoLocks(waiter) && Tls.looksLikeRecord(bytes, offset, length);
        byte[] from = copied ? Arrays.copyOfRange(bytes, offset, offset + length) : bytes;
        int start = copied ? 0 : offset;
        int sent = 0;
        try {
            begin(waiter, WRITE, lane, SchedulerClock.NEVER);
            try {
                while (true) {
                    int seen = beforeTry(lane, WRITE);
                    if (outputShut) throw brokenPipe();
                    int count = transport().write(from, start + sent, length - sent);
                    sent += count;
                    if (sent == length) return;
                    if (count == 0) await(waiter, WRITE, Direction.OUT, seen, SchedulerClock.NEVER);
                    else SchedulerWaiter.checkpoint(WRITE, guard());
                }
            } catch (SocketException e) {
                CancelScope.throwIfCancelled(WRITE, guard());
                throw e;
            } finally {
                lane.release(true);
            }
        } catch (CancellationException e) {
            var cancelled = new WriteCancelledException(e, sent, length);
            boolean underTls = Tls.isCaller();
            // The peer could decrypt nothing that came after a missing record.
            if (underTls) breakOutput(cancelled);
            if (forLibrary || underTls) throw asIoFailure(cancelled, sent);
            throw cancelled;
        }
    }

    private void breakOutput(Exception reason) {
        try {
            if (!hasEnded(Direction.OUT)) shutdownOutput();
        } catch (IOException e) {
            reason.initCause(e); // the connection is broken already
        }
    }

    static SocketException brokenPipe() {
        return new SocketException("Broken pipe");
    }

    private static InterruptedIOException asIoFailure(CancellationException cancellation, int transferred) {
        var failure = new InterruptedIOException(cancellation.getMessage());
        failure.bytesTransferred = transferred;
        failure.initCause(cancellation);
        return failure;
    }

    @Override
    boolean hasEnded(Direction direction) {
        return super.hasEnded(direction) || (direction == Direction.IN ? inputShut : outputShut);
    }

    @Override
    protected int available() throws IOException {
        SchedulerWaiter.checkpoint(AVAILABLE, guard());
        requireOpen();
        return inputShut ? 0 : transport().available();
    }

    @Override
    protected void shutdownInput() throws IOException {
        if (inputShut) return;
        inputShut = true;
        shutdown(Direction.IN);
    }

    @Override
    protected void shutdownOutput() throws IOException {
        if (outputShut) return;
        outputShut = true;
        shutdown(Direction.OUT);
    }

    private void shutdown(Direction direction) throws IOException {
        SchedulerWaiter.checkpoint(SHUTDOWN, guard());
        try {
            requireOpen();
            transport().shutdown(direction);
        } finally {
            lane(direction).signal();
        }
    }

    @Override
    protected boolean supportsUrgentData() {
        return true;
    }

    @Override
    protected void sendUrgentData(int data) throws IOException {
        Lane lane = lane(Direction.OUT);
        begin(SchedulerWaiter.current(), WRITE, lane, SchedulerClock.NEVER);
        try {
            requireOpen();
            if (port == 0) throw new SocketException("Not connected");
            if (outputShut) throw brokenPipe();
            transport().sendUrgent(data);
        } finally {
            lane.release(true);
        }
    }
}
