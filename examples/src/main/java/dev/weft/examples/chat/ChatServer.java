package dev.weft.examples.chat;

import static dev.weft.Weft.sleep;

import dev.weft.chan.Signal;
import dev.weft.scope.Group;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts clients and gives each a {@link Session}. Groups nest as the lifetimes do: the hub outlives every session,
 * and a session its reader and writer. The sockets are blocking channels, because cancelling a task ends a wait on one
 * of those on OS threads too.
 */
final class ChatServer {
    private static final Logger LOG = LoggerFactory.getLogger(ChatServer.class);
    private static final int ACCEPT_BACKLOG = 4096;

    private final ServerSocketChannel listener;
    private final Limits limits;
    private final Signal stop;
    private final Hub hub = new Hub();

    ChatServer(ServerSocketChannel listener, Limits limits, Signal stop) {
        this.listener = listener;
        this.limits = limits;
        this.stop = stop;
    }

    static ServerSocketChannel listen(int port) throws IOException {
        var listener = ServerSocketChannel.open();
        try {
            return listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), ACCEPT_BACKLOG);
        } catch (IOException e) {
            listener.close();
            throw e;
        }
    }

    /** Returns once the stop signal has fired and every client has been sent off. */
    void serve() throws IOException {
        Group.<IOException>run(server -> {
            server.go("hub", hub::run);
            server.go("stopper", () -> {
                stop.await();
                listener.close();
            });
            Group.run(this::acceptClients);
            hub.close();
        });
        LOG.info("stopped");
    }

    private void acceptClients(Group<RuntimeException> sessions) {
        for (long guests = 0; ; ) {
            try {
                SocketChannel socket = listener.accept();
                String name = "guest-" + ++guests;
                sessions.go(name, () -> new Session(name, socket, hub, limits, stop).serve());
            } catch (ClosedChannelException stopping) {
                return;
            } catch (IOException e) {
                // Usually too many open files, which passes when someone leaves.
                LOG.warn("cannot accept a client: {}", e.getMessage());
                sleep(Duration.ofMillis(250));
            }
        }
    }
}
