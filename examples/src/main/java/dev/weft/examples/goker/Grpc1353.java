package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import java.util.List;

/** The updater sends with the balancer locked, and the receiver needs that lock to finish with the previous value. */
final class Grpc1353 extends Kernel {
    private final Mutex balancer = new Mutex().named("balancer");
    private final List<Mutex> connections =
            List.of(new Mutex().named("connection 1"), new Mutex().named("connection 2"));
    private final Chan<Integer> addresses = Chan.<Integer>unbuffered().named("addresses");
    private final Signal finished = new Signal().named("finished");

    @Override
    void main() {
        go("updater", this::update);
        go("watcher", this::watch);
        go("closer", this::close);
    }

    private void update() {
        for (int address = 0; address < 100; address++) {
            try (var _ = balancer.hold()) {
                if (!fixed) addresses.send(address);
            }
            if (fixed) addresses.send(address);
        }
        finished.fire();
    }

    private void watch() {
        while (addresses.receiveOrNull() != null) {
            for (Mutex connection : connections) {
                try (var _ = connection.hold()) {
                    balancer.hold().close();
                }
            }
        }
    }

    private void close() {
        finished.await();
        try (var _ = balancer.hold()) {
            addresses.close();
        }
    }
}
