package dev.weft.examples.raft;

import static dev.weft.chan.Select.select;
import static java.time.Duration.ofMillis;

import dev.weft.chan.Case;
import dev.weft.chan.Signal;
import dev.weft.scope.Group;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Five nodes and their network, as a client sees them. */
final class Cluster {
    static final int SIZE = 5;
    static final int MAJORITY = SIZE / 2 + 1;

    private static final Duration PATIENCE = ofMillis(200);

    private final Network network = new Network();
    private final List<Node> nodes;

    Cluster(Safety safety, boolean plantedBug) {
        nodes = IntStream.range(0, SIZE)
                .mapToObj(id -> new Node(id, network, safety, plantedBug))
                .toList();
    }

    /** The tasks run until the group is cancelled. */
    void startIn(Group<?> group) {
        group.go("network", network::run);
        for (int id = 0; id < SIZE; id++) group.go("node " + id, nodes.get(id)::run);
    }

    Network network() {
        return network;
    }

    /** Returns once the command is committed. It may reach a deposed leader first, hence the retries. */
    void commit(String command) {
        var proposal = new Proposal(command, new Signal().named(command));
        Case[] anyLeader =
                nodes.stream().map(node -> node.proposals().sending(proposal)).toArray(Case[]::new);
        do {
            select(anyLeader);
        } while (!proposal.committed().awaitWithin(PATIENCE));
    }
}
