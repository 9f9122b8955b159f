package dev.weft.net;

/** One of the two ways in which a socket can be ready. */
enum Direction {
    /** For a read or an accept. */
    IN,
    /** For a write, or for the end of a connect. */
    OUT
}
