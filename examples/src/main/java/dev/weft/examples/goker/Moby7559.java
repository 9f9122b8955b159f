package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.sync.Mutex;

/** A failed attempt goes round the loop with the lock still held. */
final class Moby7559 extends Kernel {
    private final Mutex connections = new Mutex().named("connections");

    @Override
    void main() {
        go("proxy", this::proxy);
    }

    private void proxy() {
        for (int attempt = 0; attempt < 2; attempt++) {
            connections.lock();
            boolean connected = connect();
            if (fixed) connections.unlock();
            if (connected) break;
        }
        if (!fixed) connections.unlock();
    }

    private static boolean connect() {
        return false;
    }
}
