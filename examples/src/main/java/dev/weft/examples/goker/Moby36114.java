package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.sync.Mutex;

/** A routine that holds a lock calls another that takes it. */
final class Moby36114 extends Kernel {
    private final Mutex machine = new Mutex().named("machine");

    @Override
    void main() {
        go("attacher", () -> {
            try (var _ = machine.hold()) {
                detachDisks();
            }
        });
    }

    private void detachDisks() {
        if (!fixed) machine.hold().close();
    }
}
