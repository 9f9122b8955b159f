package dev.weft.net;

import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;

import dev.weft.spi.WaitDescription;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A simulated port. A connect that finds its backlog full waits for room, as on Linux. */
final class SimulatedListener extends SimulatedTransport implements Transport.Listener {
    private static final int USUAL_BACKLOG = 50;

    private final Queue<SimulatedConnection> unaccepted = new ArrayDeque<>();
    private final Queue<SimulatedConnection> turnedAway = new ArrayDeque<>();
    private int backlog;

    SimulatedListener(SimulatedStack stack) {
        super(stack, "ServerSocket", Map.of(SO_RCVBUF, 0, SO_REUSEADDR, true));
    }

    @Override
    public void bind(InetSocketAddress address, int backlog) throws BindException {
        this.local = stack.bind(this, address);
        this.backlog = backlog < 1 ? USUAL_BACKLOG : backlog;
    }

    /** Hears that a client's connect has arrived. */
    void knock(SimulatedConnection client) {
        if (unaccepted.size() > backlog) {
            turnedAway.add(client);
            return;
        }
        SimulatedConnection accepting = SimulatedConnection.answering(client, stack);
        if (options.get(SO_RCVBUF) instanceof Integer size) accepting.options.put(SO_RCVBUF, size);
        unaccepted.add(accepting);
        signal(Direction.IN);
    }

    @Override
    public boolean isReady(Direction direction) {
        return !unaccepted.isEmpty();
    }

    @Override
    public Transport.@Nullable Connection accept() {
        SimulatedConnection next = unaccepted.poll();
        while (unaccepted.size() <= backlog && turnedAway.poll() instanceof SimulatedConnection client) {
            if (client.isConnecting()) knock(client);
        }
        return next;
    }

    @Override
    void takeLeave() {
        unaccepted.forEach(SimulatedConnection::abort);
        vanish();
    }

    @Override
    void vanish() {
        List<SimulatedConnection> clients = List.copyOf(turnedAway);
        unaccepted.clear();
        turnedAway.clear();
        clients.forEach(SimulatedConnection::knock);
    }

    @Override
    void describe(WaitDescription wait) {
        wait.detail(stack.isDown() ? stack.host + " has crashed" : "no connect has reached " + stack.host);
    }
}
