package dev.weft.examples.raft;

/** A command in a log, with the term of the leader that put it there. */
record Entry(int term, String command) {
    /** What a new leader appends, since it may commit older entries only by committing one of its own term. */
    static final String NO_OP = "no-op";

    @Override
    public String toString() {
        return command + "@" + term;
    }
}
