package dev.weft.examples.goker;

import static dev.weft.chan.Select.select;

import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.WaitGroup;

/** Start-up sends a wake-up into a full buffer before it has spawned the only receiver. */
final class Cockroach24808 extends Kernel {
    private final Chan<String> wake = Chan.<String>buffered(1).named("wake");
    private final Signal stop = new Signal().named("stop");
    private final WaitGroup workers = new WaitGroup().named("workers");

    @Override
    void main() {
        wake.send("early");
        start();
        stop.fire();
    }

    private void start() {
        if (fixed) wake.trySend("start");
        else wake.send("start");
        workers.go("worker", this::work);
    }

    private void work() {
        var stopping = stop.awaiting();
        do {
            select(stopping, wake.receiving());
        } while (!stopping.won());
    }
}
