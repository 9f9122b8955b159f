package dev.weft.examples.goker;

import static dev.weft.Weft.go;

import dev.weft.chan.Signal;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;

/** A check waits for a plugin to become active, and nothing ever activates it. */
final class Moby29733 extends Kernel {
    private final Mutex plugin = new Mutex().named("plugin");
    private final Cond activated = new Cond(plugin).named("activated");
    private final RWMutex handlers = new RWMutex().named("handlers");
    private boolean active;

    @Override
    void main() {
        if (fixed) active = true;
        check();
        try (var _ = handlers.holdWrite()) {
            if (!fixed) active = false;
        }
        check();
    }

    private void check() {
        var done = new Signal().named("done");
        go("waiter", () -> {
            try (var _ = plugin.hold()) {
                while (!active) activated.await();
            }
            done.fire();
        });
        done.await();
    }
}
