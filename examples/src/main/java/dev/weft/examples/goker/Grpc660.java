package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.Weft.random;
import static dev.weft.chan.Select.select;

import dev.weft.chan.Chan;

/** A loop that is told to stop abandons the caller it has just spawned, whose result then has no receiver. */
final class Grpc660 extends Kernel {
    private final Chan<String> stop = Chan.<String>unbuffered().named("stop");

    @Override
    void main() {
        go("looper", this::loop);
        go("stopper", () -> stop.send("stop"));
    }

    private void loop() {
        var stopping = stop.receiving();
        do {
            var result = Chan.<Boolean>buffered(fixed ? 1 : 0).named("result");
            go("caller", () -> result.send(random().nextBoolean()));
            select(stopping, result.receiving());
        } while (!stopping.won());
    }
}
