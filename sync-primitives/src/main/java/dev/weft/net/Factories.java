package dev.weft.net;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Objects;
import javax.net.ServerSocketFactory;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** Opens sockets on the caller's network. A socket that cannot be bound or connected is closed. */
final class Factories {
    /** As in Go, the longest queue of connections that the system allows. */
    static final int LONGEST_BACKLOG = 65_535;

    static final SocketFactory CLIENTS = new Clients();
    static final ServerSocketFactory SERVERS = new Servers();

    private Factories() {}

    static Socket connect(InetSocketAddress remote, @Nullable InetSocketAddress local, boolean forLibrary)
            throws IOException {
        var socket = new NetSocket(Network.ofCaller(), forLibrary);
        try {
            if (local != null) socket.bind(local);
            socket.connect(remote);
            return socket;
        } catch (IOException | RuntimeException | Error e) {
            closeAfter(e, socket);
            throw e;
        }
    }

    static ServerSocket listen(InetSocketAddress local, int backlog, boolean forLibrary) throws IOException {
        var server = new NetServerSocket(Network.ofCaller(), forLibrary);
        try {
            server.bind(local, backlog);
            return server;
        } catch (IOException | RuntimeException | Error e) {
            closeAfter(e, server);
            throw e;
        }
    }

    static void closeAfter(Throwable failure, Closeable opened) {
        try {
            opened.close();
        } catch (IOException e) {
            failure.addSuppressed(e);
        }
    }

    private static final class Clients extends SocketFactory {
        @Override
        public Socket createSocket() throws IOException {
            return new NetSocket(Network.ofCaller(), true);
        }

        @Override
        public Socket createSocket(@Nullable String host, int port) throws IOException {
            return connect(named(host, port), null, true);
        }

        @Override
        public Socket createSocket(@Nullable String host, int port, @Nullable InetAddress local, int localPort)
                throws IOException {
            return connect(named(host, port), new InetSocketAddress(local, localPort), true);
        }

        @Override
        public Socket createSocket(InetAddress host, int port) throws IOException {
            return connect(at(host, port), null, true);
        }

        @Override
        public Socket createSocket(InetAddress host, int port, @Nullable InetAddress local, int localPort)
                throws IOException {
            return connect(at(host, port), new InetSocketAddress(local, localPort), true);
        }

        /** As for the JDK's sockets, no host means this one. */
        private static InetSocketAddress named(@Nullable String host, int port) {
            return InetSocketAddress.createUnresolved(host == null ? "localhost" : host, port);
        }

        private static InetSocketAddress at(InetAddress host, int port) {
            return new InetSocketAddress(Objects.requireNonNull(host, "the address to connect to is null"), port);
        }
    }

    private static final class Servers extends ServerSocketFactory {
        @Override
        public ServerSocket createServerSocket() {
            return new NetServerSocket(Network.ofCaller(), true);
        }

        @Override
        public ServerSocket createServerSocket(int port) throws IOException {
            return createServerSocket(port, LONGEST_BACKLOG);
        }

        @Override
        public ServerSocket createServerSocket(int port, int backlog) throws IOException {
            return createServerSocket(port, backlog, null);
        }

        @Override
        public ServerSocket createServerSocket(int port, int backlog, @Nullable InetAddress local) throws IOException {
            return listen(new InetSocketAddress(local, port), backlog, true);
        }
    }
}
