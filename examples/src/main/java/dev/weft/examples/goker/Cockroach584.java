package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.sync.Mutex;

/** An early return keeps the lock, so the task's next routine waits for it for ever. */
final class Cockroach584 extends Kernel {
    private final Mutex state = new Mutex().named("state");
    private final boolean closed = true;

    @Override
    void main() {
        go("gossip", () -> {
            routine();
            routine();
        });
    }

    @SuppressWarnings("LockNotBeforeTry") // That is the bug.
    private void routine() {
        state.lock();
        if (closed) {
            if (fixed) state.unlock();
            return;
        }
        state.unlock();
    }
}
