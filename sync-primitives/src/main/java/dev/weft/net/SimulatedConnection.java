package dev.weft.net;

import static java.net.StandardSocketOptions.IP_TOS;
import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static java.util.Objects.requireNonNull;

import dev.weft.spi.WaitDescription;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** One end of a simulated TCP connection. Where systems differ, it does what Linux does. */
final class SimulatedConnection extends SimulatedTransport implements Transport.Connection {
    // The methods whose names begin with "on" run when a packet from the peer arrives.
    // Invariant: unread is the sum of what remains in arrived.
    // Invariant: unconsumed counts what this end has written and its peer has neither read nor thrown away. Room that
    // a read makes is the writer's at once, with no packet.

    /** When Linux gives up on a connect that gets no answer. */
    private static final Duration CONNECT_PATIENCE = Duration.ofSeconds(127);

    private static final Map<SocketOption<?>, Object> DEFAULTS = Map.of(
            SO_SNDBUF, 0,
            SO_RCVBUF, 0,
            SO_KEEPALIVE, false,
            SO_REUSEADDR, false,
            SO_LINGER, -1,
            TCP_NODELAY, false,
            IP_TOS, 0);

    private final Queue<ByteBuffer> arrived = new ArrayDeque<>();
    private int unread;
    private int unconsumed;
    private @Nullable InetSocketAddress remote;
    private @Nullable SimulatedHost remoteHost;
    private @Nullable Wire wire;

    /** Null until it is connected. */
    private @Nullable SimulatedConnection peer;

    /** Withdraws the time limit of its connect. Null unless it is connecting. */
    private @Nullable Runnable stopWaiting;

    private @Nullable String whyNotConnected;
    private boolean inputShut;
    private boolean outputShut;
    private boolean peerFinished;
    private boolean wasReset;

    SimulatedConnection(SimulatedStack stack) {
        super(stack, "Socket", DEFAULTS);
    }

    // Connecting

    @Override
    public void bind(InetSocketAddress address) throws BindException {
        local = stack.bind(this, address);
    }

    @Override
    public void connect(InetSocketAddress wanted) throws IOException {
        InetAddress address = network.names.meaningOf(wanted);
        if (address.isAnyLocalAddress()) address = SimulatedNames.LOOPBACK;
        SimulatedHost target = address.isLoopbackAddress() ? stack.host : network.names.hostAt(address);
        if (target == null) {
            throw new NoRouteToHostException("No route to host: the simulated network has no host at "
                    + wanted.getHostString() + ". Add it with SimulatedNetwork.current().host(name).");
        }
        InetAddress own = address.isLoopbackAddress() ? address : stack.host.address;
        if (local == null) local = stack.bind(this, new InetSocketAddress(own, 0));
        else if (local.getAddress().isAnyLocalAddress()) local = new InetSocketAddress(own, local.getPort());
        aimAt(target, new InetSocketAddress(address, wanted.getPort()));
        if (stack.isDown()) return;
        long deadline = network.simulation.clock().deadlineAfter(CONNECT_PATIENCE);
        stopWaiting = network.simulation.at(deadline, () -> failConnect("Connection timed out"));
        knock();
    }

    private void aimAt(SimulatedHost host, InetSocketAddress address) {
        remoteHost = host;
        remote = address;
        wire = new Wire(stack, host);
    }

    boolean isConnecting() {
        return stopWaiting != null;
    }

    /** Sends its connect, for the first time or again. */
    void knock() {
        if (!isConnecting()) return;
        send("a connect", () -> {
            if (!isConnecting()) return;
            SimulatedStack there = requireNonNull(remoteHost).stack();
            if (there.listenerAt(remoteAddress()) instanceof SimulatedListener listener) listener.knock(this);
            else new Wire(there, stack.host).send("a refusal", () -> failConnect("Connection refused"));
        });
    }

    /** Returns the accepting end for a client whose connect has arrived, and answers the client. */
    static SimulatedConnection answering(SimulatedConnection client, SimulatedStack stack) {
        var end = new SimulatedConnection(stack);
        end.local = client.remote;
        end.peer = client;
        end.aimAt(client.stack.host, requireNonNull(client.local));
        stack.add(end);
        end.send("the answer to a connect", () -> client.onAnswer(end));
        return end;
    }

    private void onAnswer(SimulatedConnection accepting) {
        peer = accepting;
        if (endConnect()) signal(Direction.OUT);
        else abort();
    }

    private void failConnect(String why) {
        if (!endConnect()) return;
        whyNotConnected = why;
        signal(Direction.OUT);
    }

    /** Returns whether it was connecting. */
    private boolean endConnect() {
        if (stopWaiting == null) return false;
        stopWaiting.run();
        stopWaiting = null;
        return true;
    }

    @Override
    public boolean finishConnect() throws ConnectException {
        if (whyNotConnected != null) throw new ConnectException(whyNotConnected);
        return peer != null;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return requireNonNull(remote);
    }

    // Reading

    private void onData(byte[] bytes) {
        if (isGone() || wasReset) {
            // Another crash may lose the reset, and the writer must then be able to provoke the next.
            if (stack.isDown()) consumed(bytes.length);
            abort();
        } else if (inputShut) {
            consumed(bytes.length);
        } else {
            arrived.add(ByteBuffer.wrap(bytes));
            unread += bytes.length;
            signal(Direction.IN);
        }
    }

