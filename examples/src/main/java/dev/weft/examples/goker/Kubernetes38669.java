package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;

import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;

/** Stopping a watcher closes its input, which is no help while it is still sending results that nobody reads. */
final class Kubernetes38669 extends Kernel {
    private final Chan<String> input = Chan.<String>unbuffered().named("input");
    private final Chan<String> results = Chan.<String>unbuffered().named("results");
    private final Signal quit = new Signal().named("quit");
    private final Mutex watcher = new Mutex().named("watcher");
    private boolean stopped;

    @Override
    void main() {
        go("processor", this::process);
        stop();
    }

    private void process() {
        emit("first");
        emit("second");
        while (input.receiveOrNull() != null) {
            // Nothing is ever sent: this only waits for the close.
        }
        stop();
        results.close();
    }

    private void emit(String event) {
        if (fixed) select(results.sending(event), quit.awaiting());
        else results.send(event);
    }

    private void stop() {
        try (var _ = watcher.hold()) {
            if (stopped) return;
            stopped = true;
            input.close();
            if (fixed) quit.fire();
        }
    }
}
