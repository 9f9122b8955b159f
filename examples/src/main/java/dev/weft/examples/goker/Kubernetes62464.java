package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.Weft.random;

import dev.weft.sync.RWMutex;

/** Getters read-lock state that their caller has read-locked already, and a writer can queue in between. */
final class Kubernetes62464 extends Kernel {
    private final RWMutex state = new RWMutex().named("state");

    @Override
    void main() {
        go("reconciler", this::reconcile);
        go("remover", this::remove);
    }

    private void reconcile() {
        try (var _ = state.holdRead()) {
            if (!hasOwnCpus() && !fixed) state.holdRead().close();
        }
    }

    private boolean hasOwnCpus() {
        if (fixed) return lookUp();
        try (var _ = state.holdRead()) {
            return lookUp();
        }
    }

    private static boolean lookUp() {
        return random().nextInt(10) < 4;
    }

    private void remove() {
        state.holdRead().close();
        state.holdWrite().close();
    }
}
