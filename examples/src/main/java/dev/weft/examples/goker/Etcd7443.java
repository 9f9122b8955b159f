package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.chan.Chan;
import dev.weft.chan.ChannelClosedException;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A balancer announces addresses on a channel while it holds its lock. The channel's only reader makes it announce too,
 * by tearing a connection down, and hangs if the buffer is full. It takes a schedule in which both closers come last.
 */
final class Etcd7443 extends Kernel {
    private static final List<Integer> ALL = List.of(0, 1, 2);
    private static final int UNPINNED = 0; // also an address, so pinning that one changes nothing

    private final Chan<List<Integer>> notify = Chan.<List<Integer>>buffered(1).named("notify");
    private final Signal finished = new Signal().named("finished");

    private final RWMutex balancer = new RWMutex().named("balancer");
    private boolean closed;
    private int pinned = UNPINNED;

    private final RWMutex client = new RWMutex().named("client");
    private final Map<Integer, Connection> connections = new TreeMap<>();
    private boolean connectionsGone;

    @Override
    void main() {
        notify.send(ALL);
        go("watcher", () -> notify.forEach(this::connectToExactly));
        go("balancer closer", () -> {
            shut();
            finished.fire();
        });
        go("client closer", this::closeClient);
        finished.await();
    }

    private void connectToExactly(List<Integer> addresses) {
        var added = new ArrayList<>(addresses);
        var removed = new ArrayList<Connection>();
        try (var _ = client.holdWrite()) {
            added.removeAll(connections.keySet());
            for (int address : List.copyOf(connections.keySet())) {
                if (!addresses.contains(address)) removed.add(connections.remove(address));
            }
        }
        added.forEach(this::open);
        removed.forEach(Connection::tearDown);
    }

    private void open(int address) {
        var connection = new Connection(address);
        try (var _ = client.holdWrite()) {
            if (connectionsGone) return;
            connections.put(address, connection);
        }
        go("connector " + address, connection::connect);
    }

    private void closeClient() {
        List<Connection> taken;
        try (var _ = client.holdWrite()) {
            taken = List.copyOf(connections.values());
            connections.clear();
            connectionsGone = true;
        }
        shut();
        taken.forEach(Connection::tearDown);
    }

    /** Returns what to run when the connection goes down. */
    private Runnable up(int address) {
        try (var _ = balancer.holdWrite()) {
            if (closed) return () -> {};
            if (pinned == UNPINNED) {
                pinned = address;
                announce(List.of(address));
            }
            return () -> down(address);
        }
    }

    private void down(int address) {
        try (var _ = balancer.holdWrite()) {
            if (pinned != address) return;
            pinned = UNPINNED;
            announce(ALL);
        } catch (ChannelClosedException _) {
            // The balancer was shut first, and nobody is listening.
        }
    }

    private void announce(List<Integer> addresses) {
        if (fixed) {
            if (closed) return;
            notify.tryReceive(); // every sender holds the lock, so dropping the stale list always makes room
        }
        notify.send(addresses);
    }

    private void shut() {
        try (var _ = balancer.holdWrite()) {
            if (closed) return;
            closed = true;
            notify.close();
            pinned = UNPINNED;
        }
    }

    private final class Connection {
        private final int address;
        private final Mutex lock;
        private @Nullable Runnable onDown;

        Connection(int address) {
            this.address = address;
            this.lock = new Mutex().named("connection " + address);
        }

        void connect() {
            try (var _ = lock.hold()) {
                onDown = up(address);
            }
        }

        void tearDown() {
            try (var _ = lock.hold()) {
                if (onDown != null) onDown.run();
                onDown = null;
            }
        }
    }
}
