package dev.weft.net;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The Socket that users hold. It has its own streams, since the JDK's would close it after an interrupt. */
final class NetSocket extends Socket {
    private static final int MOST_SKIPPED = 8192;

    final ConnectionEndpoint endpoint;
    private final InputStream input;
    private final OutputStream output;

    NetSocket(Network network, boolean forLibrary) throws SocketException {
        var own = new ConnectionEndpoint(network, forLibrary);
        super(own);
        endpoint = own;
        input = new Input(own);
        output = new Output(own);
    }

    @Override
    public void bind(@Nullable SocketAddress local) throws IOException {
        super.bind(endpoint.resolvedLocal(local));
    }

    /** A cancelled connect closes the socket, as a failed one does. */
    @Override
    public void connect(SocketAddress remote, int timeout) throws IOException {
        try {
            super.connect(remote, timeout);
        } catch (CancellationException e) {
            close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try {
            endpoint.beforeClose();
        } finally {
            super.close();
            endpoint.endLookUp();
        }
    }

    @Override
    public InputStream getInputStream() throws IOException {
        requireConnected();
        if (isInputShutdown()) throw new SocketException("Socket input is shutdown");
        return input;
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        requireConnected();
        if (isOutputShutdown()) throw new SocketException("Socket output is shutdown");
        return output;
    }

    private void requireConnected() throws SocketException {
        if (isClosed()) throw new SocketException("Socket is closed");
        if (!isConnected()) throw new SocketException("Socket is not connected");
    }

    // Each stream has the endpoint itself. With many sockets, going through the outer object costs a cache miss.

    private final class Input extends InputStream {
        private final ConnectionEndpoint endpoint;

        Input(ConnectionEndpoint endpoint) {
            this.endpoint = endpoint;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return endpoint.read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, into.length);
            return length == 0 ? 0 : endpoint.read(into, offset, length);
        }

        @Override
        public long skip(long count) throws IOException {
            // Like the JDK's, a skip of more than has arrived waits for the rest.
            if (count <= 0 || count > available()) return super.skip(count);
            byte[] bin = new byte[(int) Math.min(count, MOST_SKIPPED)];
            long left = count;
            while (left > 0) {
                int dropped = endpoint.skipArrived(bin, (int) Math.min(left, bin.length));
                if (dropped <= 0) return count - left + super.skip(left);
                left -= dropped;
            }
            return count;
        }

        @Override
        public int available() throws IOException {
            return endpoint.available();
        }

        @Override
        public void close() throws IOException {
            NetSocket.this.close();
        }
    }

    private final class Output extends OutputStream {
        private final ConnectionEndpoint endpoint;

        Output(ConnectionEndpoint endpoint) {
            this.endpoint = endpoint;
        }

        @Override
        public void write(int value) throws IOException {
            endpoint.write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] from, int offset, int length) throws IOException {
            Objects.checkFromIndexSize(offset, length, from.length);
            if (length > 0) endpoint.write(from, offset, length);
        }

        @Override
        public void close() throws IOException {
            NetSocket.this.close();
        }
    }
}
