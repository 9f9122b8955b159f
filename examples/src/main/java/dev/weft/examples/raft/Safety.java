package dev.weft.examples.raft;

import dev.weft.sync.Mutex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Watches all nodes, and throws an {@link AssertionError} as soon as one of Raft's safety properties breaks. It keeps
 * the whole history, so it also sees two facts conflict that were never true at the same moment.
 */
final class Safety {
    private record Election(int leader, List<Entry> log) {}

    private record Commit(Entry entry, int term) {}

    private record Position(int index, int term) {}

    private final Consumer<String> narrator;

    private final Mutex lock = new Mutex().named("history"); // guards all that follows
    private final Map<Integer, Election> elections = new TreeMap<>(); // by term
    private final Map<Position, List<Entry>> prefixes = new HashMap<>();
    private final List<Commit> commits = new ArrayList<>();
    private final int[] applied = new int[Cluster.SIZE];

    Safety(Consumer<String> narrator) {
        this.narrator = narrator;
    }

    /** Election safety: a term has at most one leader. */
    void elected(int node, int term, List<Entry> log) {
        try (var _ = lock.hold()) {
            var election = new Election(node, log);
            Election rival = elections.putIfAbsent(term, election);
            if (rival != null) {
                throw broken(
                        "election safety", "nodes %d and %d both lead term %d".formatted(rival.leader, node, term));
            }
            for (int index = 1; index <= commits.size(); index++) requireComplete(term, election, index);
            narrator.accept("node " + node + " leads term " + term);
        }
    }

    /** Log matching: logs that have the same term at an index are the same up to there. */
    void logChanged(int node, List<Entry> log) {
        try (var _ = lock.hold()) {
            for (int index = 1; index <= log.size(); index++) {
                List<Entry> prefix = log.subList(0, index);
                List<Entry> known = prefixes.putIfAbsent(
                        new Position(index, prefix.getLast().term()), prefix);
                if (known != null && !known.equals(prefix)) {
                    throw broken("log matching", "node %d has %s where another had %s".formatted(node, prefix, known));
                }
            }
        }
    }

    /** State machine safety: all nodes apply the same entries, in the same order. */
    void applied(int node, int term, int index, Entry entry) {
        try (var _ = lock.hold()) {
            if (index != ++applied[node]) {
                throw broken("state machine safety", "node %d applies entry %d out of turn".formatted(node, index));
            }
            if (index > commits.size()) {
                commits.add(new Commit(entry, term));
                elections.forEach((laterTerm, election) -> requireComplete(laterTerm, election, index));
                narrator.accept("node " + node + " commits entry " + index + ": " + entry);
            }
            Entry agreed = commits.get(index - 1).entry;
            if (!entry.equals(agreed)) {
                throw broken(
                        "state machine safety", "node %d applies %s in place of %s".formatted(node, entry, agreed));
            }
        }
    }

    /** Leader completeness: an entry that is committed in one term is in the log of every later term's leader. */
    private void requireComplete(int term, Election election, int index) {
        Commit commit = commits.get(index - 1);
        if (term <= commit.term) return;
        if (election.log.size() < index || !election.log.get(index - 1).equals(commit.entry)) {
            throw broken(
                    "leader completeness",
                    "node %d leads term %d without the committed %s".formatted(election.leader, term, commit.entry));
        }
    }

    /** Returns the clients' commands that the node has applied, in order. */
    List<String> commandsAppliedBy(int node) {
        try (var _ = lock.hold()) {
            return commits.subList(0, applied[node]).stream()
                    .map(commit -> commit.entry.command())
                    .filter(command -> !command.equals(Entry.NO_OP))
                    .toList();
        }
    }

    /** Returns the leader of the latest term that has had one, or node 0 before the first. */
    int latestLeader() {
        try (var _ = lock.hold()) {
            return elections.values().stream().mapToInt(Election::leader).reduce(0, (_, later) -> later);
        }
    }

    private static AssertionError broken(String property, String evidence) {
        return new AssertionError(property + " is broken: " + evidence);
    }
}
