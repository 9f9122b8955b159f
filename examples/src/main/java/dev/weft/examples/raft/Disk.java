package dev.weft.examples.raft;

/** What a node must not forget in a crash. It outlives the node, and each write counts as synced at once. */
final class Disk {
    static final int NOBODY = -1;

    final Log log = new Log();
    int term;
    int votedFor = NOBODY;

    /** The state machine is stored too, and has applied the log up to here. */
    int commitIndex;
}
