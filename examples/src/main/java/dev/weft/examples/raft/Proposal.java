package dev.weft.examples.raft;

import dev.weft.chan.Signal;

/** A client's command, and the signal that the leader fires once it is committed. No two commands are equal. */
record Proposal(String command, Signal committed) {}
