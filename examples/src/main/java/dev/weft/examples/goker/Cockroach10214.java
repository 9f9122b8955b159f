package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.sync.Mutex;

/** The store locks its replicas while it is locked itself, and a replica does the reverse. */
final class Cockroach10214 extends Kernel {
    private final Mutex store = new Mutex().named("store");
    private final Mutex replica0 = new Mutex().named("replica 0");
    private final Mutex replica1 = new Mutex().named("replica 1");
    private final Mutex inner0 = new Mutex().named("inside replica 0");

    @Override
    void main() {
        go("sender", this::send);
        go("ticker", this::tick);
    }

    private void send() {
        int rounds;
        try (var _ = store.hold()) {
            rounds = 2;
            if (!fixed) visitReplicas(rounds);
        }
        if (fixed) visitReplicas(rounds);
    }

    private void visitReplicas(int rounds) {
        for (int round = 0; round < rounds; round++) {
            replica0.hold().close();
            replica1.hold().close();
        }
    }

    private void tick() {
        try (var _ = replica0.hold();
                var _ = inner0.hold()) {
            for (int round = 0; round < 2; round++) store.hold().close();
        }
    }
}
