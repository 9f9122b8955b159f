package dev.weft.examples.raft;

import java.util.ArrayList;
import java.util.List;

/** A candidate's count of its votes in one term. */
final class Campaign {
    private final List<Integer> voters = new ArrayList<>();
    private final boolean plantedBug;

    Campaign(int candidate, boolean plantedBug) {
        this.plantedBug = plantedBug;
        voters.add(candidate);
    }

    void count(int voter) {
        // The planted bug forgets that a node which is asked again votes again.
        if (plantedBug || !voters.contains(voter)) voters.add(voter);
    }

    boolean isWon() {
        return voters.size() >= Cluster.MAJORITY;
    }
}
