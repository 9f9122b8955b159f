package dev.weft.examples.raft;

import static dev.weft.Weft.go;
import static dev.weft.Weft.uncancellable;
import static java.util.Objects.requireNonNull;

import dev.weft.Task;
import dev.weft.net.Net;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Real sockets on loopback. Nothing can cut those, so a strike stops nodes. */
final class LoopbackMachines implements Machines {
    // A stopped node keeps its port, or its peers might connect to another program that has taken it.
    private final List<ServerSocket> listeners = new ArrayList<>();
    private final Map<Integer, Program> programs = new HashMap<>();
    private final Map<Integer, Task> running = new HashMap<>();

    LoopbackMachines() throws IOException {
        for (int node = 0; node < Cluster.SIZE; node++) {
            listeners.add(Net.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0)));
        }
    }

    @Override
    public InetSocketAddress address(int node) {
        return (InetSocketAddress) listeners.get(node).getLocalSocketAddress();
    }

    @Override
    public void boot(int node, Program program) {
        programs.put(node, program);
        running.put(node, go("node " + node, () -> program.run(listeners.get(node))));
    }

    @Override
    public String strike(Set<Integer> nodes) {
        stop(nodes);
        return "nodes " + nodes + " stop";
    }

    @Override
    public String mend(Set<Integer> nodes) {
        for (int node : nodes) boot(node, requireNonNull(programs.get(node)));
        return "nodes " + nodes + " restart";
    }

    private void stop(Set<Integer> nodes) {
        List<Task> tasks =
                nodes.stream().map(node -> requireNonNull(running.get(node))).toList();
        tasks.forEach(Task::cancel);
        uncancellable(() -> tasks.forEach(Task::join));
    }

    @Override
    public void close() throws IOException {
        stop(running.keySet());
        for (ServerSocket listener : listeners) listener.close();
    }
}
