package dev.weft.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A listening port of the operating system. */
final class RealListener extends RealTransport<ServerSocketChannel> implements Transport.Listener {
    /** What a select accepted to learn that the port was ready. Whoever takes it out hands it on or closes it. */
    private final AtomicReference<@Nullable SocketChannel> early = new AtomicReference<>();

    private RealListener(ServerSocketChannel channel) {
        super(channel, "ServerSocket");
    }

    static RealListener over(ServerSocketChannel channel) throws IOException {
        prepare(channel);
        return new RealListener(channel);
    }

    @Override
    public void bind(InetSocketAddress local, int backlog) throws IOException {
        use(() -> {
            channel.bind(local, backlog);
            noteLocalAddress();
            return true;
        });
    }

    @Override
    public Transport.@Nullable Connection accept() throws IOException {
        Forgotten.closeAll();
        SocketChannel accepted = early.getAndSet(null);
        if (accepted == null) accepted = this.<@Nullable SocketChannel>use(channel::accept);
        return accepted == null ? null : RealConnection.over(accepted);
    }

    @Override
    public boolean isReady(Direction direction) {
        if (early.get() != null) return true;
        try {
            SocketChannel accepted = this.<@Nullable SocketChannel>use(channel::accept);
            if (accepted == null) return false;
            early.set(accepted);
            if (!channel.isOpen()) afterClose();
        } catch (IOException _) {
            // The accept will fail in the same way, or else wait for the next connection.
        }
        return true;
    }

    @Override
    int operation(Direction direction) {
        return SelectionKey.OP_ACCEPT;
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return channel.supportedOptions();
    }

    @Override
    void afterClose() throws IOException {
        if (early.getAndSet(null) instanceof SocketChannel unclaimed) unclaimed.close();
    }
}
