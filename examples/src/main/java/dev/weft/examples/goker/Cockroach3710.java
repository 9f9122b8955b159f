package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;

/** A reader takes its read lock again. A writer that arrives in between waits for the first and holds up the second. */
final class Cockroach3710 extends Kernel {
    private final RWMutex store = new RWMutex().named("store");
    private final Mutex queue = new Mutex().named("queue");

    @Override
    void main() {
        go("scanner", this::scan);
        go("starter", () -> go("writer", this::write));
    }

    private void scan() {
        try (var _ = store.holdRead()) {
            for (int item = 0; item < 2; item++) enqueue();
        }
    }

    private void enqueue() {
        try (var _ = queue.hold()) {
            if (!fixed) store.holdRead().close();
        }
    }

    private void write() {
        store.holdWrite().close();
    }
}
