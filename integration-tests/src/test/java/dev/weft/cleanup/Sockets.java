package dev.weft.cleanup;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** The two ends of a connection on the loopback interface. */
record Sockets(Socket near, Socket far) implements AutoCloseable {
    /** The near end is a blocking channel's, so an interrupt ends a read on every kind of thread. */
    static Sockets ofChannels() throws IOException {
        try (var server = listen()) {
            return new Sockets(
                    SocketChannel.open(server.getLocalAddress()).socket(),
                    server.accept().socket());
        }
    }

    static Sockets plain() throws IOException {
        try (var server = listen()) {
            var near =
                    new Socket(InetAddress.getLoopbackAddress(), server.socket().getLocalPort());
            return new Sockets(near, server.accept().socket());
        }
    }

    private static ServerSocketChannel listen() throws IOException {
        return ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    int read() throws IOException {
        return near.getInputStream().read();
    }

    void write() throws IOException {
        near.getOutputStream().write(1);
    }

    @Override
    public void close() throws IOException {
        near.close();
        far.close();
    }
}
