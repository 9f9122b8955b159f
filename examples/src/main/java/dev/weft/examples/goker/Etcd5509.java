package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.chan.Signal;
import dev.weft.scope.Context;
import dev.weft.sync.Held;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;

/** A task ends with its read lock still held. That matters only if main has yet to take the write lock again. */
final class Etcd5509 extends Kernel {
    private final RWMutex client = new RWMutex().named("client");
    private final Mutex remote = new Mutex().named("remote");
    private final Signal done = new Signal().named("done");
    private final Context.Cancellable context = Context.background().withCancel();
    private boolean closed;

    @Override
    void main() {
        go("getter", () -> {
            getUntilClosed();
            done.fire();
        });
        try (var _ = client.holdWrite()) {
            context.cancel();
            closed = true;
        }
        client.holdWrite().close();
        done.await();
    }

    private void getUntilClosed() {
        while (true) {
            Held reading = client.holdRead();
            boolean sawClosed = closed;
            remote.hold().close();
            if (sawClosed) {
                if (fixed) reading.close();
                return;
            }
            reading.close();
        }
    }
}
