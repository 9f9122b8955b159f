package dev.weft.examples.raft;

import static dev.weft.Weft.random;
import static dev.weft.chan.Select.select;
import static java.time.Duration.ofMillis;

import dev.weft.chan.Case;
import dev.weft.chan.ReceiveChan;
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

    private final int id;
    private final Disk disk;
    private final Log log;
    private final Links links;
    private final Safety safety;
    private final boolean plantedBug;
    private final Timer timer; // a leader's next heartbeat, or anyone else's election timeout
    private final Timer reminder; // when a candidate asks for votes again

    private @Nullable Campaign campaign;
    private @Nullable Leadership leadership;

    Node(int id, Disk disk, Links links, Safety safety, boolean plantedBug) {
        this.id = id;
        this.disk = disk;
        this.log = disk.log;
        this.links = links;
        this.safety = safety;
        this.plantedBug = plantedBug;
        timer = Timer.after(electionTimeout()).named("timer " + id);
        reminder = Timer.after(HEARTBEAT).named("reminder " + id);
    }

    /** Serves until the task is cancelled. */
    void run(ReceiveChan<Proposal> proposals) {
        var message = links.inbox().receiving();
        var proposal = proposals.receiving();
        var remind = reminder.receiving();
        Case[] cases = {message, proposal, remind, timer.receiving()};
        while (true) {
            proposal.enable(leadership != null);
            remind.enable(campaign != null);
            select(cases);
            if (message.won()) receive(message.value());
            else if (remind.won()) askForVotes();
            else if (leadership == null) standForElection();
            else if (proposal.won()) propose(leadership, proposal.value());
            else replicate(leadership);
        }
    }

    private void receive(Message message) {
        if (message.term() > disk.term) enterTerm(message.term());
        if (message.term() < disk.term) {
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
        disk.term = newTerm;
        disk.votedFor = Disk.NOBODY;
        campaign = null;
        leadership = null;
    }

    // Election

    /** Random, so that one node usually stands alone. */
    private static Duration electionTimeout() {
        return ofMillis(random().nextInt(150, 300));
    }

    private void standForElection() {
        enterTerm(disk.term + 1);
        disk.votedFor = id;
        campaign = new Campaign(id, plantedBug);
        timer.reset(electionTimeout());
        askForVotes();
    }

    /** A request or its answer may have gone down with a connection, so a candidate keeps asking. */
    private void askForVotes() {
        reminder.reset(HEARTBEAT);
        sendToOthers(_ -> new Message.RequestVote(id, disk.term, log.lastIndex(), log.lastTerm()));
    }

    private void considerVoting(Message.RequestVote request) {
        if (disk.votedFor != Disk.NOBODY && disk.votedFor != request.from()) return;
        if (log.isAheadOf(request.lastIndex(), request.lastTerm())) return;
        disk.votedFor = request.from();
        timer.reset(electionTimeout());
        links.send(request.from(), new Message.Vote(id, disk.term));
    }

    private void countVote(Message.Vote vote) {
        if (campaign == null) return;
        campaign.count(vote.from());
        if (!campaign.isWon()) return;
        campaign = null;
        leadership = new Leadership(id, disk.term, log);
        safety.elected(id, disk.term, log.after(0));
        log.append(new Entry(disk.term, Entry.NO_OP));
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
        sendToOthers(follower -> leading.appendFor(follower, disk.commitIndex));
    }

    private void advance(Message.Accepted reply) {
        if (leadership == null) return;
        leadership.accepted(reply.from(), reply.index());
        commitUpTo(leadership.safeToCommit());
        leadership.answerClients(disk.commitIndex);
    }

    private void backUp(Message.Refused reply) {
        if (leadership == null) return;
        leadership.refused(reply.from(), reply.index());
        links.send(reply.from(), leadership.appendFor(reply.from(), disk.commitIndex));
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
        links.send(append.from(), new Message.Accepted(id, disk.term, agreed));
    }

    private void refuse(Message.Append append) {
        int lacking = Math.min(append.previousIndex(), log.lastIndex() + 1);
        links.send(append.from(), new Message.Refused(id, disk.term, lacking));
    }

    private void commitUpTo(int index) {
        while (disk.commitIndex < index) {
            disk.commitIndex++;
            safety.applied(id, disk.term, disk.commitIndex, log.at(disk.commitIndex));
        }
    }

    private void sendToOthers(IntFunction<Message> messageFor) {
        for (int other = 0; other < Cluster.SIZE; other++) {
            if (other != id) links.send(other, messageFor.apply(other));
        }
    }
}
