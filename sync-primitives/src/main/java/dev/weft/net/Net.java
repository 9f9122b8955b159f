package dev.weft.net;

import dev.weft.chan.Case;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Objects;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;

/**
 * TCP sockets that park only the task that waits for them, on every backend. They keep the contract of {@link Socket}
 * and {@link ServerSocket}, and any task or thread may use them.
 *
 * <p>A read, a write, an accept and a connect may switch, and throw {@link java.util.concurrent.CancellationException}
 * if the caller is cancelled or interrupted. A cancelled read or accept has taken nothing, and a cancelled write throws
 * {@link WriteCancelledException}; the socket stays usable. A cancelled connect closes it. Closing never switches, and
 * works in a cancelled task.
 */
public final class Net {
    private Net() {}

    /**
     * Returns a server socket that listens on the address. Port 0 picks a free one. It switches only to look up an
     * {@linkplain InetSocketAddress#createUnresolved unresolved} address.
     */
    public static ServerSocket listen(InetSocketAddress address) throws IOException {
        Objects.requireNonNull(address, "the address is null: pass new InetSocketAddress(port) for every interface");
        return Factories.listen(address, Factories.LONGEST_BACKLOG, false);
    }

    /** Like {@link #listen(InetSocketAddress)}, and looks the host up off the carrier. May switch. */
    public static ServerSocket listen(String host, int port) throws IOException {
        return listen(unresolved(host, port));
    }

    /**
     * Returns a socket that is connected to the address. An {@linkplain InetSocketAddress#createUnresolved unresolved}
     * one is looked up off the carrier. May switch; cancellation leaves nothing open.
     */
    public static Socket connect(InetSocketAddress address) throws IOException {
        return Factories.connect(Objects.requireNonNull(address, "the address to connect to is null"), null, false);
    }

    /** Like {@link #connect(InetSocketAddress)}, and looks the host up off the carrier. */
    public static Socket connect(String host, int port) throws IOException {
        return connect(unresolved(host, port));
    }

    private static InetSocketAddress unresolved(String host, int port) {
        Objects.requireNonNull(host, "the host is null: pass a name or an address, such as \"localhost\"");
        return InetSocketAddress.createUnresolved(host, port);
    }

    /**
     * Returns the factory to give to drivers and clients. A cancelled read or write of its sockets throws {@link
     * java.io.InterruptedIOException}, with the cancellation as its cause and the count in {@code bytesTransferred}. A
     * library that saw anything but an IOException would use the connection again, in the middle of an exchange.
     */
    public static SocketFactory socketFactory() {
        return Factories.CLIENTS;
    }

    /** Like {@link #socketFactory}, for servers. */
    public static ServerSocketFactory serverSocketFactory() {
        return Factories.SERVERS;
    }

    /**
     * Returns a new select case that is ready when a read would not wait: for bytes, the end of the stream, a failure or
     * a close. It knows nothing of bytes in a buffer of yours. Never switches.
     *
     * @throws IllegalArgumentException unless the socket is from this class, and has been connected
     */
    public static Case readable(Socket socket) {
        return Case.of(new ReadyCase(endpointOf(socket), Direction.IN, ConnectionEndpoint.READ));
    }

    /** Like {@link #readable}, for when a write would send its first bytes, or fail, with no wait. */
    public static Case writable(Socket socket) {
        return Case.of(new ReadyCase(endpointOf(socket), Direction.OUT, ConnectionEndpoint.WRITE));
    }

    /**
     * Returns a new select case that is ready when an accept would not wait. Never switches.
     *
     * @throws IllegalArgumentException unless the server socket is from this class, and has been bound
     */
    public static Case acceptable(ServerSocket server) {
        if (!(Objects.requireNonNull(server, "the server socket is null") instanceof NetServerSocket own)) {
            throw new IllegalArgumentException(server + " is no select case: open it with Net.listen");
        }
        if (!own.isBound()) throw new IllegalArgumentException(server + " is no select case yet: bind it first");
        return Case.of(new ReadyCase(own.endpoint, Direction.IN, ListenerEndpoint.ACCEPT));
    }

    private static ConnectionEndpoint endpointOf(Socket socket) {
        if (!(Objects.requireNonNull(socket, "the socket is null") instanceof NetSocket own)) {
            throw new IllegalArgumentException(
                    socket + " is no select case: only a plain socket from Net is. Let a task"
                            + " read this one and send what it gets to a Chan.");
        }
        if (!own.isConnected()) throw new IllegalArgumentException(socket + " is no select case yet: connect it first");
        return own.endpoint;
    }
}
