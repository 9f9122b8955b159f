package dev.weft.examples.raft;

import dev.weft.chan.Signal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** What a leader knows about its followers' logs, and what follows from it. It lasts for one term. */
final class Leadership {
    private final int leader;
    private final int term;
    private final Log log;
    private final int[] matched = new int[Cluster.SIZE]; // proven: this node has our log up to here
    private final int[] assumed =
            new int[Cluster.SIZE]; // hoped: the next append starts after this; never below matched
    private final Map<Integer, Signal> clients = new HashMap<>(); // by the index that each waits for

    Leadership(int leader, int term, Log log) {
        this.leader = leader;
        this.term = term;
        this.log = log;
        Arrays.fill(assumed, log.lastIndex());
    }

    /** Appends the command, unless this is a client's retry and the log has it already. */
    void take(Proposal proposal) {
        if (log.indexOf(proposal.command()) == 0) log.append(new Entry(term, proposal.command()));
        clients.put(log.indexOf(proposal.command()), proposal.committed());
    }

    Message.Append appendFor(int follower, int commitIndex) {
        int previous = assumed[follower];
        return new Message.Append(leader, term, previous, log.termAt(previous), log.after(previous), commitIndex);
    }

    /** Replies may come late or twice, so none may take back what is proven. */
    void accepted(int follower, int index) {
        matched[follower] = Math.max(matched[follower], index);
        assumed[follower] = Math.max(assumed[follower], index);
    }

    void refused(int follower, int index) {
        assumed[follower] = Math.clamp(index - 1L, matched[follower], assumed[follower]);
    }

    /**
     * Returns the last entry that a majority has, or 0 if that is from an earlier term: such an entry can still be
     * overwritten, however many have it.
     */
    int safeToCommit() {
        int[] sorted = matched.clone();
        sorted[leader] = log.lastIndex();
        Arrays.sort(sorted);
        int index = sorted[Cluster.SIZE - Cluster.MAJORITY];
        return log.termAt(index) == term ? index : 0;
    }

    void answerClients(int commitIndex) {
        for (int index : List.copyOf(clients.keySet())) {
            if (index <= commitIndex)
                Objects.requireNonNull(clients.remove(index)).fire();
        }
    }
}
