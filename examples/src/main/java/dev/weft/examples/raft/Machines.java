package dev.weft.examples.raft;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;

/** Where the nodes run, and what can be done to them there. One task steers it, and any may ask for an address. */
interface Machines extends AutoCloseable {
    /** What a machine runs, until it is cancelled. */
    interface Program {
        void run(ServerSocket listener) throws IOException;
    }

    InetSocketAddress address(int node);

    /** Runs a node's program now, and again each time that its machine comes back. */
    void boot(int node, Program program);

    /** Puts these nodes out of action, and says how. */
    String strike(Set<Integer> nodes);

    /** Undoes the last strike, and says how. */
    String mend(Set<Integer> nodes);

    /** Cancels every program. */
    @Override
    void close() throws IOException;
}
