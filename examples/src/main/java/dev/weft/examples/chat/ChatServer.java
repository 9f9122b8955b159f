package dev.weft.examples.chat;

import static dev.weft.Weft.sleep;

import dev.weft.chan.Signal;
import dev.weft.net.Net;
import dev.weft.scope.Group;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accepts clients and gives each a {@link Session}. Groups nest as the lifetimes do: the hub outlives every session,
 * and a session its reader and writer.
 */
final class ChatServer {
    private static final Logger LOG = LoggerFactory.getLogger(ChatServer.class);

    private final ServerSocket listener;
    private final Limits limits;
    private final Signal stop;
    private final Hub hub = new Hub();

    ChatServer(ServerSocket listener, Limits limits, Signal stop) {
        this.listener = listener;
        this.limits = limits;
        this.stop = stop;
    }

    static ServerSocket listen(int port) throws IOException {
        return Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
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
                Socket socket = listener.accept();
                String name = "guest-" + ++guests;
                sessions.go(name, () -> new Session(name, socket, hub, limits, stop).serve());
            } catch (IOException e) {
                if (listener.isClosed()) return;
                // Usually too many open files, which passes when someone leaves.
                LOG.warn("cannot accept a client: {}", e.getMessage());
                sleep(Duration.ofMillis(250));
            }
        }
    }
}
