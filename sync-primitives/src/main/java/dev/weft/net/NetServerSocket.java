package dev.weft.net;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/** The ServerSocket that users hold. */
final class NetServerSocket extends ServerSocket {
    final ListenerEndpoint endpoint;
    private final boolean forLibrary;

    NetServerSocket(Network network, boolean forLibrary) {
        var own = new ListenerEndpoint(network);
        super(own);
        endpoint = own;
        this.forLibrary = forLibrary;
    }

    @Override
    public void bind(@Nullable SocketAddress local, int backlog) throws IOException {
        super.bind(endpoint.resolvedLocal(local), backlog);
    }

    @Override
    public void close() throws IOException {
        try {
            endpoint.beforeClose();
        } finally {
            super.close();
        }
    }

    @Override
    public Socket accept() throws IOException {
        if (isClosed()) throw new SocketException("Socket is closed");
        if (!isBound()) throw new SocketException("Socket is not bound yet");
        var accepted = new NetSocket(endpoint.network, forLibrary);
        implAccept(accepted);
        return accepted;
    }
}
