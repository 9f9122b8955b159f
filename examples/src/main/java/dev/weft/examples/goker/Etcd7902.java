package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;

/** A follower waits for the leader's signal while it holds the lock that the leader needs in order to give it. */
final class Etcd7902 extends Kernel {
    private static final int ROUNDS = 100;

    private final Mutex election = new Mutex().named("election");
    private Signal next = new Signal().named("next");

    @Override
    void main() {
        go("coordinator", () -> {
            var clients = new WaitGroup().named("clients");
            clients.go("leader", () -> play(true));
            clients.go("follower 1", () -> play(false));
            clients.go("follower 2", () -> play(false));
            clients.await();
        });
    }

    private void play(boolean leader) {
        for (int round = 1; round <= ROUNDS; round++) {
            Signal mine;
            try (var _ = election.hold()) {
                mine = next;
            }
            try (var _ = election.hold()) {
                if (leader) endRound(round);
                if (!fixed) mine.await();
            }
            if (fixed) mine.await();
        }
    }

    private void endRound(int round) {
        next.fire();
        if (fixed && round == ROUNDS) return; // left fired, for followers that outlast the leader
        next = new Signal().named("next");
    }
}
