package dev.weft.net;

import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The sockets and ports of a simulated host, from one boot until the next crash. */
final class SimulatedStack implements Network {
    // The tasks of a crashed host still unwind. Their sockets neither fail nor get anywhere, since an exception that no
    // real crash could cause would fail the test.
    private static final int FIRST_FREE_PORT = 32_768;
    private static final int FREE_PORTS = 65_536 - FIRST_FREE_PORT;

    private record Binding(InetAddress address, SimulatedTransport owner) {
        boolean covers(InetAddress other) {
            return address.isAnyLocalAddress() || address.equals(other);
        }
    }

    final SimulatedHost host;
    private final Map<Integer, List<Binding>> ports = new HashMap<>();
    private final Set<SimulatedTransport> sockets = new LinkedHashSet<>();
    private int nextFreePort;
    private boolean down;

    SimulatedStack(SimulatedHost host) {
        this.host = host;
    }

    @Override
    public InetAddress resolve(String name) throws UnknownHostException {
        return host.network.names.resolve(name);
    }

    @Override
    public Transport.Connection newConnection() {
        return new SimulatedConnection(this);
    }

    @Override
    public Transport.Listener newListener() {
        return new SimulatedListener(this);
    }

    boolean isDown() {
        return down;
    }

    /** Gives a socket a port, and returns its address. */
    InetSocketAddress bind(SimulatedTransport socket, InetSocketAddress wanted) throws BindException {
        InetAddress address = host.network.names.meaningOf(wanted);
        if (!SimulatedNames.isLocal(address) && !address.equals(host.address)) {
            throw new BindException("Cannot assign requested address: the caller runs on " + host + ", which is not "
                    + wanted.getHostString() + ". Start its task with go or boot on that host.");
        }
        int port = wanted.getPort() != 0 ? wanted.getPort() : freePort();
        List<Binding> bindings = ports.computeIfAbsent(port, _ -> new ArrayList<>(1));
        if (!down && bindings.stream().anyMatch(other -> address.isAnyLocalAddress() || other.covers(address))) {
            throw new BindException("Address already in use: port " + port + " of " + host);
        }
        bindings.add(new Binding(address, socket));
        sockets.add(socket);
        return new InetSocketAddress(address, port);
    }

    private int freePort() throws BindException {
        for (int tried = 0; tried < FREE_PORTS; tried++) {
            int port = FIRST_FREE_PORT + nextFreePort;
            nextFreePort = (nextFreePort + 1) % FREE_PORTS;
            if (!ports.containsKey(port)) return port;
        }
        throw new BindException("Cannot assign requested address: " + host + " has no free port. Close some sockets.");
    }

    /** Takes in the accepting end of a connection, which shares its listener's port. */
    void add(SimulatedConnection accepted) {
        sockets.add(accepted);
    }

    void remove(SimulatedTransport socket, int port) {
        sockets.remove(socket);
        List<Binding> bindings = ports.get(port);
        if (bindings == null) return;
        bindings.removeIf(binding -> binding.owner.equals(socket));
        if (bindings.isEmpty()) ports.remove(port);
    }

    @Nullable
    SimulatedListener listenerAt(InetSocketAddress address) {
        for (Binding binding : ports.getOrDefault(address.getPort(), List.of())) {
            if (binding.owner instanceof SimulatedListener found && binding.covers(address.getAddress())) return found;
        }
        return null;
    }

    void powerOff() {
        if (down) return;
        down = true;
        List.copyOf(sockets).forEach(SimulatedTransport::vanish);
    }

    void resetConnections() {
        if (down) return;
        for (SimulatedTransport socket : List.copyOf(sockets)) {
            if (socket instanceof SimulatedConnection connection) connection.resetBothEnds();
        }
    }
}
