package dev.weft.examples.raft;

import static dev.weft.chan.Select.select;
import static java.time.Duration.ofMillis;

import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.scope.Group;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Five nodes, as a client sees them. The nodes talk over sockets, and the client reaches each through a channel. */
final class Cluster {
    static final int SIZE = 5;
    static final int MAJORITY = SIZE / 2 + 1;

    private static final Duration PATIENCE = ofMillis(200);

    private final Safety safety;
    private final boolean plantedBug;

    /** Only a node that believes it leads receives from its channel. */
    private final List<Chan<Proposal>> proposals = IntStream.range(0, SIZE)
            .mapToObj(id -> Chan.<Proposal>unbuffered().named("proposals " + id))
            .toList();

    Cluster(Safety safety, boolean plantedBug) {
        this.safety = safety;
        this.plantedBug = plantedBug;
    }

    void bootOn(Machines machines) {
        for (int id = 0; id < SIZE; id++) machines.boot(id, programOf(id, machines));
    }

    /** Each life of a node begins with nothing but its disk. */
    private Machines.Program programOf(int id, Machines machines) {
        var disk = new Disk();
        return listener -> Group.<IOException>run(group -> {
            var links = new Links(id);
            links.startIn(group, listener, machines::address);
            new Node(id, disk, links, safety, plantedBug).run(proposals.get(id));
        });
    }

    /** Returns once the command is committed. It may reach a deposed leader first, hence the retries. */
    void commit(String command) {
        var proposal = new Proposal(command, new Signal().named(command));
        Case[] anyLeader =
                proposals.stream().map(node -> node.sending(proposal)).toArray(Case[]::new);
        do {
            select(anyLeader);
        } while (!proposal.committed().awaitWithin(PATIENCE));
    }
}
