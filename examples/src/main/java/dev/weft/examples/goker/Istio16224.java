package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;

import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;

/**
 * The monitor reports back with the lock held, while main wants the lock before it listens. If main gets there first,
 * the monitor hangs later, on one last receive.
 */
final class Istio16224 extends Kernel {
    private final Chan<String> events = Chan.<String>unbuffered().named("events");
    private final Chan<String> handled = Chan.<String>unbuffered().named("handled");
    private final Signal stop = new Signal().named("stop");
    private final Mutex state = new Mutex().named("state");

    @Override
    void main() {
        go("monitor", this::monitor);
        events.send("event");
        if (fixed) handled.receive();
        state.hold().close();
        if (!fixed) handled.receive();
        stop.fire();
    }

    private void monitor() {
        while (select(events.receiving(), stop.awaiting()) == 0) {
            try (var _ = state.hold()) {
                handled.send("handled");
            }
        }
        if (!fixed && events.receiveOrNull() != null) events.close();
    }
}
