package dev.weft.examples.raft;

import java.util.List;

/** What nodes say to each other: Raft's two calls and their replies, each an independent message. */
sealed interface Message {
    int from();

    int term();

    record RequestVote(int from, int term, int lastIndex, int lastTerm) implements Message {}

    /** Sent only if the vote is granted. A candidate that hears nothing asks again, and in the end times out. */
    record Vote(int from, int term) implements Message {}

    /** Entries to put after the given one. With none, it is a heartbeat. */
    record Append(int from, int term, int previousIndex, int previousTerm, List<Entry> entries, int commitIndex)
            implements Message {}

    /** The follower's log equals the leader's up to the index. */
    record Accepted(int from, int term, int index) implements Message {}

    /** The follower lacks the leader's entry at the index, or knows a later term. */
    record Refused(int from, int term, int index) implements Message {}
}
