package dev.weft.examples.raft;

import dev.weft.chan.Chan;
import dev.weft.chan.ReceiveChan;
import dev.weft.net.Net;
import dev.weft.scope.Group;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * One node's connections: it writes on one to each peer, and reads those that its peers open. A message is dropped if
 * its connection fails or its queue is full, which Raft allows, so a slow peer never holds up the node.
 */
final class Links {
    private static final int QUEUE_CAPACITY = 16;

    private final int node;
    private final Chan<Message> inbox;
    private final List<Chan<Message>> outboxes;

    Links(int node) {
        this.node = node;
        inbox = Chan.<Message>buffered(QUEUE_CAPACITY).named("inbox " + node);
        outboxes = IntStream.range(0, Cluster.SIZE)
                .mapToObj(peer -> Chan.<Message>buffered(QUEUE_CAPACITY).named(node + " to " + peer))
                .toList();
    }

    void send(int to, Message message) {
        outboxes.get(to).trySend(message);
    }

    ReceiveChan<Message> inbox() {
        return inbox;
    }

    /** The tasks run until the group is cancelled. */
    void startIn(Group<IOException> group, ServerSocket listener, IntFunction<InetSocketAddress> addresses) {
        group.go("acceptor " + node, () -> {
            while (true) {
                Socket socket = listener.accept();
                group.go("reader " + node, () -> readFrom(socket));
            }
        });
        IntStream.range(0, Cluster.SIZE)
                .filter(peer -> peer != node)
                .forEach(peer -> group.go(
                        "writer " + node + " to " + peer, () -> writeTo(addresses.apply(peer), outboxes.get(peer))));
    }

    private void readFrom(Socket socket) {
        try (socket) {
            socket.setKeepAlive(true); // a peer that crashes closes nothing
            var in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
            while (true) inbox.send(Codec.read(in));
        } catch (IOException _) {
            // The peer has gone or talks nonsense. If it has more to say, it connects again.
        }
    }

    private static void writeTo(InetSocketAddress peer, Chan<Message> outbox) {
        for (Message first : outbox) {
            try (Socket socket = Net.connect(peer)) {
                socket.setTcpNoDelay(true);
                for (Message next = first; ; next = outbox.receive()) {
                    socket.getOutputStream().write(Codec.encode(next));
                }
            } catch (IOException _) {
                // The message is lost, and the next one gets a new connection.
            }
        }
    }
}
