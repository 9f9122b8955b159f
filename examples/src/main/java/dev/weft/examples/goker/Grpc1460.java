package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.chan.Chan;
import dev.weft.chan.ReceiveChan;
import dev.weft.chan.SendChan;
import dev.weft.sync.Mutex;

/** The keepalive task goes dormant with the transport locked, and whoever would wake it needs that lock. */
final class Grpc1460 extends Kernel {
    private final Mutex transport = new Mutex().named("transport");
    private int streams;

    @Override
    void main() {
        // The buffer keeps a wake-up that comes between the unlock and the receive.
        var wake = Chan.<String>buffered(fixed ? 1 : 0).named("wake");
        go("keepalive", () -> keepAlive(wake));
        go("opener", () -> openStream(wake));
    }

    private void keepAlive(ReceiveChan<String> wake) {
        try (var _ = transport.hold()) {
            if (streams > 0) return;
            if (!fixed) wake.receive();
        }
        if (fixed) wake.receive();
    }

    private void openStream(SendChan<String> wake) {
        try (var _ = transport.hold()) {
            streams++;
            if (streams == 1) wake.trySend("wake");
        }
    }
}
