package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.Weft.random;

import dev.weft.chan.Chan;

/** On its error path, a task sends on an unbuffered channel before anyone else has been given that channel. */
final class Moby33293 extends Kernel {
    @Override
    void main() {
        go("container", () -> {
            var errors = Chan.<String>buffered(fixed ? 1 : 0).named("errors");
            if (random().nextBoolean()) errors.send("error");
        });
    }
}
