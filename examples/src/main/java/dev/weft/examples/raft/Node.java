package dev.weft.examples.raft;

import static dev.weft.Weft.random;
import static dev.weft.chan.Select.select;
import static java.time.Duration.ofMillis;

import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.SendChan;
import dev.weft.chan.Timer;
import java.time.Duration;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One Raft server, after figure 2 of Ongaro and Ousterhout's "In Search of an Understandable Consensus Algorithm".
 *
 * <p>All its state belongs to the one task that calls {@link #run}, so it needs no lock. It is a candidate while it has
 * a campaign, the leader while it has a leadership, and otherwise a follower.
 */
final class Node {
    private static final Duration HEARTBEAT = ofMillis(50);
    private static final int NOBODY = -1;

    private final int id;
    private final Network network;
    private final Safety safety;
    private final boolean plantedBug;
    private final Chan<Proposal> proposals;
    private final Timer timer; // a leader's next heartbeat, or anyone else's election timeout

    private final Log log = new Log();
    private int term;
    private int votedFor = NOBODY;
    private int commitIndex;
    private @Nullable Campaign campaign;
    private @Nullable Leadership leadership;

    Node(int id, Network network, Safety safety, boolean plantedBug) {
        this.id = id;
        this.network = network;
        this.safety = safety;
        this.plantedBug = plantedBug;
        proposals = Chan.<Proposal>unbuffered().named("proposals " + id);
        timer = Timer.after(electionTimeout()).named("timer " + id);
    }

    /** Only a node that believes it leads receives from this channel. */
    SendChan<Proposal> proposals() {
        return proposals;
    }

    /** Serves until the task is cancelled. */
    void run() {
        var message = network.inbox(id).receiving();
        var proposal = proposals.receiving();
        Case[] cases = {message, proposal, timer.receiving()};
        while (true) {
            proposal.enable(leadership != null);
            select(cases);
            if (message.won()) receive(message.value());
            else if (leadership == null) standForElection();
            else if (proposal.won()) propose(leadership, proposal.value());
            else replicate(leadership);
        }
    }

    private void receive(Message message) {
        if (message.term() > term) enterTerm(message.term());
        if (message.term() < term) {
            // A deposed leader learns the new term from the refusal.
            if (message instanceof Message.Append stale) refuse(stale);
            return;
        }
        switch (message) {
            case Message.RequestVote request -> considerVoting(request);
            case Message.Vote vote -> countVote(vote);
            case Message.Append append -> follow(append);
            case Message.Accepted accepted -> advance(accepted);
            case Message.Refused refused -> backUp(refused);
        }
    }

    private void enterTerm(int newTerm) {
        if (leadership != null) timer.reset(electionTimeout());
        term = newTerm;
        votedFor = NOBODY;
        campaign = null;
        leadership = null;
    }

    // Election

    /** Random, so that one node usually stands alone. */
    private static Duration electionTimeout() {
        return ofMillis(random().nextInt(150, 300));
    }

    private void standForElection() {
        enterTerm(term + 1);
        votedFor = id;
        campaign = new Campaign(id, plantedBug);
        timer.reset(electionTimeout());
        sendToOthers(_ -> new Message.RequestVote(id, term, log.lastIndex(), log.lastTerm()));
    }

    private void considerVoting(Message.RequestVote request) {
        if (votedFor != NOBODY && votedFor != request.from()) return;
        if (log.isAheadOf(request.lastIndex(), request.lastTerm())) return;
        votedFor = request.from();
        timer.reset(electionTimeout());
        network.send(request.from(), new Message.Vote(id, term));
    }

    private void countVote(Message.Vote vote) {
        if (campaign == null) return;
        campaign.count(vote.from());
        if (!campaign.isWon()) return;
        campaign = null;
        leadership = new Leadership(id, term, log);
        safety.elected(id, term, log.after(0));
        log.append(new Entry(term, Entry.NO_OP));
        safety.logChanged(id, log.after(0));
        replicate(leadership);
    }

    // Replication, as the leader

    private void propose(Leadership leading, Proposal proposal) {
        leading.take(proposal);
        safety.logChanged(id, log.after(0));
        replicate(leading);
    }

    private void replicate(Leadership leading) {
        timer.reset(HEARTBEAT);
        sendToOthers(follower -> leading.appendFor(follower, commitIndex));
    }

    private void advance(Message.Accepted reply) {
        if (leadership == null) return;
        leadership.accepted(reply.from(), reply.index());
        commitUpTo(leadership.safeToCommit());
        leadership.answerClients(commitIndex);
    }

    private void backUp(Message.Refused reply) {
        if (leadership == null) return;
        leadership.refused(reply.from(), reply.index());
        network.send(reply.from(), leadership.appendFor(reply.from(), commitIndex));
    }

    // Replication, as a follower

    private void follow(Message.Append append) {
        campaign = null;
        timer.reset(electionTimeout());
        if (!log.has(append.previousIndex(), append.previousTerm())) {
            refuse(append);
            return;
        }
        log.merge(append.previousIndex(), append.entries());
        if (!append.entries().isEmpty()) safety.logChanged(id, log.after(0));
        // What lies beyond this message may be a former leader's, so it is neither committed nor acknowledged.
        int agreed = append.previousIndex() + append.entries().size();
        commitUpTo(Math.min(append.commitIndex(), agreed));
        network.send(append.from(), new Message.Accepted(id, term, agreed));
    }

    private void refuse(Message.Append append) {
        int lacking = Math.min(append.previousIndex(), log.lastIndex() + 1);
        network.send(append.from(), new Message.Refused(id, term, lacking));
    }

    private void commitUpTo(int index) {
        while (commitIndex < index) {
            commitIndex++;
            safety.applied(id, term, commitIndex, log.at(commitIndex));
        }
    }

    private void sendToOthers(IntFunction<Message> messageFor) {
        for (int other = 0; other < Cluster.SIZE; other++) {
            if (other != id) network.send(other, messageFor.apply(other));
        }
    }
}
