package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.chan.Chan;

/** A task reports its outcome on an unbuffered channel that its caller is free to ignore. */
final class Moby4395 extends Kernel {
    @Override
    void main() {
        var outcome = Chan.<String>buffered(fixed ? 1 : 0).named("outcome");
        go("runner", () -> outcome.send("error"));
    }
}
