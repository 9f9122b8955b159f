package dev.weft.net;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The hosts of a simulated network, by name and by address. It never asks a real resolver. */
final class SimulatedNames {
    // Every address that it hands out has a name, or getHostName would ask the real resolver for one.
    private static final String LOCALHOST = "localhost";
    static final InetAddress LOOPBACK = named(LOCALHOST, new byte[] {127, 0, 0, 1});

    private static final Pattern NAME = Pattern.compile("[a-z0-9._-]+");
    private static final int MOST_NAMES_LISTED = 10;

    private final SimulatedNetwork network;
    private final Map<String, SimulatedHost> byName = new LinkedHashMap<>();
    private final Map<InetAddress, SimulatedHost> byAddress = new HashMap<>();
    private int lastNumber;

    SimulatedNames(SimulatedNetwork network) {
        this.network = network;
    }

    /** Returns the host, which it adds if it is new. */
    SimulatedHost host(String given) {
        String name = given.toLowerCase(Locale.ROOT);
        InetAddress literal = literal(name);
        SimulatedHost known = literal != null ? byAddress.get(literal) : byName.get(name);
        if (known != null) return known;
        if (literal != null ? isLocal(literal) : name.equals(LOCALHOST)) {
            throw new IllegalArgumentException(given + " is each host's name for itself. Choose another name, or"
                    + " \"main\" for the host that the body runs on.");
        }
        if (literal == null && !NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("\"" + given + "\" is no host name: use letters, digits, dots, hyphens"
                    + " and underscores, with no port.");
        }
        InetAddress address = literal != null ? literal : freeAddress(name);
        var host = new SimulatedHost(network, byName.size(), address);
        byName.put(host.name(), host);
        byAddress.put(address, host);
        return host;
    }

    /** The addresses are in 198.18.0.0/15, which is set aside for tests and routed nowhere. */
    private InetAddress freeAddress(String name) {
        while (true) {
            int number = ++lastNumber;
            byte[] bytes = {(byte) 198, (byte) (18 + (number >> 16)), (byte) (number >> 8), (byte) number};
            InetAddress address = named(name, bytes);
            if (!byAddress.containsKey(address)) return address;
        }
    }

    InetAddress resolve(String given) throws UnknownHostException {
        String name = given.toLowerCase(Locale.ROOT);
        if (name.isEmpty() || name.equals(LOCALHOST)) return LOOPBACK;
        if (byName.get(name) instanceof SimulatedHost host) return host.address;
        if (literal(name) instanceof InetAddress literal) return literal;
        throw new UnknownHostException(given + ": the simulated network has no such host, only "
                + byName.keySet().stream().limit(MOST_NAMES_LISTED).toList()
                + (byName.size() > MOST_NAMES_LISTED ? " and more" : "")
                + ". Add it with SimulatedNetwork.current().host(name).");
    }

    /** Returns what an address means here. The name counts first, since a library may have resolved it for real. */
    InetAddress meaningOf(InetSocketAddress given) {
        InetAddress address = given.getAddress();
        SimulatedHost host = byName.get(given.getHostString().toLowerCase(Locale.ROOT));
        if (host == null) host = hostAt(address);
        if (host != null) return host.address;
        return named(address.isLoopbackAddress() ? LOCALHOST : given.getHostString(), address.getAddress());
    }

    @Nullable
    SimulatedHost hostAt(InetAddress address) {
        return byAddress.get(address);
    }

    /** Returns whether an address means whichever host uses it. */
    static boolean isLocal(InetAddress address) {
        return address.isLoopbackAddress() || address.isAnyLocalAddress();
    }

    private static @Nullable InetAddress literal(String text) {
        try {
            InetAddress address = InetAddress.ofLiteral(text);
            return named(address.getHostAddress(), address.getAddress());
        } catch (IllegalArgumentException _) {
            return null;
        }
    }

    private static InetAddress named(String name, byte[] address) {
        try {
            return InetAddress.getByAddress(name, address);
        } catch (UnknownHostException wrongLength) {
            throw new AssertionError(wrongLength);
        }
    }
}
