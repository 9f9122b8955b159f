package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.chan.Chan;
import dev.weft.sync.RWMutex;

/** Setters send with the lock held, and the receiver takes that lock between one update and the next. */
final class Kubernetes10182 extends Kernel {
    private final RWMutex statuses = new RWMutex().named("statuses");
    private final Chan<String> updates = Chan.<String>unbuffered().named("updates");

    @Override
    void main() {
        go("starter", () -> go("syncer", this::sync));
        go("setter 1", this::set);
        go("setter 2", this::set);
    }

    private void sync() {
        for (int update = 0; update < 2; update++) {
            updates.receive();
            statuses.holdWrite().close();
        }
    }

    private void set() {
        try (var _ = statuses.holdWrite()) {
            if (!fixed) updates.send("status");
        }
        if (fixed) updates.send("status");
    }
}
