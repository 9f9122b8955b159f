package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.Weft.random;
import static dev.weft.chan.Select.select;

import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import java.util.List;

/** The reader of progress reports may quit early, which strands whoever reports next or waits for it to finish. */
final class Moby21233 extends Kernel {
    private final Chan<String> progress = Chan.<String>unbuffered().named("progress");
    private final Signal consumed = new Signal().named("consumed");
    private final Mutex manager = new Mutex().named("manager");

    @Override
    void main() {
        go("driver", this::drive);
    }

    private void drive() {
        go("consumer", this::consume);
        var transfers = List.of(new Transfer(1), new Transfer(2), new Transfer(3));
        transfers.forEach(Transfer::startWatcher);
        transfers.forEach(Transfer::releaseWatcher);
        progress.close();
        consumed.await();
    }

    private void consume() {
        while (progress.receiveOrNull() != null) {
            if (!fixed && random().nextBoolean()) return;
        }
        consumed.fire();
    }

    private final class Transfer {
        private final int number;
        private final Mutex lock;
        private final Signal release = new Signal().named("release");
        private final Signal ended = new Signal().named("ended");
        private final Chan<String> changed = Chan.<String>unbuffered().named("changed");

        Transfer(int number) {
            this.number = number;
            this.lock = new Mutex().named("transfer " + number);
        }

        void startWatcher() {
            try (var _ = manager.hold();
                    var _ = lock.hold()) {
                go("watcher " + number, this::watch);
            }
        }

        void releaseWatcher() {
            lock.hold().close();
            release.fire();
            ended.await();
        }

        private void watch() {
            boolean released = false;
            while (true) {
                lock.hold().close();
                if (random().nextBoolean()) progress.send("progress");
                if (released) break;
                released = select(changed.receiving(), release.awaiting()) == 1;
            }
            ended.fire();
        }
    }
}
