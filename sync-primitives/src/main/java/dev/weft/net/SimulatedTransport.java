package dev.weft.net;

import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;

import dev.weft.spi.Guard;
import dev.weft.spi.WaitDescription;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a simulated connection and a simulated listener share: a host, an address and options. */
abstract sealed class SimulatedTransport implements Transport permits SimulatedConnection, SimulatedListener {
    final SimulatedStack stack;
    final SimulatedNetwork network;
    final Map<SocketOption<?>, Object> options = new HashMap<>();

    @Nullable
    InetSocketAddress local;

    boolean closed;

    private final String kind;

    /** Made in the first task that uses the socket, so that its guard belongs to the run. */
    private @Nullable Readiness readiness;

    /** Its options with their first values, apart from the buffers' sizes. */
    private final Map<SocketOption<?>, Object> defaults;

    SimulatedTransport(SimulatedStack stack, String kind, Map<SocketOption<?>, Object> defaults) {
        this.kind = kind;
        this.stack = stack;
        this.network = stack.host.network;
        this.defaults = defaults;
    }

    @Override
    public final Readiness readiness() {
        if (readiness == null) readiness = new Readiness(Guard.of(kind, this::describe));
        return readiness;
    }

    final void signal(Direction direction) {
        if (readiness != null) readiness.signal(direction);
    }

    /** Says why a wait on it has not ended. */
    abstract void describe(WaitDescription wait);

    @Override
    public final @Nullable InetSocketAddress localAddress() {
        return local;
    }

    @Override
    public final Set<SocketOption<?>> supportedOptions() {
        return defaults.keySet();
    }

    @Override
    public final <T> T option(SocketOption<T> name) {
        boolean isBuffer = name.equals(SO_SNDBUF) || name.equals(SO_RCVBUF);
        Object unset = isBuffer ? network.bufferBytes() : defaults.getOrDefault(name, false);
        return name.type().cast(options.getOrDefault(name, unset));
    }

    @Override
    public <T> void option(SocketOption<T> name, T value) {
        if (value instanceof Integer number && number < 0 && !name.equals(SO_LINGER)) {
            throw new IllegalArgumentException("Invalid value '" + value + "' for " + name);
        }
        options.put(name, value);
    }

    @Override
    public final void close() {
        closed = true;
        if (local != null) stack.remove(this, local.getPort());
        if (!stack.isDown()) takeLeave();
    }

    /** Tells its peers that it has been closed. */
    abstract void takeLeave();

    /** Forgets what it holds, since its host has crashed. */
    abstract void vanish();
}
