package dev.weft.net;

import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.Simulation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;

/** Where sockets and names come from: the operating system, or a simulation. */
interface Network {
    /** Returns the network of the calling task or thread. */
    static Network ofCaller() {
        if (Simulation.ofCaller() instanceof Simulation run)
            return SimulatedNetwork.of(run).stackOfCaller();
        if (Simulation.hasCallerEscaped()) {
            throw new IllegalStateException(SchedulerWaiter.current() + " runs on a real thread that a simulation"
                    + " started, so it can reach neither the simulated network nor the real one. Open the socket in one"
                    + " of the simulation's own tasks; jdkThreads() makes such tasks of plain threads.");
        }
        return RealNetwork.INSTANCE;
    }

    /** Looks up a name or a literal. May switch, and ends on cancellation. */
    InetAddress resolve(String host) throws UnknownHostException;

    /** Returns an end that is neither bound nor connected. */
    Transport.Connection newConnection() throws IOException;

    /** Returns a listener that is not bound. */
    Transport.Listener newListener() throws IOException;
}
