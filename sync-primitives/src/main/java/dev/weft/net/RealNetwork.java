package dev.weft.net;

import dev.weft.Weft;
import dev.weft.spi.Simulation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** The operating system's network. */
enum RealNetwork implements Network {
    INSTANCE;

    @Override
    public InetAddress resolve(String host) throws UnknownHostException {
        try {
            return InetAddress.ofLiteral(host);
        } catch (IllegalArgumentException _) {
            return lookUp(host);
        }
    }

    private static InetAddress lookUp(String name) throws UnknownHostException {
        refuseSimulation("the name " + name);
        // The failure comes back as a result, since a thrown one would be logged if the caller had given up.
        Object found = Weft.abandonable(() -> {
            try {
                return InetAddress.getByName(name);
            } catch (UnknownHostException e) {
                return e;
            }
        });
        if (found instanceof UnknownHostException unknown) throw new UnknownHostException(unknown.getMessage());
        return (InetAddress) found;
    }

    @Override
    public Transport.Connection newConnection() throws IOException {
        refuseSimulation("a new socket");
        Forgotten.closeAll();
        return RealConnection.over(SocketChannel.open());
    }

    @Override
    public Transport.Listener newListener() throws IOException {
        refuseSimulation("a new server socket");
        Forgotten.closeAll();
        return RealListener.over(ServerSocketChannel.open());
    }

    static void refuseSimulation(Object what) {
        if (Simulation.ofCaller() != null) {
            throw new IllegalStateException("A simulation cannot use " + what
                    + " of the real network. Open the socket inside the simulated run.");
        }
    }
}
