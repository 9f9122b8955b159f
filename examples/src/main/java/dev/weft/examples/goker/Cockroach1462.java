package dev.weft.examples.goker;

import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;

import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;

/** The producer checks for a stop and then sends. If the stop comes in between, the consumer may already be gone. */
final class Cockroach1462 extends Kernel {
    private final Chan<String> events = Chan.<String>unbuffered().named("events");
    private final Signal stop = new Signal().named("stop");
    private final Signal stopped = new Signal().named("stopped");
    private final WaitGroup workers = new WaitGroup().named("workers");
    private final Mutex state = new Mutex().named("state");

    @Override
    void main() {
        workers.go("producer", this::produce);
        workers.go("consumer", this::consume);
        try (var _ = state.hold()) {
            // Marks the system as draining.
        }
        stop.fire();
        workers.await();
        try (var _ = state.hold()) {
            stopped.fire();
        }
    }

    private void produce() {
        var stopping = stop.awaiting();
        while (selectNow(stopping) == NONE) {
            if (fixed) {
                select(events.sending("event"), stopping);
                if (stopping.won()) return;
            } else {
                events.send("event");
            }
        }
    }

    private void consume() {
        var stopping = stop.awaiting();
        do {
            select(events.receiving(), stopping);
        } while (!stopping.won());
    }
}