    @Override
    public int read(byte[] into, int offset, int length) throws SocketException {
        if (!isReady(Direction.IN)) return 0;
        if (unread == 0) {
            if (peerFinished || inputShut) return -1;
            throw new SocketException("Connection reset");
        }
        int count = network.split(Math.min(length, unread));
        for (int done = 0; done < count; ) {
            ByteBuffer next = arrived.element();
            int part = Math.min(count - done, next.remaining());
            next.get(into, offset + done, part);
            if (!next.hasRemaining()) arrived.remove();
            done += part;
        }
        unread -= count;
        network.simulation.tell(() -> "gets " + bytes(count));
        consumed(count);
        return count;
    }

    @Override
    public int available() {
        return unread;
    }

    private void consumed(int count) {
        if (peer == null || count == 0) return;
        peer.unconsumed -= count;
        peer.signal(Direction.OUT);
    }

    private void discardInput() {
        int count = unread;
        arrived.clear();
        unread = 0;
        consumed(count);
    }

    // Writing

    @Override
    public int write(byte[] from, int offset, int length) throws SocketException {
        if (stack.isDown()) return length;
        requireWritable();
        int count = Math.min(length, room());
        if (count > 0) transmit(Arrays.copyOfRange(from, offset, offset + count));
        return count;
    }

    private void requireWritable() throws SocketException {
        if (wasReset && !stack.isDown()) {
            throw new SocketException(peerFinished ? "Broken pipe" : "Connection reset by peer");
        }
    }

    private void transmit(byte[] data) {
        SimulatedConnection reader = requireNonNull(peer);
        unconsumed += data.length;
        send(bytes(data.length), () -> reader.onData(data));
    }

    private int room() {
        long capacity = (long) option(SO_SNDBUF) + requireNonNull(peer).option(SO_RCVBUF);
        return Math.max(Math.clamp(capacity, 1, Integer.MAX_VALUE) - unconsumed, 0);
    }

    @Override
    public <T> void option(SocketOption<T> name, T value) {
        super.option(name, value);
        // A larger buffer makes room.
        if (peer != null) (name.equals(SO_RCVBUF) ? peer : this).signal(Direction.OUT);
    }

    @Override
    public void sendUrgent(int data) throws SocketException {
        requireWritable();
        if (requireNonNull(peer).option(OOB_INLINE)) transmit(new byte[] {(byte) data});
    }

    private void send(String what, Runnable arrival) {
        requireNonNull(wire).send(what, arrival);
    }

    private static String bytes(int count) {
        return count == 1 ? "1 byte" : count + " bytes";
    }

    @Override
    public boolean isReady(Direction direction) {
        if (direction == Direction.IN) return !stack.isDown() && (unread > 0 || peerFinished || inputShut || wasReset);
        return whyNotConnected != null || (peer != null && (wasReset || outputShut || room() > 0));
    }

    // Ending

    @Override
    public void shutdown(Direction direction) {
        if (direction == Direction.IN) {
            inputShut = true;
            discardInput();
        } else {
            finish();
        }
        signal(direction);
    }

    private void finish() {
        if (outputShut) return;
        outputShut = true;
        if (!wasReset && peer != null && !peer.closed) send("the end of the stream", peer::onFinish);
    }

    private void onFinish() {
        if (stack.isDown()) abort();
        if (wasReset) return;
        peerFinished = true;
        signal(Direction.IN);
    }

    @Override
    void takeLeave() {
        endConnect();
        if (unread > 0 || option(SO_LINGER) == 0) abort();
        else finish();
        arrived.clear();
        unread = 0;
    }

    @Override
    void vanish() {
        endConnect();
        discardInput();
    }

    private boolean isGone() {
        return closed || stack.isDown() || whyNotConnected != null;
    }

    /** Sends a reset. For an end that died in a crash, the host's present life sends it. */
    void abort() {
        if (wasReset || peer == null || peer.closed || peer.wasReset) return;
        Wire out = stack.isDown() ? new Wire(stack.host.stack(), peer.stack.host) : requireNonNull(wire);
        out.send("a reset", peer::onReset);
    }

    void resetBothEnds() {
        if (peer == null) return;
        peer.onReset();
        onReset();
    }

    /** What has arrived can still be read. */
    private void onReset() {
        failConnect("Connection reset");
        wasReset = true;
        signal(Direction.IN);
        signal(Direction.OUT);
    }

    @Override
    void describe(WaitDescription wait) {
        if (stack.isDown()) {
            wait.detail(stack.host + " has crashed");
        } else if (peer != null && peer.stack.isDown()) {
            wait.detail(peer.stack.host + " crashed");
            wait.hint("a crash tells no peer. Set a timeout on the socket, or send heartbeats.");
        } else if (wire != null && wire.obstacle() instanceof String obstacle) {
            wait.detail(obstacle);
            wait.hint("a partition tells no peer. Set a timeout on the socket, or heal the network.");
        } else if (peer != null && room() == 0) {
            wait.detail("the peer has not read the last " + bytes(unconsumed));
            wait.hint("a write waits while the buffers are full. If both ends write at once, read in another task.");
        } else if (peer != null) {
            wait.detail("all that the peer wrote has been read");
            wait.hint("check that each end flushes what it writes, and that they agree on who speaks next.");
        }
    }
}
