package dev.weft.net;

import dev.weft.spi.PolledChannel;
import dev.weft.spi.SchedulerWaiter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One end of a TCP connection of the operating system. */
final class RealConnection extends RealTransport<SocketChannel> implements Transport.Connection {
    // A small read asks the system for more than its caller wants. Getting less then shows that nothing is left, which
    // saves the next read a system call that would find nothing. Polling is level-triggered, so that is always safe.
    // Only the caller that has the input lane writes ahead and failure.
    private static final int LEAST_READ = 4096;
    private static final byte[] NOWHERE = {};

    /** Bytes that were read and not yet asked for. Never empty. */
    private volatile @Nullable ByteBuffer ahead;

    /** What a read ran into. The system reports some failures only once, and then a clean end. */
    private @Nullable IOException failure;

    /** A hint, written by anyone: the last read emptied the socket, and nothing says that more has come. */
    private boolean drained;

    private volatile boolean lingers;
    private volatile @Nullable InetSocketAddress remote;

    private RealConnection(SocketChannel channel) {
        super(channel, "Socket");
    }

    /** Takes a channel that nobody else knows yet, so its locks are free. */
    static RealConnection over(SocketChannel channel) throws IOException {
        prepare(channel);
        var connection = new RealConnection(channel);
        if (channel.isConnected()) connection.noteConnected();
        return connection;
    }

    private void noteConnected() throws IOException {
        noteLocalAddress();
        remote = (InetSocketAddress) channel.getRemoteAddress();
    }

    @Override
    public void bind(InetSocketAddress local) throws IOException {
        use(() -> {
            channel.bind(local);
            noteLocalAddress();
            return true;
        });
    }

    @Override
    public void connect(InetSocketAddress to) throws IOException {
        use(() -> channel.connect(to));
    }

    @Override
    public boolean finishConnect() throws IOException {
        return use(() -> {
            if (!channel.finishConnect()) return false;
            polled.unwatch(SelectionKey.OP_CONNECT);
            noteConnected();
            return true;
        });
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return Objects.requireNonNull(remote);
    }

    @Override
    int operation(Direction direction) {
        if (direction == Direction.IN) return SelectionKey.OP_READ;
        return remote == null ? SelectionKey.OP_CONNECT : SelectionKey.OP_WRITE;
    }

    @Override
    void noteReady(Direction direction) {
        if (direction == Direction.IN) drained = false;
    }

    @Override
    public boolean isReady(Direction direction) {
        if (direction == Direction.OUT) return hasRoom();
        if (ahead != null || failure != null) return true;
        try {
            return receive(NOWHERE, 0, 0) < 0 || ahead != null;
        } catch (IOException _) {
            return true;
        }
    }

    /** Only a selector can tell without writing, and a poller's would answer too late for a select with a default. */
    private boolean hasRoom() {
        try {
            return use(() -> {
                try (Selector once = Selector.open()) {
                    channel.register(once, SelectionKey.OP_WRITE);
                    return once.selectNow() > 0;
                }
            });
        } catch (IOException _) {
            return true; // the write will fail, or wait in its own way
        }
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (ahead instanceof ByteBuffer left) {
            int count = Math.min(length, left.remaining());
            left.get(into, offset, count);
            if (!left.hasRemaining()) ahead = null;
            return count;
        }
        if (failure != null) throw new SocketException(translated(failure).getMessage());
        // Off a carrier, a wait costs far more than a read that finds nothing.
        if (drained && SchedulerWaiter.current().carrier() != null) {
            drained = false;
            return 0;
        }
        return receive(into, offset, length);
    }

    private int receive(byte[] into, int offset, int length) throws IOException {
        Scratch scratch = null;
        enter();
        try {
            scratch = Scratch.borrow();
            ByteBuffer buffer = scratch.buffer(Math.clamp(length, LEAST_READ, Scratch.SIZE));
            int received = channel.read(buffer);
            drained = received > 0 && buffer.hasRemaining();
            if (received <= 0) return received;
            int count = Math.min(length, received);
            buffer.get(0, into, offset, count);
            if (count < received) {
                byte[] rest = new byte[received - count];
                buffer.get(count, rest);
                ahead = ByteBuffer.wrap(rest);
            }
            return count;
        } catch (IOException e) {
            failure = e;
            throw translated(e);
        } finally {
            PolledChannel.exit();
            if (scratch != null) scratch.giveBack();
        }
    }

    @Override
    public int write(byte[] from, int offset, int length) throws IOException {
        Scratch scratch = null;
        enter();
        try {
            scratch = Scratch.borrow();
            int count = Math.min(length, Scratch.SIZE);
            return channel.write(scratch.buffer(count).put(0, from, offset, count));
        } catch (IOException e) {
            throw translated(e);
        } finally {
            PolledChannel.exit();
            if (scratch != null) scratch.giveBack();
        }
    }

    @Override
    public int available() throws IOException {
        int arrived = use(() -> channel.socket().getInputStream().available());
        if (arrived > 0) drained = false;
        return ahead instanceof ByteBuffer left ? arrived + left.remaining() : arrived;
    }

    @Override
    public void shutdown(Direction direction) throws IOException {
        use(() -> direction == Direction.IN ? channel.shutdownInput() : channel.shutdownOutput());
    }

    @Override
    public void sendUrgent(int data) throws IOException {
        use(() -> {
            channel.socket().sendUrgentData(data);
            return true;
        });
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return channel.supportedOptions().stream()
                .filter(option -> !option.name().equals(OOB_INLINE.name()))
                .collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public <T> T option(SocketOption<T> name) throws IOException {
        if (!name.equals(OOB_INLINE)) return super.option(name);
        return name.type().cast(use(() -> channel.socket().getOOBInline()));
    }

    @Override
    public <T> void option(SocketOption<T> name, T value) throws IOException {
        if (name.equals(OOB_INLINE)) {
            use(() -> {
                channel.socket().setOOBInline((Boolean) value);
                return true;
            });
            return;
        }
        super.option(name, value);
        if (name.equals(StandardSocketOptions.SO_LINGER)) lingers = (Integer) value > 0;
    }

    @Override
    void beforeClose() throws IOException {
        // A lingering close would hold the carrier. The system goes on sending without it.
        if (lingers && channel.isOpen()) channel.setOption(StandardSocketOptions.SO_LINGER, -1);
    }
}
