package dev.weft.net;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What lies under a socket: operations that never wait and never switch. Waiting, timeouts, cancellation, the checks of
 * arguments and of a socket's state, and select cases are all written above it.
 *
 * <p>One caller at a time works in each {@link Direction}, with no guard held. {@link #close}, the shutdowns, the
 * options and {@code available} can come from anywhere. A failure is the exception that the JDK's sockets would throw.
 */
interface Transport {
    /** Stands for {@link java.net.Socket#setOOBInline}, which has no standard option. It is never listed as supported. */
    SocketOption<Boolean> OOB_INLINE = new SocketOption<>() {
        @Override
        public String name() {
            return "SO_OOBINLINE";
        }

        @Override
        public Class<Boolean> type() {
            return Boolean.class;
        }
    };

    /** Returns where its callers wait, the same every time. The transport signals it when they should try again. */
    Readiness readiness();

    /** Hears, once, which object stays reachable for as long as anyone can use this transport. */
    default void ownedBy(Object socket) {}

    /** Returns whether the next operation in this direction would get somewhere, or would fail. It loses nothing. */
    boolean isReady(Direction direction);

    /** Hears that the caller is about to wait, after a try that got nowhere. */
    default void watch(Direction direction) throws IOException {}

    /** Returns its own address, or null until it is bound. */
    @Nullable
    InetSocketAddress localAddress() throws IOException;

    Set<SocketOption<?>> supportedOptions();

    <T> T option(SocketOption<T> name) throws IOException;

    <T> void option(SocketOption<T> name, T value) throws IOException;

    /** Called once. The socket above ends the waits. */
    void close() throws IOException;

    /** One end of a stream of bytes. */
    interface Connection extends Transport {
        void bind(InetSocketAddress local) throws IOException;

        /** Begins to connect to a resolved address. */
        void connect(InetSocketAddress remote) throws IOException;

        /** Returns whether the connect has succeeded. Until then its caller waits for {@link Direction#OUT}. */
        boolean finishConnect() throws IOException;

        /** Returns the peer's address, once it is connected. */
        InetSocketAddress remoteAddress() throws IOException;

        /** Returns how many of at least one byte it read: 0 to have the caller wait, or -1 at the end of the stream. */
        int read(byte[] into, int offset, int length) throws IOException;

        /** Returns how many of at least one byte it took: 0 to have the caller wait. */
        int write(byte[] from, int offset, int length) throws IOException;

        /** Returns how many bytes can be read with no wait. */
        int available() throws IOException;

        /** Closes one half. Called at most once for each. */
        void shutdown(Direction direction) throws IOException;

        void sendUrgent(int data) throws IOException;
    }

    /** A port that takes connections. */
    interface Listener extends Transport {
        /** Binds to a resolved address, and begins to listen. */
        void bind(InetSocketAddress local, int backlog) throws IOException;

        /** Returns the next connection, or null to have the caller wait for {@link Direction#IN}. */
        @Nullable
        Connection accept() throws IOException;
    }
}
