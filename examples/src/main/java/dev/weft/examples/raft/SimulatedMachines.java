package dev.weft.examples.raft;

import static dev.weft.Weft.random;
import static java.time.Duration.ofMillis;

import dev.weft.net.Net;
import dev.weft.net.SimulatedHost;
import dev.weft.net.SimulatedNetwork;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Hosts of the test kit's network. A strike is a partition, or one time in three a crash. */
final class SimulatedMachines implements Machines {
    private static final int PORT = 7000;

    private final SimulatedNetwork network = SimulatedNetwork.current().latency(ofMillis(1), ofMillis(20));
    private final List<SimulatedHost> hosts = IntStream.range(0, Cluster.SIZE)
            .mapToObj(node -> network.host("node" + node))
            .toList();
    private boolean crashed;

    @Override
    public InetSocketAddress address(int node) {
        return hosts.get(node).address(PORT);
    }

    @Override
    public void boot(int node, Program program) {
        hosts.get(node).boot(() -> {
            try (ServerSocket listener = Net.listen(address(node))) {
                program.run(listener);
            }
        });
    }

    @Override
    public String strike(Set<Integer> nodes) {
        crashed = random().nextInt(3) == 0;
        if (crashed) nodes.forEach(node -> hosts.get(node).crash());
        else network.partition(nodes.stream().map(hosts::get).toArray(SimulatedHost[]::new));
        return crashed ? "nodes " + nodes + " crash" : "the network cuts off " + nodes;
    }

    @Override
    public String mend(Set<Integer> nodes) {
        if (crashed) nodes.forEach(node -> hosts.get(node).restart());
        else network.heal();
        return crashed ? "nodes " + nodes + " restart" : "the network heals";
    }

    @Override
    public void close() {
        hosts.forEach(SimulatedHost::crash);
    }
}
