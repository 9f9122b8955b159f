package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.sync.RWMutex;
import java.util.concurrent.locks.Lock;

/** Main read-locks twice, once under another name, and a writer can queue between the two. */
final class Cockroach16167 extends Kernel {
    private final RWMutex config = new RWMutex().named("config");
    // In the original this is reached through a Cond that nobody waits on.
    private final Lock conditionLock = config.readLock();

    @Override
    void main() {
        go("updater", () -> config.holdWrite().close());
        conditionLock.lock();
        try {
            if (!fixed) config.holdRead().close();
        } finally {
            conditionLock.unlock();
        }
    }
}
